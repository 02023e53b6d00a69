"""What the demo does. Every figure is measured, and every claim is a check that can fail."""

from __future__ import annotations

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import asyncpg

from delenda import Delenda, Target, verify_receipt
from delenda.database.pool import Connection
from delenda.engine.setup import set_up
from delenda.model.environment import Environment
from delenda.model.errors import LocalStackError
from delenda.service.demo.application import CONFIG, LEAVING, STAYING, TABLES, TENANT, Application
from delenda.service.local.stack import LocalStack

OPERATION = "demo-request"

_PATIENCE_SECONDS = 90
_PURGE_IS_STUCK = """
SELECT EXISTS (SELECT FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid)))
"""


@dataclass
class Report:
    say: Callable[[str], None]
    checks: list[dict[str, object]] = field(default_factory=list)

    def check(self, holds: bool, claim: str) -> None:
        self.checks.append({"ok": holds, "claim": claim})
        self.say(f"   {'ok' if holds else 'FAILED'}  {claim}")

    @property
    def ok(self) -> bool:
        return all(check["ok"] for check in self.checks)


async def tell(stack: LocalStack, folder: Path, report: Report) -> None:
    async with AsyncExitStack() as exits:
        url = await _new_database(stack)
        database = await exits.enter_async_context(_connected(url))
        await database.execute(TABLES)
        config = folder / "delenda.toml"
        config.write_text(CONFIG.format(url=url))
        await set_up(Environment(stack.database_url, stack.keys_dir, config))
        client = await exits.enter_async_context(
            Delenda.connect(
                database_url=stack.database_url,
                keys_dir=stack.keys_dir,
                config=config,
                temporal_address=stack.temporal.address,
            )
        )
        first_worker = await exits.enter_async_context(_worker(stack, folder))
        app = Application(url, client)
        for user in (LEAVING, *STAYING):
            for _ in range(50):
                await app.converse(database, user, 20)
        writers = asyncio.gather(*map(app.keep_writing, (LEAVING, LEAVING, *STAYING)))
        exits.callback(writers.cancel)
        report.say(
            f"\n1. A chat application has {app.rows_written.total():,} rows, and is writing."
        )

        await _plain_delete(app, database, report)

        report.say(f"\n3. Delenda deletes {LEAVING}, and its worker is killed in mid-purge.")
        began = time.monotonic()
        await _kill_in_mid_purge(app, database, first_worker, report)
        await exits.enter_async_context(_worker(stack, folder))
        status = await client.wait(OPERATION, _PATIENCE_SECONDS)
        deleted = ", ".join(f"{store.deleted:,} from {store.name}" for store in status.stores)
        report.check(
            (status.state, status.outcome) == ("completed", "erased"),
            f"A new worker took over: {status.state} in {time.monotonic() - began:.1f} s, "
            f"deleting {deleted}.",
        )

        report.say("\n4. The writers are still running.")
        refused = app.refused[LEAVING]

        async def tried_again() -> bool:
            return app.refused[LEAVING] >= refused + 20 or await app.rows(database, LEAVING) > 0

        await _until(tried_again, "the writers to try again")
        app.stopping = True
        await writers
        await _check_the_result(app, database, report)


async def _plain_delete(app: Application, database: Connection, report: Report) -> None:
    report.say(f"\n2. A plain DELETE removes {LEAVING}.")
    reply = await database.execute("DELETE FROM conversations WHERE user_id = $1", LEAVING)

    async def is_back() -> bool:
        return await app.rows(database, LEAVING) >= 90

    began = time.monotonic()
    await _until(is_back, "the writers")
    rows = await app.rows(database, LEAVING)
    report.check(
        rows > 0,
        f"PostgreSQL said {reply!r}, yet {time.monotonic() - began:.1f} s later the user has "
        f"{rows} rows again, and {await app.memories(LEAVING)} memories were never touched.",
    )


async def _kill_in_mid_purge(
    app: Application, database: Connection, worker: asyncio.subprocess.Process, report: Report
) -> None:
    # A locked row stops the purge halfway, so that the kill cannot miss.
    async with _connected(app.url) as obstacle, obstacle.transaction():
        await obstacle.execute(
            "SELECT FROM conversations WHERE user_id = $1 LIMIT 1 FOR KEY SHARE", LEAVING
        )
        await app.client.delete(Target.for_user(LEAVING, tenant=TENANT), operation_id=OPERATION)
        blocker = obstacle.get_server_pid()
        await _until(lambda: database.fetchval(_PURGE_IS_STUCK, blocker), "the purge to begin")
        worker.kill()
        await worker.wait()
        state = (await app.client.status(OPERATION)).state
        rows = await app.rows(database, LEAVING)
    report.check(
        state == "purging" and rows > 0,
        f"SIGKILL ended the worker while {state}; {rows:,} rows remain, and nothing is signed.",
    )


async def _check_the_result(app: Application, database: Connection, report: Report) -> None:
    left = await app.rows(database, LEAVING), await app.memories(LEAVING)
    report.check(
        left == (0, 0) and app.refused[LEAVING] > 0,
        f"{LEAVING} has {left[0]} rows and {left[1]} memories; "
        f"{app.refused[LEAVING]:,} late writes were refused.",
    )
    found = sum([await app.rows(database, user) + await app.memories(user) for user in STAYING])
    written = sum(app.rows_written[user] + app.memories_written[user] for user in STAYING)
    refused = sum(app.refused[user] for user in STAYING)
    report.check(
        found == written and refused == 0,
        f"The other users have {found:,} of the {written:,} rows and memories that they wrote; "
        f"{refused} of their writes were refused.",
    )
    signed = await app.client.receipts(OPERATION)
    receipt = verify_receipt(signed[0], app.client.jwks())
    evidence = ", ".join(f"{store.name} by {store.evidence}" for store in receipt.stores)
    report.check(
        len(signed) == 1 and receipt.generation == 1,
        f"{len(signed)} receipt, for generation {receipt.generation}; its signature verifies. "
        f"Evidence: {evidence}.",
    )


async def _until(holds: Callable[[], Awaitable[bool]], what: str) -> None:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not await holds():
                await asyncio.sleep(0.01)
    except TimeoutError:
        raise LocalStackError(f"the demo gave up waiting for {what}") from None


async def _new_database(stack: LocalStack) -> str:
    async with _connected(stack.database_url) as connection:
        await connection.execute("CREATE DATABASE chat")
    return stack.postgres.url("chat")


@asynccontextmanager
async def _connected(url: str) -> AsyncIterator[Connection]:
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        connection.terminate()


@asynccontextmanager
async def _worker(stack: LocalStack, folder: Path) -> AsyncIterator[asyncio.subprocess.Process]:
    with (folder / "worker.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "delenda", "worker"),
            env=os.environ | stack.environment(),
            cwd=folder,
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
