"""A short run under faults, and proof that each count can rise."""

import random
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from chaos import chat
from chaos.plan import Order, Plan, Straddle, Wave, make_plan
from chaos.run import run
from chaos.stack import Stack, execute
from delenda import Delenda, Target
from delenda.service.worker.startup import running_worker
from delenda.stores import Purged
from delenda.stores.ledger import LedgerStore
from delenda.stores.postgres import PostgresStore
from delenda.stores.redis import RedisStore

pytestmark = pytest.mark.xdist_group("chaos")

# One of each family. `test_people.py` has more, and `make chaos` has them all.
FAULTS = dict.fromkeys(
    [
        "freeze a worker",
        "kill a worker",
        "crash the ledger",
        "fail the application's database over",
        "crash Temporal",
        "crash Redis",
        "edit a mapping",
    ],
    1,
)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("chaos"), chat) as stack:
        yield stack


@pytest.fixture
def calm(stack, request):
    """Runs one request with no faults, on a worker in this process, which a test can corrupt."""

    async def play(shape="user", *, straddle=None, deadline=60):
        name = request.node.name
        order = Order((chat.make_case(name, shape, random.Random(1)),), straddle=straddle)
        async with running_worker(stack.settings, shutdown_seconds=0):
            return await run(stack, Plan(name, [Wave([order])]), deadline)

    return play


def counted(report):
    return {name: count for name, count in report.counts.items() if count}


def widened(method):
    """A store's step, also taken for the user whose ID begins with the target's."""

    async def step(store, jobs):
        longer = [Target.for_user(f"{job.target.user}x", tenant=job.target.tenant) for job in jobs]
        await method(store, [replace(j, target=t) for j, t in zip(jobs, longer, strict=True)])
        return await method(store, jobs)

    return step


@asynccontextmanager
async def trigger(stack, when, table, body):
    await execute(
        stack.ledger,
        f"""CREATE FUNCTION planted() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN {body}; RETURN NEW; END $$;
            CREATE TRIGGER planted {when} ON {table} FOR EACH ROW EXECUTE FUNCTION planted()""",
    )
    try:
        yield
    finally:
        await execute(stack.ledger, "DROP FUNCTION planted CASCADE")


def test_the_seed_decides_the_plan():
    def outline(seed):
        return repr(make_plan(chat, seed, 1000))

    assert outline(7) == outline(7) != outline(8)
    requests = [request for order in make_plan(chat, 7, 1000).orders for request in order.requests]
    assert len(requests) == len({request.operation_id for request in requests}) == 1000


async def test_every_promise_holds_through_faults(stack):
    async with stack.working(workers=2):
        report = await run(stack, make_plan(chat, 1, 22, faults=FAULTS), deadline=140)
    assert report.passed, str(report)
    assert set(report.injected) == set(FAULTS)


async def test_a_run_with_no_faults_counts_nothing_and_still_fails(calm):
    report = await calm(straddle=Straddle("redis", 0.2))
    assert counted(report) == {}
    assert "no fault landed while a request was open" in report.gaps
    assert not report.passed


async def test_a_store_that_only_claims_to_delete_is_a_false_success(calm, monkeypatch):
    async def purge(store, jobs):
        return [Purged({}) for _ in jobs]

    async def readback(store, jobs):
        return [{} for _ in jobs]

    monkeypatch.setattr(RedisStore, "purge_many", purge)
    monkeypatch.setattr(RedisStore, "readback_many", readback)
    assert counted(await calm()) == {"false successes": 1}


async def test_a_drain_that_does_not_wait_lets_a_late_write_in(calm, monkeypatch):
    async def drain(store, jobs):
        return [None for _ in jobs]

    monkeypatch.setattr(LedgerStore, "drain_many", drain)
    counts = counted(await calm(straddle=Straddle("redis", 60)))
    assert counts.keys() == {"late writes", "false successes"}


async def test_a_purge_and_a_fence_that_take_a_look_alike_harm_a_bystander(calm, monkeypatch):
    monkeypatch.setattr(RedisStore, "purge_many", widened(RedisStore.purge_many))
    monkeypatch.setattr(PostgresStore, "fence_many", widened(PostgresStore.fence_many))
    counts = counted(await calm())
    assert counts.keys() == {"bystander rows lost", "bystander writes refused"}


async def test_a_purge_under_a_hold_breaks_it(calm, stack):
    async with trigger(stack, "BEFORE INSERT", "delenda.holds", "NEW.released_at := now()"):
        assert counted(await calm("hold first")) == {"holds broken": 1}


async def test_an_acceptance_that_never_commits_is_a_lost_request(
    calm, stack, connect, monkeypatch
):
    connection, delete = await connect(stack.ledger.url()), Delenda.delete

    async def forgetful(client, **arguments):
        await connection.execute("BEGIN")
        status = await delete(client, **arguments, connection=connection)
        await connection.execute("ROLLBACK")
        return status

    monkeypatch.setattr(Delenda, "delete", forgetful)
    assert counted(await calm()) == {"requests lost": 1}


async def test_a_request_still_open_at_the_deadline_is_lost(calm, stack):
    with stack.third.down():
        report = await calm(deadline=3)
    assert counted(report) == {"requests lost": 1}


async def test_a_generation_that_moves_by_two_is_a_double_advance(calm, stack):
    async with trigger(stack, "BEFORE INSERT", "delenda.generations", "NEW.deletions := 2"):
        assert counted(await calm()) == {"double advances": 3}  # The receipt, and two threads.


async def test_a_second_receipt_is_a_double_advance(calm, stack):
    copy = """INSERT INTO delenda.receipts (request_id, run, jws)
              SELECT NEW.request_id, 2, NEW.jws WHERE NEW.run = 1"""
    async with trigger(stack, "AFTER INSERT", "delenda.receipts", copy):
        assert counted(await calm()) == {"double advances": 1}
