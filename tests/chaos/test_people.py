"""Every kind of rule under racing writers and faults, and proof that a broken rule is noticed."""

import random

import pytest

from chaos import people
from chaos.plan import Order, Plan, Wave, make_plan
from chaos.run import run
from chaos.stack import Stack
from delenda.service.worker.startup import running_worker
from delenda.stores.postgres.steps import JobBatch

pytestmark = pytest.mark.xdist_group("chaos")

FAULTS = dict.fromkeys(["kill a worker", "cut connections", "restore and replay"], 1)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("people"), people) as stack:
        yield stack


async def test_every_rule_holds_through_a_kill_a_cut_and_a_restore(stack):
    async with stack.working(workers=1):
        report = await run(stack, make_plan(people, 1, 12, faults=FAULTS), deadline=140)
    assert report.passed, str(report)
    assert set(report.injected) == set(FAULTS)


async def test_the_checker_sees_what_each_rule_leaves(stack, monkeypatch):
    async def delete(batch, connection):
        return [{} for _ in batch.jobs]

    async def readback(batch):
        return [{} for _ in batch.jobs]

    monkeypatch.setattr(JobBatch, "_delete", delete)
    monkeypatch.setattr(JobBatch, "readback", readback)
    tables = ["users", "directory", "invitations", "orders", "events", "logs"]
    allowed = "".join(f'allow.{table} = "The test leaves it."\n' for table in tables)
    stack.reconfigure('kind = "postgres"\n', f'kind = "postgres"\n{allowed}')
    order = Order((people.make_case(1, "user", random.Random(1)),))
    async with running_worker(stack.settings, shutdown_seconds=0):
        report = await run(stack, Plan(2, [Wave([order])]), deadline=60)

    (finding,) = report.verdict.findings["false successes"]
    left = {item.partition(" in ")[2] for item in finding.split(", ")}
    assert left >= {
        *("users", "addresses", "directory", "following", "followed", "invitations", "alerts"),
        *("managers", "watchers", "versions", "edits", "replies", "order names", "order phones"),
        *("events", "logs", "objects", "large objects"),
    }
