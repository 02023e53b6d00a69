"""The console as an operator uses it, in Chromium."""

import re
from datetime import timedelta

from playwright.async_api import expect

from delenda import Target, verify_receipt
from delenda.model.deletion import now
from delenda.service.api.server import serving
from support.chat import BYSTANDERS, U1, Chat
from support.console import follow, press, sign_in
from support.servers import eventually

MARKUP = '"><img src=x onerror=alert(1)></title><script>alert(1)</script>{{7*7}}&amp; /../?a#b'
RETRY = "[retry]\nblocked_after_seconds = 0\nmax_backoff_seconds = 3600\n"

# The backoff grows with the outage's age. After a day it is an hour, so only a retry helps.
AGE_THE_OUTAGE = """
UPDATE delenda.requests SET revision = revision + 1,
    stores = jsonb_set(stores, '{app,trouble,since}', to_jsonb(now() - interval '1 day'))
WHERE (stores #>> '{app,trouble,since}')::timestamptz > now() - interval '1 hour'
"""
ASLEEP = "SELECT count(*) FROM delenda.requests WHERE sweep_at > now() + '50 minutes'"


async def search(page, text):
    await page.get_by_label("Operation ID, user ID").fill(text)
    await press(page, "Search")
    return await page.locator("td a.id").all_text_contents()


async def test_only_a_signed_in_operators_own_forms_are_obeyed(console, page):
    await console.system.client.delete(U1, operation_id="op")
    await sign_in(page, "mistyped")
    await expect(page.get_by_role("alert")).to_contain_text("unknown")
    await sign_in(page, await console.key("shop", "host"))
    await expect(page.get_by_role("alert")).to_contain_text("role is host")
    key = await console.key()
    await sign_in(page, key)
    await expect(page.locator("#open")).to_have_text("1")
    await expect(page.locator("header")).to_have_css("display", "flex")
    cookies = await page.context.cookies()
    assert all(cookie["httpOnly"] and key not in cookie["value"] for cookie in cookies)

    # Another port of this host is the same site, so the cookie goes along; it even has the token.
    token = await page.locator("[name=csrf]").first.input_value()
    form = f"""<form method=post action="{console.url}/console/cancel?id=op">
        <input name=csrf value={token}><button>Go</button></form>"""
    other = await page.context.new_page()
    await other.route("**/other", lambda route: route.fulfill(body=form, content_type="text/html"))
    async with serving(console.system.settings, port=0) as elsewhere:
        await other.goto(f"{elsewhere}/other")
        await press(other, "Go")
    await expect(other.get_by_role("alert")).to_contain_text("another site")

    await page.goto("/console/request?id=op")
    await page.locator("[name=csrf]").evaluate_all("fields => fields.forEach(f => f.remove())")
    await press(page, "Retry")
    await expect(page.get_by_role("alert")).to_contain_text("nothing has been done")
    assert [event.kind for event in await console.system.client.timeline("op")] == ["accepted"]

    await page.goto("/")
    await press(page, "Sign out")
    await page.context.add_cookies(cookies)
    await page.goto("/console/requests")
    await expect(page.get_by_role("heading")).to_have_text("Sign in")


