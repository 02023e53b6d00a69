"""Who may call what. The routes come from the application, so a new one needs a rule here."""

import asyncio
import json
from dataclasses import dataclass
from uuid import uuid4

import pytest
from fastapi.routing import iter_route_contexts
from typer.testing import CliRunner

from delenda import Deletion, Target
from delenda.ledger import api_keys
from delenda.ledger.requests import repository
from delenda.model.errors import InvalidInput, NotFound
from delenda.service.api.server import dev_key
from delenda.service.cli import app

READ = {"host", "operator", "read-only"}
REQUEST = {"host", "operator"}
OPERATE = {"operator"}
MEMORY = {"host", "operator", "memory"}
READ_MEMORY = {"operator", "memory"}
ACKNOWLEDGE = {"operator", "acknowledger"}

U1 = {"tenant": "acme", "user": "u1"}
U2 = {"tenant": "acme", "user": "u2"}
MANUAL = '[stores.crm]\nkind = "manual"\n[stores.paper]\nkind = "manual"\n'


@dataclass
class Rule:
    roles: set
    stranger_gets: object
    """A code, or the whole answer, for another tenant's key."""
    body: dict | None = None
    miss: int = 409
    """The status for a caller who may call, where the body names nothing that exists."""


NO_PAGE = {"items": [], "next_cursor": None}
PUBLIC = {"health", "readiness", "jwks"}
RULES = {
    "create_deletion": Rule(REQUEST, "FORBIDDEN", {"target": U1, "operation_id": "new"}),
    "list_deletions": Rule(READ, NO_PAGE),
    "search_deletions": Rule(READ, "FORBIDDEN", U1),
    "get_deletion": Rule(READ, "NOT_FOUND"),
    "get_timeline": Rule(READ, "NOT_FOUND"),
    "get_holds": Rule(READ, "NOT_FOUND"),
    "get_receipt": Rule(READ, "NOT_FOUND"),
    "get_receipts": Rule(READ, "NOT_FOUND"),
    "get_certificate": Rule(READ, "NOT_FOUND"),
    "retry_all": Rule(OPERATE, {"retried": []}, {}),
    "retry": Rule(OPERATE, "NOT_FOUND"),
    "cancel": Rule(REQUEST, "NOT_FOUND"),
    "acknowledge": Rule(ACKNOWLEDGE, "NOT_FOUND", {"store": "crm", "generation": 0}),
    "waive": Rule(OPERATE, "NOT_FOUND", {"store": "crm"}),
    "withdraw": Rule(OPERATE, "NOT_FOUND", {"reason": "a namesake"}),
    "list_imports": Rule(READ, []),
    "cancel_import": Rule(OPERATE, "NOT_FOUND"),
    "get_pause": Rule(READ, "FORBIDDEN"),
    "pause": Rule(OPERATE, "FORBIDDEN", {}),
    "resume": Rule(OPERATE, "FORBIDDEN"),
    "preview": Rule(READ, "FORBIDDEN", {"target": U1}),
    "reopen": Rule(REQUEST, "FORBIDDEN", {"target": U1}),
    "place_hold": Rule(OPERATE, "FORBIDDEN", {"target": U2}),
    "list_holds": Rule(READ, []),
    "release_hold": Rule(OPERATE, "NOT_FOUND"),
    "take_lease": Rule(REQUEST, "FORBIDDEN", {"scope": U2}),
    "renew_lease": Rule(REQUEST, "LEASE_LOST", {}),
    "give_back_lease": Rule(REQUEST, "LEASE_LOST"),
    "ingest_source": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "text": "likes tea"}),
    "remember": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "text": "likes tea"}),
    "recall": Rule(READ_MEMORY, "FORBIDDEN", {"scope": U2, "query": "tea"}),
    "read": Rule(READ_MEMORY, "FORBIDDEN", {"scope": U2, "token": "t"}, 422),
    "capture": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "request": {"input": "likes cake"}}),
    "forget": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "record_id": "r"}, 404),
    "list_sources": Rule(READ_MEMORY, "FORBIDDEN", {"scope": U2}),
    "delete_source": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "source_id": "s"}, 404),
    "get_job": Rule(MEMORY, "FORBIDDEN", {"scope": U2, "job_id": "j"}, 404),
    "get_memory_state": Rule(MEMORY, "FORBIDDEN", {"scope": U2}),
    "list_providers": Rule(MEMORY, None),
    "get_metrics": Rule(READ, "FORBIDDEN"),
    "describe_api": Rule(READ, None),  # the same for every tenant
}


def routes(app):
    """By name. The console's and MCP's have tests of their own."""
    return {
        route.name: route
        for route in iter_route_contexts(app.routes)
        if route.path not in ("/", "/mcp") and not route.path.startswith("/console")
    }


