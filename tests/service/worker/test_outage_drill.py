from delenda import Deletion, Target
from delenda.service.local.postgres import PostgresServer
from delenda.service.telemetry.metrics import exposition
from support.chat import OWNERS, Chat
from support.servers import SETTINGS, eventually

USERS = [f"leaver{n}" for n in range(200)]
SINGLY = 40
RETRY = "[retry]\nblocked_after_seconds = 0\nmax_backoff_seconds = 3600\n"

# The backoff grows with the outage's age. After a day it is an hour, which no test outlasts.
AGE_THE_OUTAGE = """
UPDATE delenda.requests SET revision = revision + 1,
    stores = jsonb_set(stores, '{app,trouble,since}', to_jsonb(now() - interval '1 day'))
WHERE (stores #>> '{app,trouble,since}')::timestamptz > now() - interval '1 hour'
"""
ASLEEP = """
SELECT count(*) FROM delenda.requests WHERE state = 'blocked' AND sweep_at > now() + '50 minutes'
"""
COMPLETED = "SELECT count(*) FROM delenda.requests WHERE state = 'completed'"


async def test_one_retry_completes_all_that_piled_up_behind_a_dead_store(
    system, ledger, connect, tmp_path
):
    client, db = system.client, await connect(system.url)

    async def all_asleep():
        await db.execute(AGE_THE_OUTAGE)
        return await db.fetchval(ASLEEP) == len(USERS)

    async def all_completed():
        return await db.fetchval(COMPLETED) == len(USERS)

    with PostgresServer(tmp_path / "store", settings=SETTINGS) as store:
        chat = await Chat.create(system, await connect(store.url()), store.url(), RETRY)
        for user in USERS:
            await chat.write("acme", user)
        store.kill()

        targets = [Target.for_user(user, tenant="acme") for user in USERS]
        for target in targets[:SINGLY]:
            await client.delete(target)
        await client.delete_many(
            [Deletion(target=t, operation_id=f"op{n}") for n, t in enumerate(targets[SINGLY:])]
        )
        await eventually(all_asleep)
        blocked = b'delenda_requests_blocked{code="STORE_UNAVAILABLE",store="app"} 200'
        assert blocked in await exposition(ledger)

        store.start()
        chat.db = await connect(store.url())
        assert await db.fetchval(ASLEEP) == len(USERS)
        retried = await system.cli("retry", "--all", "--json")
        assert (retried.code, len(retried.json)) == (0, len(USERS))
        await eventually(all_completed)

        assert {status.outcome for status in await client.list(limit=1000)} == {"erased"}
        assert await chat.survivors() == OWNERS
        assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(OWNERS)
