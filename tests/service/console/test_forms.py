"""Forms, sessions and small screens, in Chromium."""

from datetime import timedelta
from urllib.parse import urlsplit

from playwright.async_api import expect

from delenda import Target
from delenda.model.deletion import now
from support.chat import U1
from support.console import follow, press, sign_in
from support.proxies import Authority, tls_relay

CRM = "[stores.crm]\nkind = 'manual'\ninstructions = 'Shred the file.'\n"
# What reaches past the window's edge, or lies hidden in a box that scrolls.
OFF_SCREEN = """() => [...document.querySelectorAll("body *")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth)
    .map((each) => each.outerHTML.slice(0, 80))"""


async def waiting_task(console, id="op"):
    await console.system.configure(CRM)
    await console.system.start_worker()
    await console.system.client.delete(U1, operation_id=id)
    await console.system.until(id, lambda status: status.stores[1].state == "waiting")


async def test_link_and_typing_outlive_the_session(console, page, connect):
    await waiting_task(console)
    key, db = await console.key(), await connect(console.system.url)
    await sign_in(page, key, at="/console/request?id=op")
    await follow(page, "Acknowledge…")
    older = await page.context.new_page()
    await older.goto("/console/check")
    await page.get_by_label("Note").fill("two & three")
    await page.get_by_label("Items deleted").fill("12")
    await page.get_by_label("Items deleted").press("Enter")
    await expect(page.get_by_label("Note")).to_have_value("two & three")

    await db.execute("UPDATE delenda.console_sessions SET expires_at = now()")
    await press(page, "Acknowledge")
    for typed in ("mistyped", key):
        await page.get_by_label("API key").fill(typed)
        await press(page, "Sign in")
    await expect(page.locator("dd")).to_have_text(["crm", "12", "two & three"])
    assert (await console.system.client.status("op")).stores[1].state == "waiting"
    await press(page, "Send")
    await expect(page.locator(".timeline q")).to_have_text("two & three")
    assert (await console.system.until("op", "completed")).stores[1].deleted == 12

    await press(older, "Sign out")
    assert (
        await db.fetchval("SELECT count(*) FROM delenda.console_sessions WHERE expires_at > now()")
        == 0
    )
    for elsewhere in ("//127.0.0.1:1/console", "/console/../healthz"):
        await sign_in(page, key, at=f"/console/sign-in?next={elsewhere}")
        assert page.url == f"{console.url}/console"


async def test_page_renews_itself_around_typing_and_says_when_it_cannot(console, page, connect):
    await page.clock.install()
    await sign_in(page, await console.key())
    await page.get_by_label("Operation ID, user ID").fill("half typed")
    await console.system.client.delete(U1, operation_id="op")
    await page.clock.fast_forward(5000)
    await expect(page.locator("#open")).to_have_text("1")
    await expect(page.get_by_label("Operation ID, user ID")).to_have_value("half typed")
    db = await connect(console.system.url)
    await db.execute("UPDATE delenda.console_sessions SET expires_at = now()")
    await page.clock.fast_forward(30_000)
    await expect(page.get_by_role("alert")).to_contain_text("session has ended")


async def test_every_page_fits_a_phone_and_has_a_dark_theme(console, page):
    client, long = console.system.client, "w" * 200
    await waiting_task(console, long)
    await client.delete(
        Target.for_user("u2"),
        operation_id="later",
        received_at=now() - timedelta(days=40),
        not_before=now() + timedelta(days=1),
    )
    hold = await client.hold(U1, note=long)
    await page.set_viewport_size({"width": 390, "height": 800})
    await page.emulate_media(color_scheme="dark")
    await sign_in(page, await console.key())
    await expect(page.locator("html")).to_have_css("background-color", "rgb(18, 22, 28)")
    for path in (
        *("", "/requests", f"/request?id={long}", "/holds", f"/holds/release?hold={hold.hold_id}"),
        *(f"/confirm?action=ack&store=crm&id={long}", "/confirm?action=cancel&id=later"),
        *("/check", "/map", "/new"),
    ):
        assert (await page.goto(f"/console{path}")).ok, path
        assert await page.evaluate(OFF_SCREEN) == [], path
    await page.get_by_role("textbox", name="Who").fill(long)
    await press(page, "Preview")
    await expect(page.get_by_role("button", name="Delete from every store")).to_be_visible()
    assert await page.evaluate(OFF_SCREEN) == []


async def test_cookies_and_forms_behind_a_proxy_that_ends_tls(console, browser, tmp_path):
    """The proxy adds no header, so the server sees plain HTTP."""
    client, port = console.system.client, urlsplit(console.url).port
    await client.delete(U1, operation_id="op")
    files = Authority(tmp_path).issue("localhost")
    relays = [tls_relay(port, *files, protocol="http/1.1") for _ in range(2)]
    async with relays[0] as front, relays[1] as neighbour:
        url = f"https://127.0.0.1:{front}"
        context = await browser.new_context(base_url=url, ignore_https_errors=True)
        page = await context.new_page()
        await sign_in(page, await console.key(), at="/console/request?id=op")
        assert page.url == f"{url}/console/request?id=op"
        (session,) = [each for each in await context.cookies() if "session" in each["name"]]
        assert (session["secure"], session["httpOnly"], session["sameSite"]) == (True, True, "Lax")
        await press(page, "Retry")
        await expect(page.get_by_role("status")).to_contain_text("Retried")

        # Another port is the same site, so the cookie goes along; this page even has the token.
        token = await page.locator("[name=csrf]").first.input_value()
        for action in ("cancel?id=op", "sign-out"):
            form = f"""<form method=post action="{url}/console/{action}">
                <input name=csrf value={token}><button>Go</button></form>"""
            other = await context.new_page()
            await other.route(
                "**/other",
                lambda route, _, form=form: route.fulfill(body=form, content_type="text/html"),
            )
            await other.goto(f"https://127.0.0.1:{neighbour}/other")
            await press(other, "Go")
            await expect(other.get_by_role("alert")).to_contain_text("another site")
        assert [event.kind for event in await client.timeline("op")] == ["accepted", "retried"]

        await press(page, "Sign out")
        assert not [each for each in await context.cookies() if "session" in each["name"]]
        await context.close()
