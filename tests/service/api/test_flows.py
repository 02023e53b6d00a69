"""What hosts and operators do over HTTP."""

from datetime import timedelta

import pytest

from delenda import MemoryScope, Target, verify_receipt
from delenda.ledger.journal.segments import Journal, LedgerWentBack
from delenda.model.deletion import now
from support.chat import OWNERS, Chat

U1 = {"tenant": "acme", "user": "u1"}
MANUAL = '[stores.crm]\nkind = "manual"\n'


@pytest.fixture
async def chat(api, connect):
    chat = await Chat.create(api.system, await connect(api.system.url))
    await api.system.start_worker()
    return chat


async def delete(caller, operation_id, target=U1, **fields):
    headers = {"Idempotency-Key": operation_id}
    return await caller.post("/v1/deletions", json={"target": target, **fields}, headers=headers)


async def actions(caller, operation_id):
    events = (await caller.get(f"/v1/deletions/{operation_id}/timeline")).json()
    return [(event["kind"], event["actor"]) for event in events if event["actor"]]


async def test_repeated_post_deletes_once_and_gives_one_verifiable_receipt(api, chat, refusal):
    host, other = await api.caller("host", "shop", tenant="acme"), await api.caller("host")
    preview = (await host.post("/v1/preview", json={"target": {"user": "u1"}})).json()
    assert preview[1]["counts"] == {"messages": 3}
    assert await chat.survivors() == OWNERS

    first = await delete(host, "op", {"user": "u1"})
    assert (first.status_code, first.headers["location"]) == (202, "/v1/deletions/op")
    assert (await delete(other, "op")).json()["created_at"] == first.json()["created_at"]
    for changed in (delete(host, "op", {"user": "u10"}), delete(host, "op", reopen=True)):
        assert refusal(await changed) == (409, "OPERATION_CONFLICT")
    await chat.assert_deleted_once("op")

    status = (await delete(host, "op")).json()
    assert status == (await chat.client.status("op")).model_dump(mode="json")
    assert status == (await host.get("/v1/deletions/op")).json()
    receipt = await host.get("/v1/deletions/op/receipt")
    assert receipt.headers["content-type"] == "application/jose"
    assert (await host.get("/v1/deletions/op/receipts")).json() == [receipt.text]
    jwks = (await api.calling_with(None).get("/.well-known/jwks.json")).json()
    assert all("d" not in key for key in jwks["keys"])
    assert verify_receipt(receipt.text, jwks).outcome == "erased"
    assert refusal(await host.post("/v1/deletions/op/cancel")) == (409, "TOO_LATE")

    assert (await host.post("/v1/reopen", json={"target": U1})).json()["released"] == ["op"]
    assert not await chat.is_fenced("acme", "u1")
    assert await actions(host, "op") == [("accepted", "shop"), ("reopened", "shop")]


async def test_grace_period_can_be_cancelled_and_a_hold_waits_for_release(api, chat, refusal):
    host, counsel = await api.caller("host", "shop"), await api.caller("operator", "counsel")
    await delete(host, "later", not_before=(now() + timedelta(days=1)).isoformat())
    await api.system.until("later", "draining")
    assert await chat.is_fenced("acme", "u1")
    assert refusal(await host.get("/v1/deletions/later/receipt")) == (409, "WRONG_STATE")
    assert (await host.post("/v1/deletions/later/cancel")).json()["state"] == "cancelled"
    assert not await chat.is_fenced("acme", "u1")
    assert await actions(host, "later") == [("accepted", "shop"), ("cancelled", "shop")]

    hold = (await counsel.post("/v1/holds", json={"target": U1, "note": "case 7"})).json()
    assert (hold["placed_by"], hold["note"]) == ("counsel", "case 7")
    assert (await host.get("/v1/holds")).json() == [hold]
    await delete(host, "op")
    await api.system.until("op", "held")
    assert await chat.survivors() == OWNERS
    assert (await counsel.post(f"/v1/holds/{hold['hold_id']}/release")).json()["released_at"]
    await chat.assert_deleted_once("op")
    assert (await host.get("/v1/holds")).json() == []
    assert ("released", "counsel") in await actions(host, "op")


