"""Who may see and do what in the console, and whether its figures are right."""

import re
from datetime import timedelta
from uuid import uuid4

import pytest
from fastapi.routing import iter_route_contexts

from delenda import Deletion, Target
from delenda.ledger import api_keys
from delenda.ledger.requests import overview, repository
from delenda.model.deletion import now
from delenda.service.console import routing
from delenda.service.console.rendering import duration
from support.chat import U1, Chat
from support.console import href, listed, text_of

PUBLIC = {"home", "stylesheet", "script", "sign_in_page", "sign_in", "sign_out"}
SEARCHES = {"search", "search_holds"}
FOR_READERS = SEARCHES | {
    *("overview_page", "list_page", "request_page", "holds_page", "imports_page"),
    *("download_receipt", "download_certificate", "check_page", "map_page"),
}
ACME = {"id": "op-of-acme", "action": "cancel", "generation": 0}


async def edit(ledger, operation_id, change):
    async with ledger.database.connection() as db:
        request = await repository.find(db, operation_id)
        change(request)
        assert await repository.save(db, ledger.keys, [request])


async def test_every_page_and_action_checks_session_form_role_and_tenant(
    app, idle_system, ledger, visitor, connect
):
    client = idle_system.client
    late = Deletion(target=U1, operation_id="op-of-acme", received_at=now() - timedelta(days=31))
    (status,) = await client.delete_many([late])
    await edit(ledger, "op-of-acme", lambda r: r.stores["ledger"].report("fault", "BROKEN", "hint"))
    hold = await client.hold(Target.for_user("u2", "acme"), note="note-of-acme")
    before = await client.timeline("op-of-acme")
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
    assert FOR_READERS | {"retry_all", "reveal", "make_request"} < {route.name for route in routes}
    owner = {"tenant": "acme", "user": "u1", "who": "u1"}
    opened = await admin.enter("memory/open", **owner)
    params = ACME | {"scope": opened.url.params["scope"], "hold": hold.hold_id}

    async def ask(who, route, csrf=None):
        (method,) = route.methods
        form = {"csrf": who.csrf if csrf is None else csrf, "store": "ledger", "source_id": "s"}
        data = form | owner | {"note": "why"} if method == "POST" else None
        query = params | {"import_id": status.import_id}
        return await who.request(method, route.path, params=query, data=data)

    for route in routes:
        for who in (nobody, expired, revoked):
            assert (await ask(who, route)).headers["location"].startswith("/console/sign-in")
        if "POST" in route.methods:
            for token in ("", "é", auditor.csrf):
                assert (await ask(admin, route, token)).status_code == 403, route.name
        as_reader = await ask(auditor, route)
        assert (as_reader.status_code == 403) == (route.name not in FOR_READERS), route.name
        as_stranger = await ask(stranger, route)
        assert as_stranger.status_code < 500, route.name
        assert "id=op-of-acme" not in as_stranger.text, route.name
        assert "note-of-acme" not in as_stranger.text, route.name
        if route.name in ("overview_page", "list_page"):
            assert "id=op-of-acme" in as_reader.text
        if route.name in ("check_page", "map_page", "pause", "resume", "open_scope", "place_hold"):
            assert as_stranger.status_code == 403, route.name
        if route.name in ("memory_page", "add_source", "delete_source"):
            assert "another session" in as_stranger.text, route.name
    for text in ("u1", "op-of-acme"):
        for who, finds in [(auditor, ["op-of-acme"]), (stranger, [])]:
            found = await who.enter("search", text=text, tenant="acme")
            assert listed(found) == finds
    assert (await admin.get(found.url)).status_code == 422
    figures = await overview.read(ledger, ledger.path(Target.for_tenant("globex")))
    assert (figures.open, figures.overdue, figures.obstacles) == (0, 0, [])
    assert "Retry" not in (await auditor.get("/console/request?id=op-of-acme")).text
    assert await client.timeline("op-of-acme") == before
    assert [s.operation_id for s in await client.list()] == ["op-of-acme"]
    assert (await client.holds(), await client.paused()) == ([hold], None)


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
    assert [status.operation_id for status in figures.most_urgent] == ["late"]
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
    assert "A worker should" not in (await admin.get("/console")).text
    db = await connect(system.url)
    await db.execute(
        "UPDATE delenda.requests SET state = 'purging', sweep_at = now() - '2 min'::interval"
    )
    assert "A worker should" in (await admin.get("/console")).text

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


async def test_long_list_has_a_total_and_a_way_back(idle_system, visitor):
    ids = [f"op{number}&" for number in range(60)]
    await idle_system.client.delete_many([Deletion(target=U1, operation_id=id) for id in ids])
    admin = await visitor("admin")
    first = await admin.enter("search", text="u1\t")
    second = await admin.get(href(first, "Next"))
    assert listed(first) + listed(second) == ids[::-1]
    assert "51–60 of 60" in text_of(second) and 'rel="next"' not in second.text  # noqa: RUF001
    assert listed(await admin.get(href(second, "Previous"))) == listed(first)
    refused = await admin.enter("search", text="u\t1")
    assert "control character" in text_of(refused) and 'value="u\t1"' in refused.text


