"""Driving the console: over HTTP for what a page says, and in a browser for how it behaves."""

import re
from html import unescape

import httpx


class Visitor(httpx.AsyncClient):
    def __init__(self, app):
        super().__init__(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")

    async def take_token(self, path):
        self.csrf = re.search(r'name="csrf" value="(\w+)"', (await self.get(path)).text)[1]

    async def enter(self, page, **fields):
        """Post a form, and follow it to the page that answers."""
        data = {"csrf": self.csrf} | fields
        return await self.post(f"/console/{page}", data=data, follow_redirects=True)

    async def submit(self, shown, page, **fields):
        """The same, with the hidden fields of the page that is shown."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', shown.text)
        return await self.enter(page, **{name: unescape(value) for name, value in hidden} | fields)


def text_of(response):
    """What a person reads on the page."""
    body = re.sub(r"</?(a|b|bdi|q|code|time)\b[^>]*>", "", response.text.partition("<main>")[2])
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def href(response, label):
    return unescape(re.search(rf'href="([^"]*)">{label}<', response.text)[1])


def listed(response):
    """The operation IDs that lead the rows of the page's tables."""
    rows = re.findall(r'<td class="lead"><a class="id" [^>]*><bdi>(.*?)</bdi>', response.text)
    return [unescape(id) for id in rows]


async def sign_in(page, key, at="/"):
    await page.goto(at)
    await page.get_by_label("API key").fill(key)
    await press(page, "Sign in")


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name, exact=True).click()


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name, exact=True).first.click()