async def test_retry_and_waiver_move_blocked_requests_and_name_the_key(api):
    system, operator = api.system, await api.caller("operator", "admin")
    await system.configure(MANUAL)
    await delete(operator, "op")
    await system.configure("")
    await system.start_worker()

    for path, body in [("/v1/retry", {"store": "crm"}), ("/v1/deletions/op/retry", None)]:
        await system.until("op", "blocked")
        stuck = (await operator.get("/v1/deletions?state=blocked&store=crm")).json()["items"]
        assert [item["blocked"]["store"] for item in stuck] == ["crm"]
        assert (await operator.post("/v1/retry", json={"store": "app"})).json() == {"retried": []}
        assert (await operator.post(path, json=body)).status_code == 200
    await system.until("op", "blocked")
    await operator.post("/v1/deletions/op/waive", json={"store": "crm"})
    await system.until("op", "completed")

    kinds = ["accepted", "retried", "retried", "waived"]
    assert await actions(operator, "op") == [(kind, "admin") for kind in kinds]


@pytest.mark.parametrize(("action", "state"), [("ack", "completed"), ("waive", "waived")])
async def test_store_that_is_no_longer_awaited_says_so(api, action, state):
    await api.system.configure(MANUAL)
    await api.system.start_worker()
    operator = await api.caller("operator")
    await delete(operator, "op")
    await api.system.until("op", lambda status: status.stores[1].state == "waiting")
    await operator.post(f"/v1/deletions/op/{action}", json={"store": "crm"})
    store = (await operator.get("/v1/deletions/op")).json()["stores"][1]
    assert (store["state"], store["code"]) == (state, None)


async def test_pages_show_each_request_once_whatever_its_operation_id(api):
    operator = await api.caller("operator")
    ids = ["a", "a/retry", "a%2Fretry", "/", "?x=1#y", " ü 名 ", "a+b", ".", "..", "<b>", "x" * 512]
    for number, id in enumerate(ids):
        body = {"target": {"tenant": "acme", "user": f"u{number % 2}"}, "operation_id": id}
        if number == 3:
            body["received_at"] = (now() - timedelta(days=31)).isoformat()
        place = (await operator.post("/v1/deletions", json=body)).headers["location"]
        assert (await operator.get(place)).json()["operation_id"] == id
        assert (await operator.post(f"{place}/retry")).json()["operation_id"] == id

    async def found(response):
        return [item["operation_id"] for item in (await response).json()["items"]]

    seen, query = [], {"limit": 2}
    while query.get("cursor", "") is not None:
        page = (await operator.get("/v1/deletions", params=query)).json()
        seen += [item["operation_id"] for item in page["items"]]
        query["cursor"] = page["next_cursor"]
        await delete(operator, f"meanwhile{len(seen)}", {"user": "newcomer"})
    assert seen == ids[::-1]
    assert await found(operator.get("/v1/deletions?overdue=true")) == ["/"]
    assert await found(operator.get("/v1/deletions?state=completed")) == []
    assert await found(operator.post("/v1/search", json=U1)) == ids[1::2][::-1]


async def test_deletion_waits_for_a_lease_and_refuses_later_ones(api, chat, refusal):
    host = await api.caller("host")
    lease = (await host.post("/v1/leases", json={"scope": U1, "seconds": 600})).json()
    place = f"/v1/leases/{lease['lease_id']}"
    await delete(host, "op")
    await api.system.until("op", lambda status: status.stores[0].state == "waiting")
    assert await chat.survivors() == OWNERS
    assert refusal(await host.post("/v1/leases", json={"scope": U1})) == (409, "SCOPE_FENCED")
    assert (await host.post(f"{place}/renew", json={})).status_code == 204

    assert (await host.delete(place)).status_code == 204
    await chat.assert_deleted_once("op")
    assert refusal(await host.post(f"{place}/renew", json={})) == (409, "LEASE_LOST")
    await host.post("/v1/reopen", json={"target": U1})
    old = {"scope": U1, "generation": lease["generation"]}
    for path, body in [("/v1/leases", old), ("/v1/sources", old | {"text": "read before"})]:
        assert refusal(await host.post(path, json=body)) == (409, "STALE_GENERATION")
        assert (await host.post(path, json=body | {"generation": 1})).is_success


