"""One user with a million rows in three related tables, deleted while another user keeps writing.

    python benchmarks/big_user.py [ROWS]

The baseline is a bare DELETE of the same rows, rolled back. It fails if a row of the user's is
left, or if one of the neighbour's is lost or refused.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import asyncpg
import psutil
from figures import report, row

from delenda import Delenda, Target
from delenda.service.local.stack import LocalStack

QUIET_SECONDS = 3

TABLES = """
CREATE TABLE conversations (id bigint PRIMARY KEY, user_id text);
CREATE TABLE messages (id bigint PRIMARY KEY, conversation_id bigint, body text);
CREATE TABLE chunks (message_id bigint, body text);

INSERT INTO conversations SELECT n, 'big' FROM generate_series(1, {conversations}) AS n;
INSERT INTO messages
SELECT n, 1 + n % {conversations}, md5(n::text) FROM generate_series(1, {messages}) AS n;
INSERT INTO chunks
SELECT 1 + n % {messages}, md5(n::text) FROM generate_series(1, {chunks}) AS n;
INSERT INTO conversations VALUES (0, 'neighbour');

CREATE INDEX ON conversations (user_id);
CREATE INDEX ON messages (conversation_id);
CREATE INDEX ON chunks (message_id);
ALTER TABLE messages ADD FOREIGN KEY (conversation_id) REFERENCES conversations;
ALTER TABLE chunks ADD FOREIGN KEY (message_id) REFERENCES messages;
ANALYZE;
"""
CONFIG = """
[stores.app]
kind = "postgres"
url = "${DELENDA_DATABASE_URL}"
tables.conversations.user = "user_id"
tables.messages.via = { table = "conversations", on = { conversation_id = "id" } }
tables.chunks.via = { table = "messages", on = { message_id = "id" } }
"""
BARE_DELETE = """
BEGIN;
DELETE FROM chunks USING messages m, conversations c
WHERE message_id = m.id AND conversation_id = c.id AND user_id = 'big';
DELETE FROM messages USING conversations c WHERE conversation_id = c.id AND user_id = 'big';
DELETE FROM conversations WHERE user_id = 'big';
ROLLBACK;
"""
WRITE = """
WITH message AS (INSERT INTO messages VALUES ($1, 0, 'hello') RETURNING id)
INSERT INTO chunks SELECT id, 'hello' FROM message
"""


async def write(url, latencies, stop):
    connection = await asyncpg.connect(url)
    while not stop.is_set():
        started = time.perf_counter()
        await connection.execute(WRITE, -1 - len(latencies))
        latencies.append(time.perf_counter() - started)
        await asyncio.sleep(0.005)
    await connection.close()


async def watch(process, sizes, stop):
    while not stop.is_set():
        sizes.append(process.memory_info().rss / 2**20)
        await asyncio.sleep(0.02)


async def delenda(*arguments):
    command = (sys.executable, "-m", "delenda", *arguments)
    quiet = asyncio.subprocess.DEVNULL
    return await asyncio.create_subprocess_exec(*command, stdout=quiet, stderr=quiet)


async def delete(url, rows):
    admin = await asyncpg.connect(url)
    conversations, messages = max(rows // 1000, 1), rows // 4
    chunks = rows - conversations - messages
    await admin.execute(
        TABLES.format(conversations=conversations, messages=messages, chunks=chunks)
    )
    started = time.perf_counter()
    await admin.execute(BARE_DELETE)
    bare = time.perf_counter() - started
    await admin.execute("VACUUM ANALYZE")
    if await (await delenda("setup")).wait():
        sys.exit("setup failed")

    worker = await delenda("worker")
    latencies, sizes, stop = [], [], asyncio.Event()
    try:
        async with Delenda.connect() as client, asyncio.TaskGroup() as tasks:
            await client.delete(Target.for_user("nobody"), operation_id="warm-up")
            await client.wait("warm-up", timeout=120)
            tasks.create_task(write(url, latencies, stop))
            tasks.create_task(watch(psutil.Process(worker.pid), sizes, stop))
            await asyncio.sleep(QUIET_SECONDS)
            quiet, started = len(latencies), time.perf_counter()
            await client.delete(Target.for_user("big"), operation_id="big")
            status = await client.wait("big", timeout=3600)
            seconds = time.perf_counter() - started
            stop.set()
    finally:
        worker.terminate()
        await worker.wait()

    left = await admin.fetchval(
        "SELECT (SELECT count(*) FROM conversations) + (SELECT count(*) FROM messages)"
        " + (SELECT count(*) FROM chunks)"
    )
    await admin.close()
    deleted = sum(store.deleted for store in status.stores)
    assert (status.state, deleted, left) == ("completed", rows, 1 + 2 * len(latencies))
    medians = [statistics.median(part) * 1000 for part in (latencies[:quiet], latencies[quiet:])]
    return bare, seconds, medians, max(sizes)


async def in_new_stack(rows):
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder) / "stack") as stack:
        config = Path(folder) / "delenda.toml"
        config.write_text(CONFIG)
        with mock.patch.dict(os.environ, stack.environment(), DELENDA_CONFIG=str(config)):
            return await delete(stack.database_url, rows)


async def measure(rows=1_000_000):
    *_, usual = await in_new_stack(rows // 10)
    bare, seconds, medians, peak = await in_new_stack(rows)
    return [
        row(
            f"A user with {rows:,} rows in three tables, against a bare DELETE", bare, seconds, "s"
        ),
        row("Another user's median write time meanwhile", *medians, "ms"),
        row("Worker memory at ten times the rows", usual, peak, "MiB"),
    ]


if __name__ == "__main__":
    report(asyncio.run(measure(*map(int, sys.argv[1:]))))
