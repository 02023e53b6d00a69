"""Who may see and do what in the console, and whether its figures are right."""

import re
from contextlib import aclosing
from datetime import timedelta
from html import unescape

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from delenda import Deletion, Target
from delenda.activities.runtime import Runtime
from delenda.ledger import api_keys, overview, requests
from delenda.model.command import now
from delenda.service.api.app import create_app
from support.chat import U1, Chat

PUBLIC = {"home", "stylesheet", "sign_in_page", "sign_in"}
CHANGE_NOTHING = {"search", "sign_out"}


@pytest.fixture
async def app(idle_system):
    async with aclosing(await Runtime.open(idle_system.settings)) as runtime:
        yield create_app(runtime)


@pytest.fixture
def visitor(app, ledger):
    """`await visitor(name, role)` gives an HTTP client that has signed in, with its `csrf`."""

    def token(response):
        return re.search(r'name="csrf" value="(\w+)"', response.text)[1]

    async def sign_in(name=None, role="operator", **limits):
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
        client.csrf = token(await client.get("/console/sign-in"))
        if name:
            _, key = await api_keys.create(ledger, name, role, by="tester", **limits)
            assert (await client.post("/console/sign-in", data={"key": key})).status_code == 403
            await client.post("/console/sign-in", data={"key": key, "csrf": client.csrf})
            client.csrf = token(await client.get("/console"))
        return client

    return sign_in


async def edit(ledger, operation_id, change):
    async with ledger.database.connection() as db:
        request = await requests.find(db, operation_id)
        change(request)
        assert await requests.save(db, ledger.keys, [request])


async def test_every_page_and_action_checks_session_form_role_and_tenant(
    app, idle_system, ledger, visitor, connect
):
    client = idle_system.client
    await client.delete(U1, operation_id="op-of-acme", received_at=now() - timedelta(days=31))
    await edit(ledger, "op-of-acme", lambda r: r.stores["ledger"].report("fault", "BROKEN", "hint"))
    expired = await visitor("sleeper")
    db = await connect(idle_system.url)
    await db.execute("UPDATE delenda.console_sessions SET expires_at = now()")
    nobody, revoked, admin = await visitor(), await visitor("leaver"), await visitor("admin")
    await api_keys.revoke(ledger, "leaver", by="tester")
    auditor = await visitor("auditor", "read-only")
    stranger = await visitor("stranger", tenant="globex")
    routes = [
        route
        for route in iter_route_contexts(app.routes)
        if route.path.startswith("/console") and route.name not in PUBLIC
    ]
    assert {"overview_page", "retry_all", "acknowledge"} < {route.name for route in routes}

    async def ask(who, route, csrf=None):
        (method,) = route.methods
        form = {"csrf": who.csrf if csrf is None else csrf, "store": "ledger"}
        data = form if method == "POST" else None
        return await who.request(method, route.path, params={"id": "op-of-acme"}, data=data)

    for route in routes:
        for who in (nobody, expired, revoked):
            assert (await ask(who, route)).headers["location"] == "/console/sign-in", route.name
        if "POST" in route.methods:
            for token in ("", "é", auditor.csrf):
                assert (await ask(admin, route, token)).status_code == 403, route.name
            if route.name not in CHANGE_NOTHING:
                assert (await ask(auditor, route)).status_code == 403, route.name
        if route.name in ("overview_page", "list_page"):
            assert "op-of-acme" in (await ask(auditor, route)).text
            assert "op-of-acme" not in (await ask(stranger, route)).text
        elif route.name == "retry_all":
            assert (await ask(stranger, route)).headers["location"] == "/console?retried=0"
        elif route.name not in CHANGE_NOTHING:
            assert (await ask(stranger, route)).status_code == 404, route.name
    for text in ("u1", "op-of-acme"):
        for who, finds in [(auditor, True), (stranger, False)]:
            form = {"csrf": who.csrf, "text": text, "tenant": "acme"}
            found = await who.post("/console/search", data=form, follow_redirects=True)
            assert ("?id=op-of-acme" in found.text) == finds
    assert (await admin.get(found.url)).status_code == 422
    figures = await overview.read(ledger, ledger.path(Target.for_tenant("globex")))
    assert (figures.open, figures.overdue, figures.obstacles) == (0, 0, [])
    assert "Retry" not in (await auditor.get("/console/request?id=op-of-acme")).text
    assert [event.kind for event in await client.timeline("op-of-acme")] == ["accepted"]


async def test_request_that_a_recheck_runs_again_is_open_but_not_overdue(
    idle_system, ledger, visitor, connect
):
    system, long_ago = idle_system, now() - timedelta(days=31)
    chat = await Chat.create(system, await connect(system.url))
    await system.start_worker()
    await system.delete(U1, operation_id="again", received_at=long_ago)
    await system.stop_worker()
    await chat.db.execute("ALTER TABLE messages DISABLE TRIGGER ALL")
    await chat.write("acme", "u1")
    await system.configure(chat.toml)
    await system.client.recheck()
    await system.client.delete(
        Target.for_user("u2", "acme"), operation_id="late", received_at=long_ago
    )
    for id in ("again", "late"):
        await edit(ledger, id, lambda r: r.stores["app"].report("fault", "BROKEN", "hint"))

    figures = await overview.read(ledger)
    assert (figures.open, figures.overdue) == (2, 1)
    assert [status.operation_id for status in figures.most_overdue] == ["late"]
    assert [(obstacle.requests, obstacle.overdue) for obstacle in figures.obstacles] == [(2, 1)]
    admin = await visitor("admin")
    assert "id=again" not in (await admin.get("/console/requests?state=overdue")).text
    shown = (await admin.get("/console/request?id=again")).text
    assert "recheck" in shown and "overdue" not in shown


async def test_overview_names_what_waits_without_any_store_failing(
    idle_system, ledger, visitor, connect
):
    system, admin = idle_system, await visitor("admin")
    await system.client.delete(U1, operation_id="op")
    assert "by a worker" not in (await admin.get("/console")).text
    db = await connect(system.url)
    await db.execute(
        "UPDATE delenda.requests SET state = 'purging', sweep_at = now() - '2 min'::interval"
    )
    assert "by a worker" in (await admin.get("/console")).text

    def promised(request):
        store = request.stores["ledger"]
        store.stage, store.evidence, store.deleting_since = "purged", "readback", now()

    await edit(ledger, "op", promised)
    assert "AWAITING_READBACK" in (await admin.get("/console")).text

    await system.configure("not TOML", setup=False)
    await system.start_worker()
    await system.client.retry("op")
    await system.until("op", "blocked")
    shown = (await admin.get("/console")).text
    for text in ("The configuration cannot be used", "1 request blocked", "Retry all blocked"):
        assert text in shown


async def test_long_list_goes_on_over_pages(idle_system, visitor):
    ids = [f"op{number}&" for number in range(60)]
    await idle_system.client.delete_many([Deletion(target=U1, operation_id=id) for id in ids])
    admin = await visitor("admin")
    form = {"csrf": admin.csrf, "text": "u1"}
    first = (await admin.post("/console/search", data=form, follow_redirects=True)).text
    second = (await admin.get(unescape(re.search(r'rel="next" href="(.*?)"', first)[1]))).text
    assert re.findall(r"<bdi>(op\d+&)amp;", first + second) == ids[::-1]
    assert 'rel="next"' not in second