async def test_deleted_source_is_refused_from_the_moment_of_acceptance(api, refusal):
    host = await api.caller("host", tenant="acme")

    async def ingest(source_id, user="u1"):
        body = {"scope": {"user": user}, "text": f"text of {source_id}", "source_id": source_id}
        return await host.post("/v1/sources", json=body)

    for source_id in ("mail", "note"):
        assert (await ingest(source_id)).status_code == 202
    await delete(host, "op", {"user": "u1", "source": "mail"})
    assert refusal(await ingest("mail")) == (409, "SOURCE_ID_PURGED")
    await api.system.start_worker()
    assert (await api.system.until("op", "completed")).outcome == "erased"
    assert refusal(await ingest("mail")) == (409, "SOURCE_ID_PURGED")
    assert (await ingest("note")).json()["duplicate"]
    assert (await ingest("mail", user="u10")).status_code == 202


async def test_write_under_a_tenant_that_no_deletion_could_name_is_refused(api, connect, refusal):
    await (await connect(api.system.url)).execute("CREATE TABLE rows (tenant text, owner text)")
    host = await api.caller("host")
    table = f'[stores.app]\nkind = "postgres"\nurl = "{api.system.url}"\n[stores.app.tables.rows]\n'
    for mapping, wrong, right in [
        ('user = "owner"', U1, {"user": "u1"}),
        ('user = "owner"\ntenant = "tenant"', {"user": "u1"}, U1),
    ]:
        await api.system.configure(table + mapping, setup=False)
        for path, rest in [("/v1/leases", {}), ("/v1/sources", {"text": "likes tea"})]:
            response = await host.post(path, json={"scope": wrong, **rest})
            assert refusal(response) == (422, "TARGET_REFUSED")
            assert (await host.post(path, json={"scope": right, **rest})).is_success

    await api.system.configure("not TOML", setup=False)
    assert (await host.post("/v1/leases", json={"scope": U1})).status_code == 201
    assert refusal(await delete(host, "op")) == (503, "CONFIG_INVALID")


async def test_each_body_names_the_same_target_as_python_does(api):
    host, scope = await api.caller("host"), MemoryScope("acme", "u1")
    for number, (body, target) in enumerate([
        (U1, Target.for_user(**U1)),
        ({"user": " 007 "}, Target.for_user(" 007 ")),
        (U1 | {"thread": "t1"}, Target.for_thread("u1", "t1", "acme")),
        (U1 | {"exact": True}, Target.for_scope(scope)),
        (U1 | {"source": "s1"}, Target.for_source(scope, "s1")),
        ({"tenant": "acme", "whole_tenant": True}, Target.for_tenant("acme")),
    ]):  # fmt: skip
        status = (await delete(host, f"op{number}", body)).json()
        assert status["scope_fingerprint"] == api.ledger.keys.fingerprint(target)


async def test_readiness_follows_the_ledger_and_health_does_not(api, postgres, connect, refusal):
    anyone, host = api.calling_with(None), await api.caller("host")
    assert (await anyone.get("/readyz")).json() == {"status": "ok"}
    admin, name = await connect(postgres.url()), api.system.url.rpartition("/")[2]
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    await admin.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1", name
    )

    for response in (await anyone.get("/readyz"), await delete(host, "op")):
        assert refusal(response) == (503, "UNAVAILABLE")
        assert "retry-after" in response.headers
    assert (await anyone.get("/healthz")).json() == {"status": "ok"}

    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert (await anyone.get("/readyz")).status_code == 200
    assert (await delete(host, "op")).status_code == 202


async def test_cancel_on_a_restored_ledger_asks_for_a_replay(api, monkeypatch, refusal):
    async def went_back(self):
        raise LedgerWentBack

    await api.system.configure('journal = "./journal"')
    host = await api.caller("host")
    await delete(host, "op")
    await delete(host, "other", U1 | {"user": "u10"})
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "require_known", went_back)
        refused = await host.post("/v1/deletions/op/cancel")
    assert refusal(refused) == (503, "LEDGER_WENT_BACK")
    assert "delenda replay" in refused.json()["detail"]
    assert (await host.post("/v1/deletions/op/cancel")).json()["state"] == "cancelled"
    assert (await host.get("/v1/deletions/other")).json()["state"] == "accepted"
