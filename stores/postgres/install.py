"""Putting a store's guards in place, and taking them away."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg

from delenda.ledger.guard import triggers
from delenda.ledger.migrate import GUARD_SCHEMA
from delenda.model.errors import ConfigError
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.layout import Layout
from delenda.stores.postgres.mapping import Relation

_REMEDY = "run `delenda setup` as the owner, or have the output of `delenda setup --sql` applied"


async def validate(layout: Layout) -> None:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            for guard in await triggers.missing(connection, now.guards):
                relation = Relation(guard.schema, guard.table)
                if not now.plan.catalog.named[relation].may_guard:
                    raise ConfigError(
                        f"stores.{layout.store}: this role does not own {relation}; {_REMEDY}"
                    )


async def set_up(layout: Layout) -> list[str]:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            if not await GUARD_SCHEMA.is_current(connection):
                await GUARD_SCHEMA.migrate(connection)
            await triggers.install(connection, now.guards)
            for stale in await triggers.installed(connection, layout.store, besides=now.guards):
                await triggers.run_briefly(connection, stale.removal, stale.table)
    return list(dict.fromkeys(bound.name for bound in now.plan.purged))


async def script(layout: Layout) -> str:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            now = await layout.read(connection)
            stale = await triggers.installed(connection, layout.store, besides=now.guards)
    steps = [guard.script() for guard in now.guards] + [guard.removal for guard in stale]
    brief = f"SET LOCAL lock_timeout = '{triggers.INSTALL_LOCK_TIMEOUT}';\n"
    return "\n".join([GUARD_SCHEMA.script(), brief, *steps])


async def remove(layout: Layout) -> list[str]:
    with _refusals(layout):
        async with layout.database.connection() as connection:
            guards = await triggers.installed(connection, layout.store)
            for guard in guards:
                await triggers.run_briefly(connection, guard.removal, guard.table)
    return [guard.table for guard in guards if guard.table]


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
    except StoreBlocked as problem:
        raise ConfigError(f"stores.{layout.store}: {problem.hint}") from None
