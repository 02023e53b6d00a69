"""What every command shares: options, output, errors and exit codes.

A command is a plain function of Typer options. It hands its async work to `run`, and prints with
`say` or `emit`. Heavy imports go inside the function, so that `--help` stays quick.
"""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeVar

import typer
from pydantic_core import to_jsonable_python

from delenda.model.errors import DelendaError

if TYPE_CHECKING:
    from delenda.client import Delenda

T = TypeVar("T")

DONE, REFUSED, USAGE, STILL_RUNNING = 0, 1, 2, 3

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Wait = Annotated[bool, typer.Option("--wait", help="Show progress until it ends or is blocked.")]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", min=0, help="Wait, but exit with 3 if still running by then."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
OperationId = Annotated[str, typer.Argument(metavar="ID", help="The operation ID.")]
Note = Annotated[str | None, typer.Option(help="A remark for the timeline. It is stored sealed.")]
By = Annotated[str | None, typer.Option(help="Who is acting. Default: your login name.")]


def say(text: str = "") -> None:
    typer.echo(text)


def warn(text: str) -> None:
    typer.echo(text, err=True)


def emit(value: object) -> None:
    say(json.dumps(to_jsonable_python(value), indent=2))


def fail(error: DelendaError, as_json: bool, exit_code: int = REFUSED) -> NoReturn:
    message = " ".join(str(error).split())
    warn(f"delenda: {message}")
    if as_json:
        emit({"error": {"code": error.code, "message": message}})
    raise typer.Exit(exit_code)


def run(work: Coroutine[Any, Any, T], as_json: bool) -> T:
    try:
        return asyncio.run(work)
    except DelendaError as error:
        fail(error, as_json)


def with_client(
    work: Callable[[Delenda], Awaitable[T]],
    as_json: bool,
    *,
    actor: str | None = None,
    config: Path | None = None,
) -> T:
    from delenda.client import Delenda

    async def connected() -> T:
        async with Delenda.connect(actor=actor, config=config) as client:
            return await work(client)

    return run(connected(), as_json)


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
