"""The page for a scope's sources, in a browser."""

import httpx
from playwright.async_api import expect

from delenda import MemoryScope

MARKUP = '<b>"doc"</b> & é'


async def sign_in(page, key):
    await page.goto("/console/sign-in")
    await page.locator("[name=key]").fill(key)
    await page.get_by_role("button", name="Sign in").click()


async def test_operator_lists_adds_and_deletes_a_scopes_sources(console, page):
    client = console.system.client
    mine, theirs = [await client.writer(MemoryScope("acme", user)) for user in ("zq7.ann", "u2")]
    await mine.remember("Likes tea", source_id="kept")
    await theirs.remember("Likes milk", source_id=MARKUP)
    await console.system.start_worker()
    await sign_in(page, await console.key(tenant="acme"))
    await page.get_by_role("link", name="Memory").click()
    await page.get_by_label("User ID").fill("zq7.ann")
    await page.get_by_role("button", name="Open").click()
    await expect(page.locator("table")).to_contain_text("Likes tea")

    async def add(text):
        await page.get_by_label("Text of a new source").fill(text)
        await page.get_by_label("Source ID").fill(MARKUP)
        await page.get_by_role("button", name="Add").click()

    await add("<script>one</script>\ntwo")
    await expect(page.get_by_role("status")).to_contain_text("Added")
    await add("Other text")
    await expect(page.get_by_role("alert")).to_contain_text("other content")
    await expect(page.get_by_label("Text of a new source")).to_have_value("Other text")
    assert "milk" not in await page.content()

    row = page.get_by_role("row").filter(has_text=MARKUP)
    await row.get_by_text("Delete…").click()
    await row.get_by_role("button", name="Delete this source").click()
    await page.wait_for_url("**/console/request?*")
    await console.system.until(httpx.URL(page.url).params["id"], "completed")
    assert [record.content for record in (await mine.read_scope()).records] == ["Likes tea"]
    assert len((await theirs.read_scope()).records) == 1
    assert not [url for url in page.asked if "zq7.ann" in url]
