"""`purge-stray-memory`."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.model.errors import DelendaError, InvalidInput
from delenda.model.target import choose_target
from delenda.service.cli.common import REFUSED, USAGE, Json, emit, fail, say, warn, with_client


def purge_stray_memory(
    tenant: Annotated[list[str] | None, typer.Option(help="Only this tenant's.")] = None,
    user: Annotated[list[str] | None, typer.Option(help="Only this user's, in it.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every tenant's but default's.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Purge. Otherwise only count.")] = False,
    as_json: Json = False,
) -> None:
    """Purge memory under a tenant that no deletion can name, which `check` reports."""
    from delenda.admin.memory import Memory

    target = None
    try:
        if (
            every == bool(tenant)
            or (every and user)
            or len(tenant or ()) > 1
            or len(user or ()) > 1
        ):
            raise InvalidInput("give one --tenant, with at most one --user; or --all")
        if tenant:
            one_user = user[0] if user else None
            target = choose_target(tenant=tenant[0], user=one_user, whole_tenant=not user)
    except DelendaError as error:
        fail(error, as_json, USAGE)
    found = with_client(
        lambda client: Memory(client).purge_strays(target, dry_run=not yes), as_json
    )
    if as_json:
        emit({"purged": yes, **vars(found)})
    else:
        say(
            f"{'Purged' if yes else 'With --yes, this would purge'} {found.records:,} record(s) "
            f"and {found.sources:,} source(s) in {found.scopes:,} scope(s)."
        )
    if found.on_hold:
        warn(f"delenda: {found.on_hold:,} scope(s) remain under a legal hold; see `delenda holds`")
        raise typer.Exit(REFUSED)