async def test_deadlines_are_listed_most_urgent_first(idle_system, visitor):
    client, ages = idle_system.client, {"soon": 25, "fresh": 1, "worst": 50, "overdue": 31}
    for id, age in ages.items():
        received_at = now() - timedelta(days=age)
        await client.delete(Target.for_user(id), operation_id=id, received_at=received_at)
    admin = await visitor("admin")
    shown = await admin.enter("search", due="within 7 days")
    assert listed(shown) == ["worst", "overdue", "soon"]
    assert f"{(await client.status('soon')).due_at:%Y-%m-%d %H:%M} in 4 d 23 h" in text_of(shown)
    assert listed(await admin.get("/console/requests?state=overdue")) == ["worst", "overdue"]
    rest = await client.list(due_within=7, after="worst")
    assert [status.operation_id for status in rest] == ["overdue", "soon"]

    await idle_system.start_worker()
    for id in ages:
        await idle_system.until(id, "completed")
    assert "20 d 1 h late" in text_of(await admin.get("/console/request?id=worst"))
    assert "late" not in text_of(await admin.get("/console/request?id=soon"))
    assert "2 of them late" in text_of(await admin.get("/console"))


async def test_search_shows_the_tenant_and_what_has_become_of_the_person(system, visitor):
    await system.delete(U1, operation_id="fenced")
    await system.delete(Target.for_user("u1", "globex"), operation_id="back")
    await system.client.reopen(Target.for_user("u1", "globex"))
    await system.delete(Target.for_tenant("initech"), operation_id="everyone")
    admin = await visitor("admin")
    found = text_of(await admin.enter("search", text=" u1 "))
    completed = f"{(await system.client.status('fenced')).completed_at:%Y-%m-%d %H:%M}"
    assert "back completed reopened user globex not found; may have new data" in found
    assert re.search(
        rf"fenced completed user acme not found; fenced \S+ \S+ \S+ \S+ {completed}", found
    )
    assert "1 such request" in found and "initech" not in found
    assert listed(await admin.enter("search", text="u1", tenant="initech")) == ["everyone"]
    assert listed(await admin.enter("search", text="u1", tenant="acme")) == ["fenced"]


async def test_each_figure_opens_the_requests_that_it_counted(idle_system, ledger, visitor):
    def fail(code, hint):
        return lambda request: request.stores["ledger"].report("fault", code, hint)

    def confirm(request):
        request.stores["ledger"].stage, request.stores["ledger"].completed_at = "completed", now()

    changes = [*(fail("BROKEN", f"table {n}") for n in range(5)), fail("OTHER", "hint"), confirm]
    for number, change in enumerate(changes):
        await idle_system.client.delete(Target.for_user(f"u{number}"), operation_id=f"op{number}")
        await edit(ledger, f"op{number}", change)
    admin = await visitor("admin")
    shown = await admin.get("/console")
    assert "The causes differ. For op0: table 0" in text_of(shown)
    assert (await overview.read(ledger)).last_confirmed["ledger"] is not None
    group = await admin.get(href(shown, "all 5"))
    assert listed(group) == [f"op{number}" for number in range(5)]
    narrowed = await admin.submit(group, "search", state="blocked")
    assert listed(narrowed) == listed(group)


@pytest.mark.parametrize(
    ("seconds", "down", "up"),
    [
        (0.04, "0 s", "0.1 s"),
        (1.1, "1.1 s", "1.1 s"),
        (59.95, "59.9 s", "1 min"),
        (560, "9 min 20 s", "9 min 20 s"),
        (3601, "1 h", "1 h 1 min"),
        (7 * 86400 - 1, "6 d 23 h", "7 d"),
    ],
)
def test_a_bound_is_never_rounded_down(seconds, down, up):
    assert (duration(seconds), duration(seconds, up=True)) == (down, up)


async def test_pages_answer_while_the_ledger_is_frozen(idle_system, visitor, connect, monkeypatch):
    admin, db = await visitor("admin"), await connect(idle_system.url)
    with monkeypatch.context() as patch:
        patch.setattr(routing, "LEDGER_SECONDS", 0.3)
        patch.setattr(routing, "PAGE_SECONDS", 0.6)
        async with db.transaction():
            await db.execute("LOCK delenda.requests")
            answers = [await admin.get("/console")]
            await db.execute("LOCK delenda.console_sessions")
            answers += [await admin.enter(f"holds/release?hold={uuid4()}")]
    for answer in answers:
        assert answer.status_code == 503 and "ledger did not answer" in answer.text
    assert (await admin.get("/console")).status_code == 200
