"""Ingest and retention on real Temporal, beside real deletions."""

import asyncio
import sys
from datetime import timedelta
from uuid import uuid4

import pytest
from temporalio.client import Client
from temporalio.worker import Replayer
from typer.testing import CliRunner

from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.config_file import ConfigFile
from delenda.model.errors import SourceIdPurged
from delenda.model.ingest import ingest_workflow_id
from delenda.model.target import MemoryScope, Target
from delenda.service.cli import jobs
from delenda.service.worker import memory
from delenda.service.worker.schedules import keep_schedules
from support.servers import eventually

ANN, BOB = MemoryScope("acme", "ann"), MemoryScope("acme", "bob")

# Files beside it tell the test how far it is, and tell it when to go on.
HOST = """
import pathlib, time

HERE = pathlib.Path(__file__).parent

def extract(text, origin):
    if "slow" in text:
        (HERE / "started").touch()
        deadline = time.monotonic() + 90
        while not (HERE / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    if "bad" in text and not (HERE / "fixed").exists():
        raise KeyError(text)
    yield text

async def embed(texts):
    return [[1, 0] for _ in texts]
"""


@pytest.fixture
async def hosted(idle_system, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    module = f"host_{uuid4().hex}"
    (idle_system.folder / f"{module}.py").write_text(HOST)
    await idle_system.configure(f"""
        [ingest]
        extract = "{module}:extract"
        embed = "{module}:embed"
        max_attempts = 2
        backoff_seconds = 0.05
    """)
    yield idle_system
    (idle_system.folder / "go").touch()


@pytest.fixture
async def client(temporal):
    return await Client.connect(temporal.address)


async def reaches(writer, job, state):
    async def there():
        return (await writer.job(job.job_id)).state == state

    await eventually(there)


async def history(client, job):
    handle = client.get_workflow_handle(ingest_workflow_id(job.job_id))
    await handle.result()
    return await handle.fetch_history()


async def test_job_without_a_workflow_is_swept_and_its_source_can_be_deleted(system, ledger):
    writer = await MemoryWriter.open(ledger, ANN)
    for source_id in ("doc", "other"):
        job = await writer.ingest(f"The {source_id} is about tea.", source_id=source_id)
    await reaches(writer, job, "done")

    async def both():
        return (await writer.recall("tea")).evidence_count == 2

    await eventually(both)
    status = await system.delete(Target.for_source(ANN, "doc"))
    assert (status.state, status.outcome) == ("completed", "erased")
    recalled = await writer.recall("tea")
    assert (recalled.answer, recalled.evidence_count) == ("The other is about tea.", 1)
    with pytest.raises(SourceIdPurged):
        await writer.ingest("again", source_id="doc")


async def test_dead_letter_can_be_retried_and_its_text_reaches_no_history_or_log(
    hosted, client, caplog
):
    await hosted.start_worker()
    writer = await hosted.client.writer(ANN)
    job = await writer.ingest("zzsecret is bad", source_id="zzsource")
    await reaches(writer, job, "dead")
    failed = await history(client, job)
    assert b"zzs" not in b"".join(event.SerializeToString() for event in failed.events)
    assert "an ingest attempt failed" in caplog.text
    assert "zzs" not in str([vars(record) for record in caplog.records])
    await Replayer(workflows=memory.WORKFLOWS).replay_workflow(failed)

    async def cli(*arguments):
        return await asyncio.to_thread(
            CliRunner().invoke, jobs.app, arguments, env=hosted.environment()
        )

    listed = (await cli("list", "--json")).stdout
    assert all(part in listed for part in (job.job_id, '"KeyError"', '"attempts": 2'))
    assert "KeyError" in (await cli("list")).stdout
    assert [(await cli("retry", *more)).exit_code for more in ([], ["nonsense"])] == [2, 1]
    (hosted.folder / "fixed").touch()
    assert "Queued 1 " in (await cli("retry", "--all")).stdout
    await reaches(writer, job, "done")
    assert (await writer.recall("", [1, 0])).answer == "zzsecret is bad"


async def test_running_job_that_wakes_after_reopen_leaves_nothing(hosted, client, in_dump):
    await hosted.start_worker()
    job = await (await hosted.client.writer(ANN)).ingest("zzsecret is slow")
    await eventually((hosted.folder / "started").exists)
    status = await hosted.delete(Target.for_user("ann", tenant="acme"), reopen=True)
    assert (status.state, status.outcome) == ("completed", "erased")
    writer = await hosted.client.writer(ANN)
    await reaches(writer, await writer.ingest("a new start"), "done")

    (hosted.folder / "go").touch()
    await history(client, job)

    assert [record.content for record in (await writer.read_scope()).records] == ["a new start"]
    assert await in_dump("zzsecret") == []


async def test_killed_workers_job_is_finished_unless_it_was_deleted(hosted, client, in_dump):
    bob = await hosted.client.writer(BOB)
    doomed = await (await hosted.client.writer(ANN)).ingest("zzsecret is slow")
    kept = await bob.ingest("bystander is slow")
    worker = await hosted.spawn_worker()

    async def both_running():
        ann = await hosted.client.writer(ANN)
        return (await ann.job(doomed.job_id)).attempts and (await bob.job(kept.job_id)).attempts

    await eventually(both_running)
    worker.kill()
    await worker.wait()
    await hosted.start_worker()
    assert (await hosted.delete(Target.for_user("ann", tenant="acme"))).state == "completed"
    (hosted.folder / "go").touch()
    await history(client, doomed)
    await reaches(bob, kept, "done")
    assert (await bob.payload_readback()).payload_record_count == 1
    assert await in_dump("zzsecret") == []


async def test_retention_runs_on_a_schedule_that_follows_the_configuration(
    idle_system, ledger, client
):
    await keep_schedules(client, ledger.task_queue, ConfigFile())
    ann, bob = await idle_system.client.writer(ANN), await idle_system.client.writer(BOB)
    for writer, window in [(ann, timedelta(milliseconds=1)), (bob, timedelta(days=1))]:
        await writer.remember("tea", source_id="s", origin="user")
        await writer.set_retention(window)
    await idle_system.configure("[ingest]\nretention_every_seconds = 1", setup=False)
    await idle_system.start_worker()
    try:
        (tombstone,) = await eventually(ann.tombstones)
    finally:
        await client.get_schedule_handle(f"{ledger.task_queue}-retention").delete()
    assert tombstone.reason_code == "retention"
    assert (await bob.payload_readback()).payload_record_count == 1
