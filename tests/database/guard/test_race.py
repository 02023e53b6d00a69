"""Random writers against fence, drain and purge; and the same race without the drain."""

import asyncio
import random

import asyncpg
import pytest

from delenda.model.target import Target

LEVELS = ["read_committed", "repeatable_read", "serializable"]
USERS = 30


async def leaked(guarded, connect, *, drain, levels=LEVELS, users=USERS):
    """How many deleted users have rows again once all writers have stopped."""
    current, done = 0, False

    async def keep_writing(seed):
        rng, connection = random.Random(seed), await connect(guarded.url)
        while not done:
            user = rng.choice([f"u{current}", f"u{current + 1}", "bystander"])
            try:
                async with connection.transaction(isolation=rng.choice(levels)):
                    await connection.execute("SELECT pg_sleep($1)", rng.random() * 0.01)
                    await connection.execute("INSERT INTO notes VALUES ('acme', $1)", user)
                    await connection.execute("SELECT pg_sleep($1)", rng.random() * 0.05)
            except asyncpg.PostgresError as error:
                assert (error.sqlstate, user != "bystander") == ("DL001", True)

    writers = [asyncio.create_task(keep_writing(seed)) for seed in range(8)]
    has_rows = "SELECT EXISTS (SELECT FROM notes WHERE usr = $1)"
    for current in range(users):
        user = f"u{current}"
        while not await guarded.admin.fetchval(has_rows, user):
            await asyncio.sleep(0.005)
        claims = await guarded.fence(Target.for_user(user, tenant="acme"))
        while drain and await guarded.drain(claims):
            pass
        await guarded.admin.execute("DELETE FROM notes WHERE usr = $1", user)
    done = True
    await asyncio.gather(*writers)
    assert await guarded.admin.fetchval(has_rows, "bystander")
    return await guarded.admin.fetchval(
        "SELECT count(DISTINCT usr) FROM notes WHERE usr = ANY ($1)",
        [f"u{number}" for number in range(users)],
    )


async def test_no_write_lands_after_the_drain(either, connect):
    assert await leaked(either, connect, drain=True) == 0


@pytest.mark.parametrize("drain", [True, False])
@pytest.mark.parametrize("level", LEVELS)
async def test_at_each_level_the_race_leaks_only_without_the_drain(plain, connect, level, drain):
    leaks = await leaked(plain, connect, drain=drain, levels=[level], users=12)
    assert (leaks == 0) == drain
