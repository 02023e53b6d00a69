"""Putting a store's guards in place, and taking them away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import asyncpg

from delenda.ledger.database import Connection
from delenda.ledger.guard import triggers
from delenda.ledger.guard.triggers import TableGuard
from delenda.ledger.migrate import GUARD_SCHEMA
from delenda.ledger.sql import identifier, literal
from delenda.model.errors import ConfigError
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.catalog import SQL, Table
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guards import consulted
from delenda.stores.postgres.layout import Layout, Reading
from delenda.stores.postgres.mapping import Relation

_REMEDY = "run `delenda setup` as the owner, or have the output of `delenda setup --sql` applied"


async def validate(layout: Layout) -> None:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            missing = await triggers.missing(connection, now.guards)
            for guard in missing:
                relation = Relation(guard.schema, guard.table)
                if not now.plan.catalog.named[relation].may_guard:
                    raise ConfigError(
                        f"stores.{layout.store}: this role does not own {relation}; {_REMEDY}"
                    )
            _require_sight(layout, now, missing)
            await _strays(connection, layout, now)


async def set_up(layout: Layout) -> list[str]:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            _require_sight(layout, now, await triggers.missing(connection, now.guards))
            strays = await _strays(connection, layout, now)
            if not await GUARD_SCHEMA.is_current(connection):
                await GUARD_SCHEMA.migrate(connection)
            await triggers.install(connection, [g for g in now.guards if g not in strays])
            for guard, drops in strays.items():
                await triggers.run_briefly(connection, drops + guard.script(), guard.relation)
            for stale in await triggers.installed(connection, layout.store, besides=now.guards):
                await triggers.run_briefly(connection, stale.removal, stale.table)
    return list(dict.fromkeys(bound.name for bound in now.plan.purged))


async def script(layout: Layout) -> str:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            strays = await _strays(connection, layout, now)
            stale = await triggers.installed(connection, layout.store, besides=now.guards)
    probes = dict.fromkeys(_probe(table) for _, table in consulted(now.plan, now.guards))
    steps = [strays.get(guard, "") + guard.script() for guard in now.guards]
    steps += [guard.removal for guard in stale]
    brief = f"SET LOCAL lock_timeout = '{triggers.INSTALL_LOCK_TIMEOUT}';\n"
    return "\n".join([*probes, GUARD_SCHEMA.script(), brief, *steps])


async def remove(layout: Layout) -> list[str]:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            guards = await triggers.installed(connection, layout.store)
            for guard in guards:
                await triggers.run_briefly(connection, guard.removal, guard.table)
    return [guard.table for guard in guards if guard.table]


def _require_sight(layout: Layout, now: Reading, guards: Sequence[TableGuard]) -> None:
    """A guard runs as the role that installs it."""
    for _, table in consulted(now.plan, guards):
        if table.hides_rows or not table.may_select:
            raise ConfigError(f"stores.{layout.store}: {_blind(table)}")


def _probe(table: Table) -> str:
    """`_require_sight`, for whichever role applies the script."""
    name = literal(table.relation.sql)
    body = (
        f"BEGIN IF row_security_active({name}) OR NOT has_table_privilege({name}, 'SELECT') "
        f"THEN RAISE USING MESSAGE = {literal(_blind(table))}; END IF; END"
    )
    return f"DO {literal(body)};\n"


def _blind(table: Table) -> str:
    return (
        f"a guard must read all of {table.relation}, or it fails every write; "
        "give this role SELECT there, and BYPASSRLS if row-level security applies to it"
    )


async def _strays(connection: Connection, layout: Layout, now: Reading) -> dict[TableGuard, str]:
    """For each guard that went along with a renamed table, the SQL that takes it off that table.

    Guarding the name's new table in silence would let requests complete without the old rows.
    """
    catalog = now.plan.catalog
    mapped = {oid for bound in now.plan.tables for oid in catalog.below(bound.table.oid)}
    guards = {guard.function: guard for guard in now.guards}
    strays: dict[TableGuard, str] = {}
    for function, trigger, oid, *name in await connection.fetch(SQL["carriers"], list(guards)):
        guard, carrier = guards[function], Relation(*name)
        if carrier != (own := Relation(guard.schema, guard.table)):
            if oid not in mapped:
                raise ConfigError(
                    f"stores.{layout.store}: {own} was renamed to {carrier}, which is not "
                    'configured; map it, give the reason with keep = "…", or drop it'
                )
            drop = f"DROP TRIGGER IF EXISTS {identifier(trigger)} ON {carrier.sql};\n"
            strays[guard] = strays.get(guard, "") + drop
    return strays


@contextmanager
def _refusals(layout: Layout) -> Iterator[None]:
    try:
        with translated():
            try:
                yield
            except asyncpg.InsufficientPrivilegeError:
                raise ConfigError(
                    f"stores.{layout.store}: this role may not change the guards; {_REMEDY}"
                ) from None
            except asyncpg.DuplicateTableError:
                raise ConfigError(
                    f"stores.{layout.store}: the guard has lost its rows, as in a schema-only "
                    "copy; restore them, or in a copy run DROP SCHEMA delenda_guard CASCADE"
                ) from None
    except StoreBlocked as problem:
        raise ConfigError(f"stores.{layout.store}: {problem.hint}") from None
