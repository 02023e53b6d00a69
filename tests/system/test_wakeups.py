"""A waiting request sleeps for weeks, so whatever should move it must not be missed."""

import asyncio

from delenda import Deletion
from delenda.activities import reconcile
from delenda.engine.parking import Prober
from delenda.ledger.requests import repository, waits
from support.chat import BYSTANDERS, U1
from support.servers import eventually

MANUAL = '[stores.paper]\nkind = "manual"\n'


async def until_asleep(chat):
    query = "SELECT bool_and(resume_at > now() + interval '1 day') FROM delenda.requests"
    await eventually(lambda: chat.db.fetchval(query))


async def test_rules_that_change_during_the_last_step_still_reach_the_request(chat, monkeypatch):
    lift, tick, ticks, edited = reconcile.lift, Prober._tick, [], asyncio.Event()

    async def counted(prober):
        ticks.append(prober)
        await tick(prober)

    async def edit_and_let_the_prober_see(batch):
        if not edited.is_set():
            edited.set()
            file = chat.toml + MANUAL + MANUAL.replace("paper", "film")
            await chat.system.configure(file, setup=False)
            ticks.clear()
            await eventually(lambda: ticks)
        await lift(batch)

    await chat.system.configure(chat.toml + MANUAL)
    monkeypatch.setattr(Prober, "_tick", counted)
    monkeypatch.setattr(reconcile, "lift", edit_and_let_the_prober_see)
    await chat.client.delete_many([Deletion(target=U1, operation_id="op")])
    await chat.system.until("op", lambda status: "film" in [s.name for s in status.stores])
    assert await chat.survivors() == BYSTANDERS


async def test_a_pass_that_is_lost_as_it_begins_is_made_up_for(chat):
    await chat.system.configure(chat.toml + MANUAL)
    await chat.client.delete(U1, operation_id="op")
    await until_asleep(chat)
    await (await chat.system.workflow("op")).terminate()
    async with chat.client._ledger.database.connection() as connection:
        await waits.rouse(connection, [(await repository.find(connection, "op")).batch_id])
    await until_asleep(chat)
