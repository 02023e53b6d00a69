"""Leases: refused when fenced, renewed while held, awaited by the drain."""

import asyncio
import sys

import pytest

from delenda import LeaseLost, MemoryScope, ScopeFenced, StaleGeneration, WouldDeadlock
from delenda.ledger import leases
from support.chat import OWNERS, U1
from support.servers import eventually

SCOPE = MemoryScope("acme", "u1", "t1")
NEIGHBOUR = MemoryScope("acme", "u10")
HOLDER = """
import asyncio
from delenda import Delenda, MemoryScope

async def hold():
    async with Delenda.connect() as client, client.lease(MemoryScope("acme", "u1"), seconds=3):
        print("held", flush=True)
        await asyncio.Event().wait()

asyncio.run(hold())
"""


def waits_for_a_lease(status):
    return "lease" in (status.stores[0].hint or "")


async def test_drain_waits_for_a_lease_that_keeps_renewing(chat):
    async with chat.client.lease(NEIGHBOUR):
        async with chat.client.lease(SCOPE, seconds=3) as lease:
            first_expiry = await chat.db.fetchval("SELECT min(expires_at) FROM delenda.leases")
            await chat.client.delete(U1, operation_id="op")
            with pytest.raises(WouldDeadlock):
                await chat.client.wait("op")
            await chat.system.until("op", waits_for_a_lease)
            with pytest.raises(ScopeFenced):
                await chat.client.lease(SCOPE).__aenter__()
            await eventually(lambda: chat.db.fetchval("SELECT now() > $1", first_expiry))
            assert await chat.survivors() == OWNERS
        await chat.assert_deleted_once("op")
    await chat.client.reopen(U1)
    with pytest.raises(StaleGeneration):
        await chat.client.lease(SCOPE, generation=lease.generation).__aenter__()


async def test_lease_of_a_dead_holder_expires(chat):
    holder = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", HOLDER),
        env=chat.system.environment(),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert await holder.stdout.readline() == b"held\n"
        await chat.client.delete(U1, operation_id="op")
        await chat.system.until("op", waits_for_a_lease)
    finally:
        holder.kill()
        await holder.wait()
    await chat.assert_deleted_once("op")


async def test_holder_that_has_lost_its_lease_is_interrupted(idle_chat):
    with pytest.raises(LeaseLost):
        async with idle_chat.client.lease(SCOPE, seconds=1):
            await idle_chat.db.execute("UPDATE delenda.leases SET expires_at = now()")
            await asyncio.Event().wait()


async def test_holder_is_told_of_a_loss_that_no_renewal_had_noticed(idle_chat):
    with pytest.raises(LeaseLost):
        async with idle_chat.client.lease(SCOPE):
            await idle_chat.db.execute("UPDATE delenda.leases SET expires_at = now()")
            await leases.drop_expired(idle_chat.client._ledger)


async def test_lease_that_ran_out_on_its_way_is_never_entered(idle_chat, monkeypatch):
    take, writes = leases.take, []

    async def take_with_a_late_reply(*arguments):
        taken = await take(*arguments)
        expired = "SELECT expires_at < now() FROM delenda.leases"
        await eventually(lambda: idle_chat.db.fetchval(expired))
        return taken

    monkeypatch.setattr(leases, "take", take_with_a_late_reply)
    with pytest.raises(LeaseLost):
        async with idle_chat.client.lease(SCOPE, seconds=1):
            writes.append("sent before the first await")
    assert writes == []


async def test_lease_outlasts_a_block_that_abandoned_its_write(idle_chat):
    """A cancelled await stops neither a thread nor a call that has been sent."""
    for ending, kept in ((ValueError, 0), (TimeoutError, 1), (asyncio.CancelledError, 1)):
        # The holder's own timeout is not mistaken for a lost lease, either.
        with pytest.raises(ending):
            async with idle_chat.client.lease(SCOPE):
                raise ending
        assert len(await idle_chat.db.fetch("DELETE FROM delenda.leases RETURNING id")) == kept
