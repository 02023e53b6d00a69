"""Memory keys, and the routes that they open."""

import asyncio

import pytest

from delenda import MemoryScope, Target
from delenda.admin.api_keys import ApiKeys
from delenda.model.errors import InvalidInput, ScopeFenced, TargetRefused
from support.served import Served

U1 = MemoryScope("acme", "u1")


async def post(caller, route, **body):
    response = await caller.post(f"/v1/memory/{route}", json=body)
    assert response.is_success, response.text
    return response.json() if response.content else None


@pytest.fixture
async def mine(api):
    return await api.caller("memory", tenant="acme", user="u1")


async def test_key_opens_one_users_memory_and_no_other(api, mine, refusal):
    theirs = await api.system.client.writer(MemoryScope("acme", "u2"))
    record = await theirs.remember("Their locker code is 9000", source_id="doc")
    job = await theirs.ingest("More of theirs")
    token = (await theirs.recall("locker code")).evidence_refs[0]
    before = await api.contents()

    for scope in ({"user": "u2"}, {"tenant": "globex"}, {"tenant": "globex", "user": "u1"}):
        for path in ("/v1/sources", "/v1/memory/remember"):
            response = await mine.post(path, json={"scope": scope, "text": "x"})
            assert refusal(response) == (403, "FORBIDDEN")
    for route, body, expected in [
        ("read", {"token": token}, "INVALID_TOKEN"),
        ("forget", {"record_id": record.record_id}, "NOT_FOUND"),
        ("job", {"job_id": job.job_id}, "NOT_FOUND"),
        ("sources/delete", {"source_id": "doc"}, "NOT_FOUND"),
        ("sources/delete", {}, "INVALID_INPUT"),
        ("sources", {"cursor": "1-x"}, "INVALID_INPUT"),
        ("capture", {"request": [], "began_at": "2030-01-01T00:00:00"}, "INVALID_INPUT"),
    ]:
        assert refusal(await mine.post(f"/v1/memory/{route}", json=body))[1] == expected
    assert (await post(mine, "recall", query="locker code"))["hits"] == []
    assert (await post(mine, "sources"))["items"] == []
    assert (await post(mine, "state"))["scope_state"] == "never_populated"
    assert await api.contents() == before
    host = await api.caller("host", tenant="acme")
    assert refusal(await host.post("/v1/memory/state", json={})) == (422, "INVALID_INPUT")
    assert (await post(host, "state", scope={"user": "u2"}))["records"] == 1


async def test_key_is_dead_while_its_user_is_deleted_and_names_nobody(api, refusal):
    system, keys = api.system, ApiKeys(api.system.client)
    made = await system.cli(
        "api-keys", "create", "zq7-ann's phone", "--role=memory", "--user=zq7-ann"
    )
    mine, other = api.calling_with(made.out.strip()), await api.caller("memory", "b", user="u2")
    await system.start_worker()
    source_id = (await post(mine, "remember", text="Likes tea"))["source_id"]
    deletion = await post(mine, "sources/delete", source_id=source_id, wait_seconds=50)
    assert deletion["state"] == "completed"
    await system.delete(Target.for_thread("zq7-ann", "t1"))
    await system.delete(Target.for_user("zq7-ann"), reopen=True)
    await post(mine, "remember", text="Likes coffee")

    await system.delete(Target.for_user("zq7-ann"))
    assert refusal(await mine.post("/v1/memory/state", json={})) == (401, "UNAUTHENTICATED")
    assert [key.name for key in await keys.in_force()] == ["b"]
    assert "zq7-ann" not in await Served(system, "").dump()
    with pytest.raises(ScopeFenced):
        await keys.create("again", "memory", user="zq7-ann")
    await post(other, "remember", text="Still here")

    await system.client.reopen(Target.for_user("zq7-ann"))
    assert (await post(mine, "state"))["scope_state"] == "tombstone_only"
    await keys.revoke("zq7-ann's phone")
    assert (await mine.post("/v1/memory/state", json={})).status_code == 401
    bound = await api.caller("memory", tenant="acme", user="u1")
    await system.delete(Target.for_tenant("acme"), reopen=True)
    assert (await bound.post("/v1/memory/state", json={})).status_code == 401


async def test_key_that_no_deletion_would_reach_is_not_made(api, connect):
    keys = ApiKeys(api.system.client)
    await keys.create("taken", "memory", user="u1")
    for name, role, user in [
        ("new", "memory", None),
        ("new", "memory", " "),
        ("new", "host", "u1"),
        ("taken", "host", None),
        ("taken", "memory", "u2"),
    ]:
        with pytest.raises(InvalidInput):
            await keys.create(name, role, user=user)
    await (await connect(api.system.url)).execute("CREATE TABLE notes (org text, owner text)")
    await api.system.configure(
        f'[stores.app]\nkind = "postgres"\nurl = "{api.system.url}"\n'
        '[stores.app.tables.notes]\ntenant = "org"\nuser = "owner"\n'
    )
    with pytest.raises(TargetRefused):
        await keys.create("new", "memory", user="u1")


