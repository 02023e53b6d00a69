"""The flags that name a target."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.model.target import Target, choose_target, names_tenant
from delenda.service.cli.common import REFUSED, USAGE, fail

_PANEL = "Target"

# Lists, because a flag given twice must be refused: the last one winning would lose a request.
Tenant = Annotated[
    list[str] | None, typer.Option("--tenant", help="The tenant.", rich_help_panel=_PANEL)
]
User = Annotated[
    list[str] | None,
    typer.Option("--user", help="The user, with every thread.", rich_help_panel=_PANEL),
]
Identifier = Annotated[
    list[str] | None,
    typer.Option(
        "--identifier",
        metavar="NAME=VALUE",
        help="The person who has this, as in email=ann@example.com.",
        rich_help_panel=_PANEL,
    ),
]
Thread = Annotated[
    list[str] | None,
    typer.Option("--thread", help="Only this thread of the user's.", rich_help_panel=_PANEL),
]
Source = Annotated[
    list[str] | None,
    typer.Option("--source", help="Only this source in the scope.", rich_help_panel=_PANEL),
]
Exact = Annotated[
    bool, typer.Option("--exact", help="That scope, and nothing under it.", rich_help_panel=_PANEL)
]
WholeTenant = Annotated[
    bool, typer.Option("--whole-tenant", help="The whole account.", rich_help_panel=_PANEL)
]


def target_from(
    tenant: list[str] | None,
    user: list[str] | None,
    thread: list[str] | None,
    source: list[str] | None,
    exact: bool,
    whole_tenant: bool,
    as_json: bool,
    identifier: list[str] | None = None,
) -> Target:
    given = {"tenant": tenant, "user": user, "thread": thread, "source": source}
    for flag, values in (given | {"identifier": identifier}).items():
        if values and len(values) > 1:
            fail(
                InvalidInput(f"give --{flag} once; for many, use `delenda import`"), as_json, USAGE
            )
    if not (user or thread or source or whole_tenant or exact or identifier):
        message = "give --user, --identifier, or --tenant with --whole-tenant"
        fail(InvalidInput(message), as_json, USAGE)
    ids = {flag: values[0] if values else None for flag, values in given.items()}
    pair = split_identifier(identifier[0], as_json) if identifier else None
    try:
        return choose_target(**ids, exact=exact, whole_tenant=whole_tenant, identifier=pair)
    except InvalidInput as error:
        fail(error, as_json, REFUSED)


def split_identifier(text: str, as_json: bool) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        fail(InvalidInput("write --identifier as in email=ann@example.com"), as_json, USAGE)
    return name, value


def describe(target: Target) -> str:
    """For the operator's own terminal, which is the one place where the IDs are shown."""
    ids = {
        **{f"whoever has the {each.name}": each.value for each in target.identifiers},
        "source": target.source,
        "thread": target.thread,
        "user": target.user,
        "tenant": target.tenant if names_tenant(target) or not target.is_person else None,
    }
    named = " of ".join(f"{field} {value!r}" for field, value in ids.items() if value is not None)
    return {"tenant": f"the whole {named}", "scope": f"exactly {named}"}.get(target.kind, named)
