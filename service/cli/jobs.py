"""`jobs`: the ingest jobs whose attempts ran out."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from delenda.model.errors import InvalidInput
from delenda.model.memory import MAX_PAGE
from delenda.service.cli import display
from delenda.service.cli.common import USAGE, Json, emit, fail, run, say, warn

if TYPE_CHECKING:
    from delenda.ledger.handle import Ledger

T = TypeVar("T")

app = typer.Typer(help="List and retry the ingest jobs that failed.", no_args_is_help=True)

Tenant = Annotated[str | None, typer.Option(help="Only this tenant's.")]


@app.command("list")
def list_jobs(
    tenant: Tenant = None,
    limit: Annotated[int, typer.Option(min=1, max=MAX_PAGE - 1, help="At most this many.")] = 100,
    as_json: Json = False,
) -> None:
    """List the dead letters, oldest first."""
    from delenda.ledger.memory import jobs

    found = with_ledger(
        lambda ledger: jobs.dead_letters(ledger, tenant=tenant, limit=limit + 1), as_json
    )
    if as_json:
        emit(found[:limit])
    else:
        rows = [
            (letter.job_id, display.moment(letter.created_at), letter.attempts, letter.error_code)
            for letter in found[:limit]
        ]
        display.show(display.table(("job", "ingested", "attempts", "error"), rows))
    if len(found) > limit:
        warn(f"There are more than these {limit}; raise --limit to see them.")


@app.command()
def retry(
    job_id: Annotated[str | None, typer.Argument(metavar="JOB_ID")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every dead letter.")] = False,
    tenant: Tenant = None,
    as_json: Json = False,
) -> None:
    """Queue a dead letter again, with all of its attempts."""
    from delenda.ledger.memory import jobs

    if every == (job_id is not None):
        fail(InvalidInput("give a job ID, or --all"), as_json, USAGE)

    async def work(ledger: Ledger) -> int:
        if job_id is None:
            return await jobs.retry_all_dead_letters(ledger, tenant=tenant)
        await jobs.retry_dead_letter(ledger, job_id, tenant=tenant)
        return 1

    queued = with_ledger(work, as_json)
    if as_json:
        emit({"queued": queued})
    else:
        say(f"Queued {queued} job(s).")


def with_ledger(work: Callable[[Ledger], Awaitable[T]], as_json: bool) -> T:
    from delenda.ledger.handle import Ledger
    from delenda.model.settings import find_settings

    async def opened() -> T:
        ledger = await Ledger.open(find_settings())
        try:
            return await work(ledger)
        finally:
            await ledger.close()

    return run(opened(), as_json)