@pytest.fixture
async def acme(api):
    """The IDs of a request in trouble, an import, a hold and a lease."""
    await api.system.configure(MANUAL)
    await api.system.client.delete(Target.for_user(**U1), operation_id="op")
    async with api.ledger.database.connection() as db:
        request = await repository.find(db, "op")
        request.stores["crm"].report("outage", "STORE_UNAVAILABLE", "it is down")
        await repository.save(db, api.ledger.keys, [request])
    hold = await api.system.client.hold(Target.for_user(**U2))
    (imported,) = await api.system.client.delete_many(
        [Deletion(target=Target.for_user("u3", tenant="acme"), operation_id="imported")]
    )
    host = await api.caller("host")
    lease = await host.post("/v1/leases", json={"scope": U2, "seconds": 600})
    return {
        "operation_id": "op",
        "import_id": imported.import_id,
        "hold_id": hold.hold_id,
        "lease_id": lease.json()["lease_id"],
    }


async def call(api, caller, name, ids):
    route = routes(api.app)[name]
    (method,) = route.methods
    return await caller.request(method, route.path.format(**ids), json=RULES[name].body)


async def test_every_route_refuses_a_missing_unknown_revoked_or_wrong_role_key(api, acme, refusal):
    assert routes(api.app).keys() == RULES.keys() | PUBLIC
    revoked = await api.caller("operator", "leaver")
    assert (await revoked.get("/v1/holds")).status_code == 200
    await api_keys.revoke(api.ledger, "leaver", by="tester")
    key, secret = await api_keys.create(api.ledger, "admin", "operator", by="tester")
    session = await api_keys.open_session(api.ledger, key)
    unknown = [revoked, *map(api.calling_with, (None, secret[:-1], secret + "0", session))]
    limits = {"acknowledger": {"store": "crm"}, "memory": U2}
    by_role = {role: await api.caller(role, **limits.get(role, {})) for role in api_keys.ROLES}
    before = await api.contents()

    for number, (name, rule) in enumerate(RULES.items()):
        for caller in unknown:
            # Each route from its own address, or the failures would soon be turned away unheard.
            caller._transport.client = (f"127.0.1.{number}", 1)
            response = await call(api, caller, name, acme)
            assert refusal(response) == (401, "UNAUTHENTICATED"), name
            assert response.headers["www-authenticate"] == "Bearer"
        for role in by_role.keys() - rule.roles:
            assert refusal(await call(api, by_role[role], name, acme)) == (403, "FORBIDDEN"), name
    assert await api.contents() == before

    for name, rule in RULES.items():
        for role in rule.roles:
            response = await call(api, by_role[role], name, acme)
            assert response.status_code in (200, 201, 202, 204, rule.miss), (
                name,
                role,
                response.text,
            )


async def test_no_route_shows_or_changes_another_tenants_things(api, acme, refusal):
    stranger = await api.caller("operator", tenant="globex")
    missing = {"operation_id": "op-missing", "hold_id": uuid4(), "lease_id": uuid4()}
    missing["import_id"] = "import-missing"
    before, answers = await api.contents(), {}

    for name, rule in RULES.items():
        response = answers[name] = await call(api, stranger, name, acme)
        if isinstance(rule.stranger_gets, str):
            assert refusal(response)[1] == rule.stranger_gets, name
        elif rule.stranger_gets is not None:
            assert response.json() == rule.stranger_gets, name
        # Nothing tells another tenant's ID from one that does not exist.
        unknown = await call(api, stranger, name, missing)
        assert unknown.text.replace("op-missing", "op") == response.text, name
    assert (await stranger.post("/v1/search", json={"user": "u1"})).json() == NO_PAGE
    assert refusal(await stranger.get("/v1/deletions?cursor=b3A")) == (422, "INVALID_INPUT")
    whole = {"target": {"tenant": "acme", "whole_tenant": True}, "operation_id": "all"}
    assert refusal(await stranger.post("/v1/deletions", json=whole)) == (403, "FORBIDDEN")
    taken = {"target": {"user": "u1"}, "operation_id": "op"}
    assert refusal(await stranger.post("/v1/deletions", json=taken)) == (409, "OPERATION_CONFLICT")
    assert await api.contents() == before

    owner = await api.caller("operator", tenant="acme")
    assert (await owner.get("/v1/deletions?cursor=b3A")).json() == NO_PAGE
    for name in RULES:
        if name not in (
            "get_pause",
            "pause",
            "resume",
            "get_metrics",
            "describe_api",
            "list_providers",
        ):
            assert (await call(api, owner, name, acme)).text != answers[name].text, name


async def test_bound_key_is_refused_where_a_mapping_ignores_the_tenant(api, connect, refusal):
    await (await connect(api.system.url)).execute("CREATE TABLE profiles (user_id text)")
    await api.system.configure(
        f'[stores.app]\nkind = "postgres"\nurl = "{api.system.url}"\n'
        '[stores.app.tables.profiles]\nuser = "user_id"\nany_tenant = true\n'
    )
    bound = await api.caller("operator", tenant="acme")
    for path in ("/v1/deletions", "/v1/preview", "/v1/holds"):
        response = await bound.post(path, json={"target": U1}, headers={"Idempotency-Key": "op"})
        assert refusal(response) == (403, "FORBIDDEN")


