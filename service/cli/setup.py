"""`setup` and `check`."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from delenda.model.errors import InvalidInput
from delenda.service.cli.common import REFUSED, USAGE, Json, emit, fail, run, say, with_client


def setup(
    sql: Annotated[bool, typer.Option("--sql", help="Print the SQL and change nothing.")] = False,
    store: Annotated[
        str | None, typer.Option(help="With --sql: only for this store's database.")
    ] = None,
    remove_guards: Annotated[
        bool, typer.Option("--remove-guards", help="Take the guards off your tables.")
    ] = False,
    new_journal: Annotated[
        bool, typer.Option("--new-journal", help="Also copy all history to an empty journal.")
    ] = False,
    old_keys: Annotated[
        Literal["keep", "drop"] | None,
        typer.Option(help="What becomes of the keys that a parent's earlier mapping found."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Migrate the ledger, make the first keys and guard the mapped tables. Safe to repeat."""
    from delenda.engine import setup as work
    from delenda.model.environment import find_environment

    if sql + remove_guards + new_journal > 1 or (store is not None and not sql):
        usage = "give one of --sql (with an optional --store), --remove-guards and --new-journal"
        fail(InvalidInput(usage), as_json, USAGE)
    if old_keys and (sql or remove_guards):
        fail(InvalidInput("--old-keys goes with neither --sql nor --remove-guards"), as_json, USAGE)

    async def print_sql() -> None:
        scripts = await work.set_up_sql(find_environment())
        if store is not None:
            if store not in scripts:
                raise InvalidInput(f"the stores with SQL are {', '.join(scripts)}")
            scripts = {store: scripts[store]}
        if as_json:
            emit(scripts)
            return
        for name, script in scripts.items():
            say(f"-- In the database of the store {name}\nBEGIN;\n{script}COMMIT;\n")

    async def apply() -> None:
        key, done = ("removed", "removed from") if remove_guards else ("guarded", "in place on")
        environment = find_environment()
        if remove_guards:
            tables = await work.remove_guards(environment)
        else:
            tables = await work.set_up(environment, old_keys)
        if new_journal:
            await work.begin_new_journal(find_environment())
        if as_json:
            emit({key: tables})
            return
        for name, names in tables.items():
            say(f"{name}: guards {done} {', '.join(names)}" if names else f"{name}: nothing to do")

    run(print_sql() if sql else apply(), as_json)


def check(
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on warnings too.")] = False,
    as_json: Json = False,
) -> None:
    """Find what would stop a deletion, or make it miss something. Fit for CI."""
    findings = with_client(lambda client: client.check(), as_json)
    errors = sum(finding.level == "error" for finding in findings)
    failed = bool(findings if strict else errors)
    if as_json:
        emit({"ok": not failed, "findings": findings})
    else:
        for finding in sorted(findings, key=lambda finding: finding.level):
            where = f" in {finding.store}" if finding.store else ""
            say(f"{finding.level}{where} ({finding.code}): {finding.message}")
        say(f"Errors: {errors}. Warnings: {len(findings) - errors}.")
    raise typer.Exit(REFUSED if failed else 0)
