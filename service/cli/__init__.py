"""The command line."""

from __future__ import annotations

import sys
from collections.abc import Callable

import typer

from delenda.service.cli import (
    api_keys,
    deleting,
    demo,
    importing,
    init,
    jobs,
    listing,
    operating,
    proving,
    restoring,
    roles,
    running,
    serve,
    setting_up,
)
from delenda.service.cli.common import REFUSED, warn

app = typer.Typer(
    help="Delete a person's data from every store, keep it from coming back, and prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, dict[str, Callable[..., object]]] = {
    "Trying it": {"demo": demo.demo, "dev": running.dev},
    "Setting up": {"init": init.init, "setup": setting_up.setup, "check": setting_up.check},
    "Running": {"worker": running.worker, "serve": serve.serve},
    "Deleting": {
        "preview": deleting.preview,
        "delete": deleting.delete,
        "import": importing.import_file,
    },
    "Operating": {
        "status": operating.status,
        "timeline": operating.timeline,
        "list": listing.list_requests,
        "retry": operating.retry,
        "cancel": operating.cancel,
        "ack": operating.ack,
        "waive": operating.waive,
        "hold": operating.hold,
        "holds": operating.holds,
        "release": operating.release,
        "reopen": operating.reopen,
    },
    "Proving": {
        "receipt": proving.receipt,
        "verify": proving.verify,
        "recheck": restoring.recheck,
        "replay": restoring.replay,
    },
}

_commands: dict[str, Callable[..., object]]
for _panel, _commands in _COMMANDS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(_command)
app.add_typer(jobs.app, name="jobs", rich_help_panel="Operating")
app.add_typer(api_keys.app, name="api-keys", rich_help_panel="Setting up")
app.add_typer(roles.app, name="roles", rich_help_panel="Setting up")
app.add_typer(proving.keys, name="keys", rich_help_panel="Proving")


def main() -> None:
    try:
        app(prog_name="delenda")
    except Exception as error:
        # A traceback would print the error's text, which may quote someone's data.
        from delenda.activities.redaction import describe_failure

        failure = describe_failure(error)
        warn(f"delenda: unexpected {failure['code']} at {failure['where']}; please report this")
        sys.exit(REFUSED)
