import shutil
from contextlib import aclosing
from dataclasses import dataclass

import pytest
from playwright.async_api import async_playwright, expect

from delenda.engine.runtime import Runtime
from delenda.ledger import api_keys
from delenda.service.api.app import create_app
from delenda.service.api.server import serving
from support.console import Visitor

# So that the browser makes no connections of its own.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=30_000)


@dataclass
class Console:
    system: object
    ledger: object
    url: str

    async def key(self, name="admin", role="operator", **limits):
        return (await api_keys.create(self.ledger, name, role, by="tester", **limits))[1]


@pytest.fixture
async def console(idle_system, ledger):
    """Served on loopback, with no worker yet."""
    async with serving(idle_system.settings, port=0) as url:
        yield Console(idle_system, ledger, url)


@pytest.fixture
async def app(idle_system):
    async with aclosing(await Runtime.open(idle_system.settings)) as runtime:
        yield create_app(runtime)


@pytest.fixture
def visitor(app, ledger):
    """`await visitor(name, role)` gives an HTTP client that has signed in, with its `csrf`."""

    async def sign_in(name=None, role="operator", **limits):
        client = Visitor(app)
        await client.take_token("/console/sign-in")
        if name:
            _, key = await api_keys.create(ledger, name, role, by="tester", **limits)
            assert (await client.post("/console/sign-in", data={"key": key})).status_code == 403
            await client.post("/console/sign-in", data={"key": key, "csrf": client.csrf})
            await client.take_token("/console")
        return client

    return sign_in


@pytest.fixture
async def browser():
    chromium = shutil.which("chromium")
    assert chromium, "the console's tests need chromium on the PATH"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def page(console, browser):
    """Chromium. A test fails if a page asks another origin for anything, or breaks its own CSP."""
    page = await (await browser.new_context(base_url=console.url)).new_page()
    page.asked, messages = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    yield page
    assert [url for url in page.asked if not url.startswith(f"{console.url}/")] == []
    assert [text for text in messages if "Content Security Policy" in text] == []
