"""Each kind of target takes what it names, once."""

import asyncio

import pytest

from delenda import (
    MemoryScope,
    NotFound,
    OperationConflict,
    ScopeFenced,
    StaleGeneration,
    Target,
    TargetRefused,
    WouldDeadlock,
)
from support.chat import BYSTANDERS, OWNERS, U1, Chat


async def test_user_is_deleted_everywhere_and_the_receipt_says_how(chat):
    before = await chat.client.writer(MemoryScope("acme", "u1", "t1"))
    await chat.client.delete(U1, operation_id="op")
    await chat.assert_deleted_once("op")
    receipt = await chat.system.receipt("op")
    assert [(s.name, s.fence, s.evidence, s.remaining) for s in receipt.stores] == [
        ("ledger", "enforced", "readback", 0),
        ("app", "enforced", "readback", 0),
    ]
    times = list(receipt.steps.model_dump().values())
    assert times == sorted(times)
    assert "backups" in receipt.not_promised[0]
    with pytest.raises(StaleGeneration):
        await before.remember(content="late", source_id="s2", origin="user")
    after = await chat.client.writer(MemoryScope("acme", "u1", "t1"))
    with pytest.raises(ScopeFenced):
        await after.remember(content="late", source_id="s2", origin="user")


async def test_narrower_and_wider_targets_take_exactly_their_scopes(chat):
    steps = [
        (Target.for_scope(MemoryScope("acme", "u1")), [*OWNERS[:2], *BYSTANDERS], 1),
        (Target.for_thread("u1", "t1", tenant="acme"), [OWNERS[1], *BYSTANDERS], 1),
        (Target.for_tenant("acme"), OWNERS[4:], 1),
        (Target.for_thread("u1", "t1", tenant="acme"), OWNERS[4:], 3),
    ]
    for target, survivors, generation in steps:
        status = await chat.system.delete(target)
        assert (status.state, status.generation) == ("completed", generation)
        assert await chat.survivors() == survivors


async def test_table_in_another_database(system, connect, database_url):
    chat = await Chat.create(system, await connect(database_url), database_url)
    await chat.client.delete(U1, operation_id="op")
    await chat.assert_deleted_once("op")


async def test_mistyped_user_is_not_found(chat):
    status = await chat.system.delete(Target.for_user("u", tenant="acme"))
    assert (status.state, status.outcome) == ("completed", "not_found")
    assert await chat.survivors() == OWNERS


async def test_same_operation_id_gives_the_same_receipt_and_another_command_conflicts(chat):
    await asyncio.gather(*(chat.client.delete(U1, operation_id="op") for _ in range(5)))
    await chat.assert_deleted_once("op")
    receipt = await chat.client.receipt("op")
    again = await chat.client.acting_as("someone else").delete(U1, operation_id="op")
    assert (again.state, await chat.client.receipt("op")) == ("completed", receipt)
    for target, options in [
        (Target.for_user("u10", tenant="acme"), {}),
        (U1, {"reopen": True}),
        (U1, {"reason": "another"}),
        (U1, {"not_before": again.created_at}),
    ]:
        with pytest.raises(OperationConflict):
            await chat.client.delete(target, operation_id="op", **options)
    await chat.assert_deleted_once("op")


async def test_two_requests_for_one_user_at_once(chat):
    both = await asyncio.gather(chat.system.delete(U1), chat.system.delete(U1))
    assert sorted((s.state, s.generation) for s in both) == [("completed", 1), ("completed", 2)]
    assert sum(status.stores[1].deleted for status in both) == 3
    assert await chat.survivors() == BYSTANDERS


async def test_user_request_beside_a_tenant_request(chat):
    tenant = Target.for_tenant("acme")
    both = await asyncio.gather(chat.system.delete(U1), chat.system.delete(tenant))
    assert [status.state for status in both] == ["completed", "completed"]
    assert sum(status.stores[1].deleted for status in both) == 4
    assert await chat.survivors() == OWNERS[4:]
    reopened = await chat.client.reopen(tenant)
    assert reopened.still_fenced_by == [both[0].operation_id]
    assert await chat.is_fenced("acme", "u1")
    async with chat.client.lease(MemoryScope("acme", "u10")) as lease:
        assert lease.generation == 1


async def test_target_that_the_mappings_would_misread_is_refused_at_once(idle_chat):
    with pytest.raises(TargetRefused, match="must name its tenant"):
        await idle_chat.client.delete(Target.for_user("u1"))
    await idle_chat.system.configure(idle_chat.toml.replace('tenant = "tenant_id"', ""))
    for target in (U1, Target.for_tenant("default")):
        with pytest.raises(TargetRefused):
            await idle_chat.client.delete(target)
    assert await idle_chat.client.list() == []


async def test_request_commits_or_rolls_back_with_the_hosts_transaction(chat):
    await chat.db.execute("BEGIN")
    await chat.client.delete(U1, operation_id="undone", connection=chat.db)
    with pytest.raises(WouldDeadlock):
        await chat.client.wait("undone")
    await chat.db.execute("ROLLBACK")
    with pytest.raises(NotFound):
        await chat.client.wait("undone")
    async with chat.db.transaction():
        await chat.write("acme", "u10")
        await chat.client.delete(U1, operation_id="kept", connection=chat.db)
    await chat.assert_deleted_once("kept")
