"""`jobs`: the ingest jobs whose attempts ran out."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.model.memory import MAX_PAGE
from delenda.service.cli import display
from delenda.service.cli.common import USAGE, Json, emit, fail, say, warn, with_client

app = typer.Typer(help="List and retry the ingest jobs that failed.", no_args_is_help=True)

Tenant = Annotated[str | None, typer.Option(help="Only this tenant's.")]


@app.command("list")
def list_jobs(
    tenant: Tenant = None,
    limit: Annotated[int, typer.Option(min=1, max=MAX_PAGE - 1, help="At most this many.")] = 100,
    as_json: Json = False,
) -> None:
    """List the dead letters, oldest first."""
    from delenda.admin.memory import Memory

    found = with_client(lambda client: Memory(client).dead_letters(tenant, limit + 1), as_json)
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
    from delenda.admin.memory import Memory

    if every == (job_id is not None):
        fail(InvalidInput("give a job ID, or --all"), as_json, USAGE)
    queued = with_client(lambda client: Memory(client).retry_dead_letters(tenant, job_id), as_json)
    if as_json:
        emit({"queued": queued})
    else:
        say(f"Queued {queued} job(s).")
