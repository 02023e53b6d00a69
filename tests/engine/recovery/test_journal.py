"""The journal is durable first, holds no ID, and reports damage."""

import asyncio

import pytest

from delenda import DelendaError, Target
from delenda.engine.setup import begin_new_journal
from delenda.ledger.journal.storage import Folder, segment_name
from delenda.model import failpoints
from support.chat import BYSTANDERS, OWNERS, U1
from support.servers import eventually


async def codes(chat):
    return {finding.code for finding in await chat.client.check() if finding.store is None}


async def test_nothing_is_purged_or_lifted_until_the_journal_has_it(chat):
    journal = chat.system.folder / "journal"
    journal.write_text("a file, where the folder should be")
    assert (await chat.system.delete(U1, operation_id="op")).blocked.code == "JOURNAL_UNAVAILABLE"
    assert await chat.survivors() == OWNERS
    journal.unlink()
    await chat.client.retry("op")
    await chat.assert_deleted_once("op")

    async with chat.client._ledger.database.connection() as ledger:
        await eventually(lambda: ledger.fetchval("SELECT bool_and(journaled) FROM delenda.events"))
    journal.rename(journal.with_name("unmounted"))
    assert (await chat.client.reopen(U1)).lifting == ["op"]
    assert await chat.is_fenced("acme", "u1")
    journal.with_name("unmounted").rename(journal)
    await chat.client.retry("op")
    await chat.client.wait("op", timeout=60)
    assert not await chat.is_fenced("acme", "u1")
    assert not any(b"acme" in path.read_bytes() for path in journal.iterdir())


def test_a_folder_that_vanishes_before_a_later_segment_is_not_made_again(tmp_path):
    folder = Folder(tmp_path / "journal")
    folder.write(segment_name(1), b"first")
    (tmp_path / "journal").rename(tmp_path / "unmounted")
    with pytest.raises(FileNotFoundError):
        folder.write(segment_name(2), b"second")
    assert not (tmp_path / "journal").exists()


async def test_flush_that_dies_before_its_commit_is_not_taken_for_a_restore(chat, monkeypatch):
    deaths = []

    def die(point):
        if point == "journal:before_commit" and len(deaths) < 2:
            deaths.append(point)
            raise ConnectionResetError

    monkeypatch.setattr(failpoints, "listeners", [die])
    await chat.client.delete(U1, operation_id="op")
    await chat.assert_deleted_once("op")
    await eventually(lambda: len(deaths) == 2)
    assert (await codes(chat), (await chat.client.replay()).restored) == (set(), 0)


async def test_torn_altered_missing_or_swapped_segment_is_reported_never_skipped(chat):
    for user in ("x", "y", "z"):
        await chat.system.delete(Target.for_user(user, tenant="acme"))
    await chat.system.stop_worker()
    first, second, *_ = sorted((chat.system.folder / "journal").iterdir())
    whole = second.read_bytes()
    flipped = whole[:40] + bytes([whole[40] ^ 1]) + whole[41:]
    for damaged in (whole[:-1], flipped, b"", first.read_bytes(), None):
        second.unlink() if damaged is None else second.write_bytes(damaged)
        with pytest.raises(DelendaError, match=second.name):
            await chat.client.replay()
        assert await codes(chat) == {"JOURNAL_DAMAGED"}

    with pytest.raises(DelendaError, match="not empty"):
        await begin_new_journal(chat.system.settings)
    await chat.system.configure(chat.toml.replace("./journal", "./fresh"))
    await begin_new_journal(chat.system.settings)
    assert await codes(chat) == set()
    assert await chat.survivors() == OWNERS


async def test_check_warns_when_there_is_no_journal(idle_system):
    assert [(f.level, f.code) for f in await idle_system.client.check()] == [
        ("warning", "NO_JOURNAL")
    ]


@pytest.mark.xdist_group("s3")
async def test_journal_in_a_bucket(chat, s3_server, connect):
    bucket = s3_server.new_bucket()
    access = ", ".join(f'{key} = "{value}"' for key, value in s3_server.settings.items())
    place = f'{{ url = "s3://{bucket}/delenda", {access} }}'
    await chat.system.configure(chat.toml.replace('"./journal"', place))
    assert (await chat.system.delete(U1, reopen=True)).state == "completed"
    assert await codes(chat) == set()
    await chat.system.stop_worker()
    s3_server.client().put_object(Bucket=bucket, Key="delenda/000000000001.journal", Body=b"x")
    assert await codes(chat) == {"JOURNAL_DAMAGED"}
    assert await chat.survivors() == BYSTANDERS


async def test_replay_locks_requests_in_the_order_that_operators_do(chat, back_up, connect):
    await chat.system.stop_worker()
    for name in "ab":
        await chat.client.delete(Target.for_user(name, tenant="acme"), operation_id=name)
    restore = await back_up(chat.system.url)
    operator, watcher = await connect(chat.system.url), await connect(chat.system.url)
    first, last = await operator.fetch("SELECT operation_id FROM delenda.requests ORDER BY id")
    for (name,) in (last, first):  # so the journal has them against the order of their IDs
        await chat.client.cancel(name)
    runtime = chat.client._runtime
    await runtime.journal(runtime.registry.current()).flush()
    await restore()
    await chat.client._ledger.database.close()

    lock = "SELECT FROM delenda.requests WHERE operation_id = $1 FOR NO KEY UPDATE"
    waits = """
        SELECT true FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event = 'transactionid'
    """
    async with operator.transaction():
        await operator.execute(lock, *first)
        replay = asyncio.create_task(chat.client.replay())
        await eventually(lambda: watcher.fetchval(waits))
        await operator.execute(f"{lock} NOWAIT", *last)
    await replay
    assert len(await chat.client.list("cancelled")) == 2
    assert await chat.survivors() == OWNERS
