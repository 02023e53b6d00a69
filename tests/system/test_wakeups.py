"""A waiting request sleeps for weeks, so whatever should move it must not be missed."""

import asyncio

from delenda import Deletion, Target
from delenda.activities import reconcile
from delenda.engine.parking import Prober
from delenda.ledger.requests import completion, repository, waits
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


async def test_a_request_that_is_changed_as_it_completes_is_read_back_again(chat, monkeypatch):
    complete = completion.complete

    async def retry_first(*arguments):
        monkeypatch.undo()
        await chat.client.retry("op")
        await complete(*arguments)

    monkeypatch.setattr(completion, "complete", retry_first)
    # A neighbour with a fence to lift has the batch loaded again, without the unsaved readbacks.
    neighbour = Deletion(target=Target.for_user("u2", tenant="acme"), operation_id="n", reopen=True)
    await chat.client.delete_many([Deletion(target=U1, operation_id="op"), neighbour])
    await chat.assert_deleted_once("op")
    assert await chat.survivors() == BYSTANDERS
