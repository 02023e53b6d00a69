"""Putting a store's guards in place, and taking them away.

Setup is a reconciler: it compares the guards that the plan calls for with those in the catalog,
installs the missing ones, and only then drops the stale ones. Each table has a short transaction of
its own, so an interrupted setup can be run again.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import asyncpg

from delenda.database.guard import triggers
from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.guard.triggers import TableGuard
from delenda.database.pool import Connection
from delenda.database.sql import identifier, literal, queries
from delenda.model.codes import Code
from delenda.model.errors import ConfigError
from delenda.model.status import Finding
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guard import host_effects, lock_table
from delenda.stores.postgres.guard.tables import consulted
from delenda.stores.postgres.plan_cache import CachedPlan, PlanCache
from delenda.stores.postgres.schema.catalog import SQL, Table, quoted
from delenda.stores.rules.mapping import TableName

log = logging.getLogger("delenda.setup")

_SQL = queries(__file__)

_REMEDY = "run `delenda setup` as the owner, or have the output of `delenda setup --sql` applied"


async def validate(plans: PlanCache) -> None:
    """Raise ConfigError where `set_up` would be refused, without changing anything."""
    with _refusals(plans):
        async with plans.database.connection() as connection:
            now = await plans.read(connection)
            missing = await triggers.missing(connection, now.guards)
            tables = [now.plan.catalog.named[TableName(g.schema, g.table)] for g in missing]
            for (oid,) in await connection.fetch(_SQL["closed"], [t.oid for t in tables]):
                raise ConfigError(
                    f"stores.{plans.store}: this role neither owns "
                    f"{now.plan.catalog.tables[oid].relation} nor has TRIGGER on it; {_REMEDY}"
                )
            await _require_unpublished(connection, plans)
            _require_sight(plans, now, missing)
            await _strays(connection, plans, now)


async def migrate(plans: PlanCache) -> None:
    """Bring the guard's schema up to date. The guards that are installed go on working."""
    with _refusals(plans):
        async with plans.database.connection() as connection:
            await _migrate(connection, plans)


async def set_up(plans: PlanCache) -> list[str]:
    """Migrate the guard's schema, bring the guards up to date, and name the purged mappings."""
    with _refusals(plans):
        async with plans.database.connection() as connection:
            now = await plans.read(connection)
            _require_sight(plans, now, await triggers.missing(connection, now.guards))
            strays = await _strays(connection, plans, now)
            await _migrate(connection, plans)
            await triggers.install(connection, [g for g in now.guards if g not in strays])
            for guard, drops in strays.items():
                await triggers.run_briefly(connection, drops + guard.script(), guard.relation)
            for stale in await triggers.installed(connection, plans.store, besides=now.guards):
                await triggers.run_briefly(connection, stale.removal, stale.table)
            for finding in await host_effects.findings(connection, plans.store, plans.options):
                log.warning("%s: %s", plans.store, finding.message)
    return list(dict.fromkeys(bound.name for bound in now.plan.purged))


async def findings(plans: PlanCache) -> list[Finding]:
    """List, for `check`, what the guards or a request would do to the host."""
    async with plans.database.connection() as connection:
        found = await host_effects.findings(connection, plans.store, plans.options)
        try:
            await lock_table.share(connection, (await plans.read(connection)).plan.catalog)
        except StoreBlocked as problem:
            if problem.reason == Code.LOCK_TABLE_SMALL:
                code, hint = problem.reason, problem.hint
                found.append(Finding(level="error", code=code, store=plans.store, message=hint))
    return found


async def script(plans: PlanCache) -> str:
    """Return what `set_up` does as SQL, for a role that owns the tables to apply."""
    with _refusals(plans):
        async with plans.database.connection() as connection:
            now = await plans.read(connection)
            strays = await _strays(connection, plans, now)
            stale = await triggers.installed(connection, plans.store, besides=now.guards)
    probes = dict.fromkeys(_probe(table) for _, table in consulted(now.plan, now.guards))
    published = host_effects.publication_probe(plans.options)
    steps = [strays.get(guard, "") + guard.script() for guard in now.guards]
    steps += [guard.removal for guard in stale]
    brief = f"SET LOCAL lock_timeout = '{triggers.INSTALL_LOCK_TIMEOUT}';\n"
    return "\n".join([*probes, published, brief, GUARD_SCHEMA.script(), *steps])


