"""The command line."""

from __future__ import annotations

import sys
from collections.abc import Callable

import typer

from delenda.service.cli import (
    actions,
    agents,
    api_keys,
    brakes,
    deletions,
    demo,
    imports,
    init,
    jobs,
    legal_holds,
    listing,
    maps,
    providers,
    receipts,
    recovery,
    roles,
    serve,
    setup,
    stray_memory,
    worker,
)
from delenda.service.cli.common import REFUSED, warn

app = typer.Typer(
    help="Delete a person's data from every store, keep it from coming back, and prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, dict[str, Callable[..., object]]] = {
    "Trying it": {"demo": demo.demo, "dev": worker.dev},
    "Setting up": {
        "init": init.init,
        "setup": setup.setup,
        "check": setup.check,
        "map": maps.draw_map,
    },
    "Running": {"worker": worker.worker, "serve": serve.serve},
    "Beside an agent": {"mcp": agents.mcp, "proxy": agents.proxy},
    "Deleting": {
        "preview": deletions.preview,
        "delete": deletions.delete,
        "import": imports.import_file,
    },
    "Operating": {
        "status": actions.status,
        "timeline": actions.timeline,
        "list": listing.list_requests,
        "retry": actions.retry,
        "imports": brakes.list_imports,
        "cancel": actions.cancel,
        "withdraw": brakes.withdraw,
        "pause": brakes.pause,
        "resume": brakes.resume,
        "ack": actions.ack,
        "waive": actions.waive,
        "hold": legal_holds.hold,
        "holds": legal_holds.holds,
        "release": legal_holds.release,
        "reopen": actions.reopen,
        "purge-stray-memory": stray_memory.purge_stray_memory,
    },
    "Proving": {
        "receipt": receipts.receipt,
        "verify": receipts.verify,
        "recheck": recovery.recheck,
        "replay": recovery.replay,
    },
}

_commands: dict[str, Callable[..., object]]
for _panel, _commands in _COMMANDS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(_command)
app.add_typer(jobs.app, name="jobs", rich_help_panel="Operating")
app.add_typer(api_keys.app, name="api-keys", rich_help_panel="Setting up")
app.add_typer(providers.app, name="providers", rich_help_panel="Setting up")
app.add_typer(roles.app, name="roles", rich_help_panel="Setting up")
app.add_typer(receipts.keys, name="keys", rich_help_panel="Proving")


def main() -> None:
    try:
        app(prog_name="delenda")
    except Exception as error:
        # A traceback would print the error's text, which may quote someone's data.
        from delenda.engine.redaction import describe_failure

        failure = describe_failure(error)
        warn(f"delenda: unexpected {failure['code']} at {failure['where']}; please report this")
        sys.exit(REFUSED)