async def test_acknowledger_speaks_only_for_its_store_and_generation(api, refusal):
    system = api.system
    await system.configure(MANUAL)
    await system.start_worker()
    await system.client.delete(Target.for_user(**U1), operation_id="op")
    await system.until("op", lambda s: [store.state for store in s.stores[1:]] == ["waiting"] * 2)
    crm = await api.caller("acknowledger", "crm-bot", store="crm")
    stranger = await api.caller("acknowledger", store="crm", tenant="globex")

    async def ack(caller=crm, **body):
        return await caller.post("/v1/deletions/op/ack", json=body)

    assert refusal(await ack(store="paper", generation=0)) == (403, "FORBIDDEN")
    assert refusal(await ack()) == (422, "INVALID_INPUT")
    assert refusal(await ack(generation=1)) == (409, "WRONG_STATE")
    assert refusal(await ack(stranger, generation=0)) == (404, "NOT_FOUND")
    assert "acknowledged" not in [event.kind for event in await system.client.timeline("op")]

    for _ in range(2):
        answer = (await ack(generation=0, deleted=4)).json()
        assert (answer["name"], answer["deleted"]) == ("crm", 4)
    assert (await system.client.status("op")).state != "completed"
    operator = await api.caller("operator", "admin")
    assert (await ack(operator, store="paper")).status_code == 200
    await system.until("op", "completed")
    stores = (await system.receipt("op")).stores
    signed = {store.name: store.acknowledged.by for store in stores if store.acknowledged}
    assert signed == {"crm": "crm-bot", "paper": "admin"}


async def test_deleting_a_tenant_revokes_its_keys_and_no_others(api, refusal):
    own = await api.caller("host", "acme-shop", tenant="acme")
    await api.caller("host", "acme2-shop", tenant="acme2")
    await api.caller("operator", "admin")
    await api.system.start_worker()
    for target in ({"user": "u1"}, {"tenant": "acme", "exact": True}):
        accepted = await own.post(
            "/v1/deletions", json={"target": target, "operation_id": uuid4().hex}
        )
        await api.system.until(accepted.json()["operation_id"], "completed")

    whole = {"target": {"tenant": "acme", "whole_tenant": True}, "operation_id": "all"}
    assert (await own.post("/v1/deletions", json=whole)).status_code == 202
    await api.system.until("all", "completed")

    assert refusal(await own.get("/v1/deletions/all")) == (401, "UNAUTHENTICATED")
    assert [key.name for key in await api_keys.in_force(api.ledger)] == ["acme2-shop", "admin"]


async def test_key_is_shown_once_stored_hashed_and_gone_once_revoked(api, connect):
    async def cli(*arguments):
        env = api.system.environment()
        result = await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env)
        assert result.exit_code == 0, result.output
        return result.stdout

    made = await cli("api-keys", "create", "shop", "--role=host", "--tenant=acme", "--by=ops1")
    secret = made.strip()
    assert (await api.calling_with(secret).get("/v1/holds")).status_code == 200
    await api.caller("read-only", "auditor")
    db = await connect(api.system.url)
    stored = await db.fetchval("SELECT k::text FROM delenda.api_keys k WHERE name = 'shop'")
    for text in (secret, "acme"):
        assert text not in stored and text.encode().hex() not in stored

    await cli("api-keys", "revoke", "shop", "--by=ops2")
    assert (await api.calling_with(secret).get("/v1/holds")).status_code == 401
    assert "shop" not in await cli("api-keys", "list")
    assert [key["name"] for key in json.loads(await cli("api-keys", "list", "--json"))] == [
        "auditor"
    ]
    who = await db.fetchrow("SELECT created_by, revoked_by FROM delenda.api_keys WHERE path <> ''")
    assert tuple(who) == ("ops1", "ops2")


async def test_key_that_would_not_do_what_was_meant_is_not_made(ledger):
    await api_keys.create(ledger, "taken", "host", by="tester")
    for name, role, limits in [
        ("taken", "host", {}),
        ("new", "admin", {}),
        ("new", "acknowledger", {}),
        ("new", "operator", {"store": "crm"}),
        ("new", "host", {"tenant": ""}),
    ]:
        with pytest.raises(InvalidInput):
            await api_keys.create(ledger, name, role, by="tester", **limits)
    with pytest.raises(NotFound):
        await api_keys.revoke(ledger, "new", by="tester")


async def test_dev_key_is_private_and_kept_until_revoked(api, tmp_path):
    client = api.system.client
    path = tmp_path / "api-key"
    first = await dev_key(client, path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert await dev_key(client, path) == first
    await api_keys.revoke(api.ledger, "dev", by="tester")
    assert await dev_key(client, path) == path.read_text().strip() != first
