"""`demo`."""

from __future__ import annotations

import os
import signal
import tempfile
import time
from pathlib import Path

import typer

from delenda.model.errors import DelendaError
from delenda.service.cli.common import DONE, REFUSED, Json, emit, fail, run, say, warn


def demo(as_json: Json = False) -> None:
    """Watch a deletion survive racing writers and a killed worker, in a throw-away stack."""
    from delenda.service.demo.story import Report, tell
    from delenda.service.local.stack import LocalStack

    # The demo must never reach the user's own stores, Temporal or collector.
    theirs = ("DELENDA_CONFIG", "TEMPORAL_", "OTEL_")
    for name in [name for name in os.environ if name.startswith(theirs)]:
        del os.environ[name]
    os.environ["TEMPORAL_CONFIG_FILE"] = os.devnull
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    report, began = Report(warn if as_json else say), time.monotonic()
    report.say("Starting PostgreSQL and Temporal in a temporary folder.")
    try:
        with (
            tempfile.TemporaryDirectory(prefix="delenda-demo-") as folder,
            LocalStack(Path(folder) / "stack") as stack,
        ):
            run(tell(stack, Path(folder), report), as_json)
    except DelendaError as error:
        fail(error, as_json)
    seconds = round(time.monotonic() - began, 1)
    report.say(f"\n{'Every check held' if report.ok else 'A check FAILED'}, in {seconds} s.")
    if as_json:
        emit({"ok": report.ok, "seconds": seconds, "checks": report.checks})
    raise typer.Exit(DONE if report.ok else REFUSED)