async def test_outage_shows_in_one_look_and_one_click_ends_it(
    console, page, connect, database_url, postgres, monkeypatch
):
    monkeypatch.setattr("delenda.engine.parking.CROWD", 6)  # or a probe may beat the click
    system, client = console.system, console.system.client
    chat = await Chat.create(system, await connect(database_url), database_url, RETRY)
    admin, db, name = await connect(postgres.url()), await connect(system.url), database_url[-37:]
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    await system.start_worker()
    await client.delete(U1, operation_id="late", received_at=now() - timedelta(days=31))
    for number in range(4):
        await client.delete(Target.for_user(f"other{number}", "acme"), operation_id=f"op{number}")

    async def all_asleep():
        await db.execute(AGE_THE_OUTAGE)
        return await db.fetchval(ASLEEP) == 5

    await sign_in(page, await console.key())
    await eventually(all_asleep)
    await page.reload()
    hint = (await client.status("late")).blocked.hint
    await expect(page.locator(".figures strong")).to_have_text(["5", "5", "0", "1", "1"])
    for text in ("5 requests blocked on app", "STORE_UNAVAILABLE", "1 overdue", hint):
        await expect(page.locator(".obstacle")).to_contain_text(text)
    await expect(page.locator("#most-urgent a.id")).to_have_text(["late"])
    await follow(page, "all 5")
    await expect(page.locator("td a.id")).to_have_count(5)
    await follow(page, "late")
    await expect(page.locator(".banner")).to_contain_text(hint)
    await expect(page.locator("[aria-current=step]")).to_have_text("purging")

    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    await follow(page, "Overview")
    await press(page, "Retry all blocked on app")
    await expect(page.get_by_role("status")).to_contain_text("Retried 5 requests")
    for id in ("late", "op0", "op1", "op2", "op3"):
        await system.until(id, "completed")
        assert ("retried", "admin") in [(e.kind, e.actor) for e in await client.timeline(id)]
    assert await chat.survivors() == BYSTANDERS
    await page.goto("/")
    await expect(page.locator(".figures strong")).to_have_text(["0"] * 5)
    await expect(page.locator("#completed")).to_have_text("5")
    await expect(page.get_by_role("img")).to_be_visible()


async def test_request_is_found_and_steered_and_markup_stays_text(console, page):
    system, client, user = console.system, console.system.client, f"zq7.{MARKUP}"
    await system.configure(
        '[api]\ntemporal_ui_url = "http://127.0.0.1:8233"\n'
        f"[stores.crm]\nkind = 'manual'\ninstructions = '{MARKUP}'"
    )
    await system.start_worker()
    await client.delete(Target.for_user(user), operation_id=MARKUP, reason=MARKUP)
    await client.delete(U1, operation_id="..", not_before=now() + timedelta(days=1))
    await system.until(MARKUP, lambda status: status.stores[1].state == "waiting")

    async def stays_text(times):
        assert (await page.locator("body").text_content()).count(MARKUP) == times
        assert await page.locator("img, body script").count() == 0

    await sign_in(page, await console.key(MARKUP))
    await stays_text(3)  # the key's name, the instructions and the operation ID
    assert await search(page, "nobody") == []
    assert await search(page, "..") == [".."]
    assert await search(page, user) == [MARKUP]
    await expect(page.get_by_label("Operation ID, user ID")).to_have_value(user)
    assert not [url for url in page.asked if "zq7." in url]
    await stays_text(2)

    await follow(page, MARKUP)
    await expect(page).to_have_title(f"{MARKUP} · Delenda")
    workflow = await system.workflow(MARKUP)
    await workflow.describe()
    await expect(page.get_by_role("link", name="Open in Temporal")).to_have_attribute(
        "href", f"http://127.0.0.1:8233/namespaces/default/workflows/{workflow.id}"
    )
    await expect(page.get_by_text("Cancel…")).to_have_count(0)
    await press(page, "Retry")
    await follow(page, "Acknowledge…")
    await press(page, "Reveal whom it is for")
    await stays_text(4)  # the key's name, the operation ID, the instructions and the user's ID
    await page.get_by_label("Note").fill(MARKUP)
    await press(page, "Acknowledge")
    await system.until(MARKUP, "completed")
    await page.reload()
    await expect(page.locator("h1 .badge")).to_have_text("completed")
    await expect(page.get_by_text("signature verified")).to_be_visible()
    await expect(page.locator(".timeline q")).to_have_text([MARKUP, MARKUP])
    await stays_text(9)  # the key's name six times, the operation ID, the reason and the note
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download").click()
    saved = (await (await download.value).path()).read_text()
    assert saved == await client.receipt(MARKUP)
    assert verify_receipt(saved, client.jwks()).stores[1].acknowledged.by == MARKUP

    await follow(page, "Requests")
    await follow(page, "..")
    await expect(page.locator(".banner")).to_contain_text("grace period")
    await follow(page, "Cancel…")
    await press(page, "Cancel this request")
    await expect(page.locator("h1 .badge")).to_have_text("cancelled")
    await expect(page.locator(".timeline li").last).to_have_text(re.compile("Cancelled by .*img"))