async def remove(plans: PlanCache, store: str | None = None) -> list[str]:
    """Drop the store's guards, and name their tables. The fences stay, for a later setup."""
    with _refusals(plans):
        async with plans.database.connection() as connection:
            guards = await triggers.installed(connection, store or plans.store)
            for guard in guards:
                await triggers.run_briefly(connection, guard.removal, guard.table)
    return [guard.table for guard in guards if guard.table]


async def _migrate(connection: Connection, plans: PlanCache) -> None:
    if not await GUARD_SCHEMA.is_current(connection):
        await _require_unpublished(connection, plans)
        await triggers.migrate(connection)


async def _require_unpublished(connection: Connection, plans: PlanCache) -> None:
    """Refuse to add tables that a publication would send to subscribers which lack them."""
    if not await GUARD_SCHEMA.is_current(connection):
        for problem in await host_effects.publications(connection, plans.options):
            raise ConfigError(f"stores.{plans.store}: {problem}")


def _require_sight(plans: PlanCache, now: CachedPlan, guards: Sequence[TableGuard]) -> None:
    """Refuse guards that read a table which this role cannot read in full.

    A guard runs as the role that installs it, and would fail every write.
    """
    for _, table in consulted(now.plan, guards):
        if table.hides_rows or not table.may_select:
            raise ConfigError(f"stores.{plans.store}: {_blind(table)}")


def _probe(table: Table) -> str:
    """Build the test of `_require_sight` as a DO block, for whichever role applies the script.

    IF row_security_active(<table>) OR NOT has_table_privilege(<table>, 'SELECT') THEN RAISE …
    """
    name = literal(table.sql)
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


async def _strays(
    connection: Connection, plans: PlanCache, now: CachedPlan
) -> dict[TableGuard, str]:
    """Find guards that followed a renamed table, each with the SQL that takes it off that table.

    Raises ConfigError if the renamed table is not mapped. Guarding the name's new table in silence
    would let requests complete without the old rows.
    """
    catalog = now.plan.catalog
    mapped = {oid for bound in now.plan.tables for oid in catalog.below(bound.table.oid)}
    guards = {guard.function: guard for guard in now.guards}
    strays: dict[TableGuard, str] = {}
    for function, trigger, oid, *name in await connection.fetch(SQL["carriers"], list(guards)):
        guard, carrier = guards[function], TableName(*name)
        if carrier != (own := TableName(guard.schema, guard.table)):
            if oid not in mapped:
                raise ConfigError(
                    f"stores.{plans.store}: {own} was renamed to {carrier}, which is not "
                    'configured; map it, give the reason with keep = "…", or drop it'
                )
            drop = f"DROP TRIGGER IF EXISTS {identifier(trigger)} ON {quoted(carrier)};\n"
            strays[guard] = strays.get(guard, "") + drop
    return strays


@contextmanager
def _refusals(plans: PlanCache) -> Iterator[None]:
    """Turn the database's refusals into a ConfigError that names the store and a remedy."""
    try:
        with translated():
            try:
                yield
            except asyncpg.InsufficientPrivilegeError:
                raise ConfigError(
                    f"stores.{plans.store}: this role may not change the guards; {_REMEDY}"
                ) from None
            except asyncpg.DuplicateTableError:
                raise ConfigError(
                    f"stores.{plans.store}: the guard has lost its rows, as in a schema-only "
                    "copy; restore them, or in a copy run DROP SCHEMA delenda_guard CASCADE"
                ) from None
    except StoreBlocked as problem:
        raise ConfigError(f"stores.{plans.store}: {problem.hint}") from None
