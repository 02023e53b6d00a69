import copy
import json
import pickle
from dataclasses import asdict, replace

import pytest
from pydantic import TypeAdapter
from temporalio.converter import DataConverter

from delenda import Deletion, Forbidden, InvalidInput, MemoryScope, Target, TargetRefused
from delenda.admin.api_keys import ApiKeys
from delenda.admin.memory import Memory
from delenda.stores.registry import Registry
from support.chat import U1, Chat


def through_temporal(target):
    converter = DataConverter.default.payload_converter
    return converter.from_payloads(converter.to_payloads([target]), [Target])[0]


def through_json(target):
    plain = json.loads(json.dumps(asdict(target)))
    return Target(**plain | {"scope": MemoryScope(**plain["scope"])})


JOURNEYS = [
    through_temporal,
    through_json,
    lambda target: TypeAdapter(Target).validate_json(TypeAdapter(Target).dump_json(target)),
    lambda target: pickle.loads(pickle.dumps(target)),
    copy.copy,
    copy.deepcopy,
    lambda target: replace(target, scope=replace(target.scope)),
]


@pytest.fixture
async def chat(idle_system, connect):
    return await Chat.create(idle_system, await connect(idle_system.url))


async def map_users_only(system, connect):
    await (await connect(system.url)).execute("CREATE TABLE notes (user_id text)")
    await system.configure(
        f'[stores.app]\nkind = "postgres"\nurl = "{system.url}"\n'
        '[stores.app.tables.notes]\nuser = "user_id"\n'
    )


async def test_an_unnamed_tenant_is_still_refused_after_any_serialisation(chat):
    unnamed, named = Target.for_user("u1"), Target.for_user("u1", tenant="default")
    fingerprints = set()
    for journey in JOURNEYS:
        assert {journey(unnamed), journey(named), unnamed} == {named}
        with pytest.raises(TargetRefused, match="must name its tenant"):
            await chat.client.delete(journey(unnamed))
        fingerprints.add((await chat.client.delete(journey(named))).scope_fingerprint)
    assert len(fingerprints) == 1
    await chat.client.delete(replace(unnamed, scope=replace(unnamed.scope, tenant="acme")))


async def test_a_write_that_names_no_tenant_is_the_default_tenants(chat):
    async with chat.client.lease(MemoryScope(user="u1")):
        await (await chat.client.writer(MemoryScope(user="u1"))).remember("tea", source_id="s")
    previews = await chat.client.preview(Target.for_user("u1", tenant="default"))
    assert any(store.name == "ledger" and any(store.counts.values()) for store in previews)


def test_a_scope_that_the_first_release_pickled_opens_whole():
    pickled = b"ccopy_reg\n__newobj__\n(cdelenda.model.target\nMemoryScope\ntR(Vacme\nVu1\nNlb."
    assert asdict(pickle.loads(pickled)) == asdict(MemoryScope("acme", "u1"))


async def test_no_write_is_filed_under_a_tenant_that_no_deletion_can_name(idle_system, connect):
    client = idle_system.client
    await map_users_only(idle_system, connect)
    with pytest.raises(TargetRefused, match="does not record a tenant"):
        await client.writer(MemoryScope("acme", "u1"))
    with pytest.raises(TargetRefused, match="does not record a tenant"):
        async with client.lease(MemoryScope("acme", "u1")):
            pass
    for toml in (idle_system.settings.config_path.read_text(), "broken ="):
        await idle_system.configure(toml, setup=False)
        async with client.lease(MemoryScope(user="u1")):
            await (await client.writer(MemoryScope(user="u1"))).remember("tea", source_id="s")


async def test_stray_memory_is_reported_and_can_be_purged(idle_system, connect):
    client, memory = idle_system.client, Memory(idle_system.client)
    owners = [("default", "u1"), ("acme", "u1"), ("acme", "u10"), ("globex", "u1"), ("held", "u1")]
    writers = {owner: await client.writer(MemoryScope(*owner)) for owner in owners}
    for writer in writers.values():
        await writer.remember("likes tea", source_id="s1")
    await writers["acme", "u1"].ingest("I live in Oslo.", source_id="s2")
    hold = await client.hold(Target.for_tenant("held"))

    async def left():
        return [o for o in owners if not (await writers[o].payload_readback()).is_empty]

    async def reported():
        return [f.message for f in await client.check() if f.code == "STRAY_MEMORY"]

    assert await reported() == []
    with pytest.raises(InvalidInput, match="a deletion can name"):
        await memory.purge_strays(None)

    await map_users_only(idle_system, connect)
    assert "4 record(s) and 1 source(s) in 4 scope(s)" in (await reported())[0]
    with pytest.raises(InvalidInput, match="a deletion can name"):
        await memory.purge_strays(Target.for_user("u1"))
    assert (await memory.purge_strays(None, dry_run=True)).scopes == 4
    assert await left() == owners

    done = await idle_system.cli("purge-stray-memory", "--tenant=acme", "--user=u1", "-y", "--json")
    assert done.json == {"purged": True, "scopes": 1, "records": 1, "sources": 1, "on_hold": 0}
    assert await left() == [owner for owner in owners if owner != ("acme", "u1")]

    assert (await memory.purge_strays(None)).on_hold == 1
    assert await left() == [("default", "u1"), ("held", "u1")]
    await client.release(hold.hold_id)
    await memory.purge_strays(None)
    assert (await left(), await reported()) == ([("default", "u1")], [])


async def test_an_operation_reads_the_configuration_once(chat, monkeypatch):
    readings, current = [], Registry.current
    monkeypatch.setattr(Registry, "current", lambda self: readings.append(1) or current(self))
    bound = chat.client.acting_as("host", tenant="acme")
    for operation in (
        lambda: bound.delete(U1),
        lambda: bound.delete_many([Deletion(target=U1, operation_id=id) for id in "abc"]),
        lambda: bound.hold(U1),
        lambda: bound.preview(U1),
        lambda: bound.writer(U1.scope),
        chat.client.check,
        chat.client.recheck,
        chat.client.replay,
    ):
        readings.clear()
        await operation()
        assert len(readings) == 1, operation


async def test_a_client_bound_to_a_tenant_cannot_administer(idle_system):
    with pytest.raises(Forbidden):
        ApiKeys(idle_system.client.acting_as("host", tenant="acme"))
