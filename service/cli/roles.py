"""`roles`: PostgreSQL roles that may read one tenant's rows of the ledger."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.service.cli.common import USAGE, Json, emit, fail, say, with_client

app = typer.Typer(help="Let a PostgreSQL role read one tenant's rows.", no_args_is_help=True)


@app.command()
def grant(
    role: Annotated[str, typer.Argument(help="An existing role, spelled as in pg_roles.")],
    tenant: Annotated[str | None, typer.Option(help="Bind the role to this tenant.")] = None,
    unbound: Annotated[
        bool, typer.Option("--unbound", help="Each connection sets delenda.tenant_key.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Let a role read the ledger, under row-level security. This replaces its earlier binding."""
    from delenda.admin.roles import Roles

    if unbound == (tenant is not None):
        fail(InvalidInput("give --tenant, or --unbound"), as_json, USAGE)
    with_client(lambda client: Roles(client).grant(role, tenant=tenant), as_json)
    if as_json:
        emit({"role": role, "tenant": tenant})
    else:
        whose = "the tenant whose key it sets" if unbound else f"the tenant {tenant}"
        say(f"{role} may read the rows of {whose}.")


@app.command("tenant-key")
def show_tenant_key(tenant: Annotated[str, typer.Argument()], as_json: Json = False) -> None:
    """Print what an unbound role sets delenda.tenant_key to, in order to see this tenant."""
    from delenda.admin.roles import Roles
    from delenda.client import Delenda

    async def work(client: Delenda) -> str:
        return Roles(client).tenant_key(tenant)

    key = with_client(work, as_json)
    if as_json:
        emit({"tenant_key": key})
    else:
        say(key)