async def test_repeat_of_remember_writes_once_and_never_undoes_a_deletion(api, mine, refusal):
    def remember(text="Likes tea"):
        headers = {"Idempotency-Key": "k1"}
        return mine.post("/v1/memory/remember", json={"text": text}, headers=headers)

    first, *repeats = [r.json() for r in await asyncio.gather(*(remember() for _ in range(4)))]
    assert repeats == [first] * 3
    assert (await post(mine, "state"))["records"] == 1
    assert refusal(await remember("Likes coffee")) == (409, "OPERATION_CONFLICT")
    other = await api.caller("memory", tenant="acme", user="u2")
    await post(other, "remember", text="Likes milk", idempotency_key="k1")

    await post(mine, "forget", record_id=first["record_id"])
    assert refusal(await remember()) == (409, "WRONG_STATE")
    await api.system.start_worker()
    await api.system.delete(Target.for_user("u1", "acme"), reopen=True)
    assert refusal(await remember()) == (409, "WRONG_STATE")
    assert (await post(mine, "state"))["records"] == 0


async def test_sources_are_listed_with_their_jobs_and_deleted_once(api, mine):
    await post(mine, "remember", text="Likes tea", source_id="a", origin="user")
    await post(mine, "remember", text="And cake", source_id="a")
    await post(mine, "remember", text="In a thread", source_id="a", scope={"thread": "t1"})
    await mine.post("/v1/sources", json={"text": "A long report", "source_id": "b"})
    asked = [{"role": "user", "content": "I live in Lyon"}]
    job = (await post(mine, "capture", request=asked, source_id="c"))["job"]
    assert await post(mine, "job", job_id=job["job_id"]) == job

    first = await post(mine, "sources", limit=2)
    last = await post(mine, "sources", limit=2, cursor=first["next_cursor"])
    assert last["next_cursor"] is None
    assert [
        (s["source_id"], s["records"], s["origins"], s["excerpt"], s["job_state"])
        for s in first["items"] + last["items"]
    ] == [
        ("c", 0, [], None, "queued"),
        ("b", 0, [], None, "queued"),
        ("a", 2, ["observed", "user"], "Likes tea", None),
    ]
    state = await post(mine, "state")
    assert (state["records"], state["jobs"], state["fenced"]) == (3, {"queued": 2}, False)

    racing = await asyncio.gather(*(post(mine, "sources/delete", source_id="a") for _ in range(3)))
    (request,) = await api.system.client.list()
    assert {deletion["operation_id"] for deletion in racing} == {request.operation_id}
    doomed = (await post(mine, "sources"))["items"][-1]
    assert (doomed["excerpt"], doomed["deletion"]) == (None, request.operation_id)
    await api.system.start_worker()
    done = await post(mine, "sources/delete", source_id="a", wait_seconds=50)
    assert (done["operation_id"], done["outcome"]) == (request.operation_id, "erased")
    assert [s["source_id"] for s in (await post(mine, "sources"))["items"]] == ["c", "b"]
    (hit,) = (await post(mine, "recall", query="thread"))["hits"]
    assert (hit["thread"], hit["source_id"]) == ("t1", "a")

    # The ID is free in the next generation, and the old request says nothing about its new text.
    await api.system.delete(Target.for_user("u1", "acme"), reopen=True)
    await post(mine, "remember", text="Likes juice", source_id="a")
    again = await post(mine, "sources/delete", source_id="a", wait_seconds=50)
    assert again["operation_id"] != request.operation_id and again["outcome"] == "erased"


async def test_withdrawn_deletion_is_not_reported_as_done(api, mine, refusal):
    await api.system.start_worker()
    await post(mine, "remember", text="Likes tea", source_id="a")
    id = (await post(mine, "sources/delete", source_id="a", wait_seconds=50))["operation_id"]
    reader = await api.caller("read-only")
    before = await reader.get(f"/v1/deletions/{id}/receipt")
    at = (await api.system.client.withdraw(id, reason="a slip")).status.withdrawn_at

    again = await mine.post("/v1/memory/sources/delete", json={"source_id": "a"})
    assert refusal(again) == (409, "WRONG_STATE")
    after = await reader.get(f"/v1/deletions/{id}/receipt")
    assert after.text == before.text and "delenda-withdrawn-at" not in before.headers
    assert after.headers["delenda-withdrawn-at"] == at.isoformat()


async def test_capture_is_refused_if_memory_was_purged_since_it_began(api, mine, refusal):
    await post(mine, "remember", text="Likes tea")
    began_at = (await post(mine, "state"))["at"]
    await (await api.system.client.writer(U1)).purge_payloads("p1")
    body = {"request": [{"role": "user", "content": "I like tea"}], "began_at": began_at}
    assert refusal(await mine.post("/v1/memory/capture", json=body)) == (409, "STALE_GENERATION")
    body["began_at"] = (await post(mine, "state"))["at"]
    assert (await post(mine, "capture", **body))["job"]
