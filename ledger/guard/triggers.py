"""The guard on one table: its SQL, its installation, and proof that it is still in place."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import asyncpg

from delenda.ledger.database import Connection
from delenda.ledger.guard.fences import ANY_TENANT
from delenda.ledger.sql import identifier, literal, queries
from delenda.model.errors import Unavailable
from delenda.model.owners import OwnerField

SQL = queries(__file__)

_INSTALL_ATTEMPTS = 8
INSTALL_LOCK_TIMEOUT = "200ms"

# pg_trigger.tgtype is a set of these bits.
_ROW, _BEFORE, _INSERT, _UPDATE = 1, 2, 4, 16


@dataclass(frozen=True)
class Gate:
    """What a written row must pass, as SQL over the row `r`.

    A row whose `space` or `member` is NULL belongs to nobody, and passes.
    """

    space: str
    member: str
    narrowing: tuple[str, ...] = ()
    """Each names a narrower fence within the one before. None is NULL."""
    joins: str = ""
    """Further rows that the expressions may read."""
    of_owner: bool = False
    """The fences are named as `owner_fence` names them, not after a parent's key."""

    def check(self, sources: Sequence[str]) -> str:
        """PL/pgSQL that announces each of the rows' owners, and adds their fences to `keys`."""
        fields = [self.space, self.member, *self.narrowing]
        columns = ", ".join(f'({field}) COLLATE "C" AS f{n}' for n, field in enumerate(fields))
        rows = "\n        UNION ".join(
            f"SELECT DISTINCT {columns} FROM {source} AS r{self.joins}" for source in sources
        )
        parts = [f"owner.f{n}" for n in range(len(fields))]
        names = [parts[:length] for length in range(2, len(parts) + 1)]
        if self.of_owner:
            labels = ("'tenant'", "'user'", "'scope'", "'source'")
            names = [
                [label, *name] for label, name in zip(labels, [parts[:1], *names], strict=False)
            ]
        keys = [f"delenda_guard.key_of({' || chr(31) || '.join(name)})" for name in names]
        announce = "announced := delenda_guard.announce(owner.f0, owner.f1);"
        # One element at a time grows the array in place; joining arrays would copy it.
        appends = "".join(f"        keys := keys || {key};\n" for key in keys)
        each = f"""    FOR owner IN
        {rows}
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        {announce}
{appends}    END LOOP;
"""
        if self.joins or len(sources) > 1:
            return each
        # Most statements write one row, which needs neither a sort nor a cursor.
        return f"""    SELECT {columns}, EXISTS (SELECT FROM {sources[0]} AS r OFFSET 1) AS more
    INTO owner FROM {sources[0]} AS r;
    IF owner.more THEN
{each}    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        {announce}
        keys := keys || ARRAY[{", ".join(keys)}];
    END IF;
"""


def owner_gate(
    fields: Mapping[OwnerField, str], *, any_tenant: bool = False, joins: str = ""
) -> Gate:
    """The gate for a row that names its owner. Each value is a text expression over `r`."""

    def text(field: OwnerField) -> str:
        return f"""coalesce(({fields[field]}) COLLATE "C", '')""" if field in fields else "''"

    if "tenant" in fields:
        tenant = f"""nullif(({fields["tenant"]}) COLLATE "C", {literal(ANY_TENANT)})"""
    else:
        tenant = literal(ANY_TENANT if any_tenant else "default")
    narrowing = (text("thread"), text("source")) if "source" in fields else (text("thread"),)
    return Gate(tenant, text("user"), narrowing, joins, of_owner=True)


INSERTED = "<inserted rows>"


@dataclass(frozen=True)
class Extension:
    """More PL/pgSQL for a guard to run after an INSERT, in which INSERTED names the new rows."""

    prepare: str
    """A statement to run when the guard is installed."""
    fenced: str = ""
    """Runs when a fence is about to refuse them."""
    admitted: str = ""


@dataclass(frozen=True)
class TableGuard:
    store: str
    """Two stores may map one table, and neither replaces the other's guard."""
    schema: str
    table: str
    gates: tuple[Gate, ...]
    per_row: bool = False
    """Statement triggers are faster, but miss writes that arrive through a parent or a child."""
    extension: Extension | None = None

    @property
    def relation(self) -> str:
        return identifier(self.schema, self.table)

    @cached_property
    def _tag(self) -> str:
        return hashlib.sha256(f"{self.store}\0{self.relation}".encode()).hexdigest()[:16]

    @property
    def function(self) -> str:
        return f"guard_{self._tag}"

    @cached_property
    def body(self) -> str:
        if self.per_row:
            # BEFORE UPDATE sees the old owner even where the row then leaves its partition.
            branches = [("TG_WHEN = 'BEFORE'", ["(SELECT OLD.*)"]), ("true", ["(SELECT NEW.*)"])]
        else:
            branches = [("TG_OP = 'INSERT'", ["new_rows"]), ("true", ["old_rows", "new_rows"])]
        checks = "ELS".join(
            f"IF {condition} THEN\n{''.join(gate.check(sources) for gate in self.gates)}"
            for condition, sources in branches
        )
        return (
            "\nDECLARE\n    owner record;\n    keys bytea[] := '{}';\n    name text;\n"
            f"    announced boolean;\nBEGIN\n{checks}END IF;\n{self._verdict()}RETURN NEW;\nEND\n"
        )

    def _verdict(self) -> str:
        extension = self.extension or Extension("")
        rows = "(SELECT NEW.*)" if self.per_row else "new_rows"
        fenced, admitted = (
            f"IF TG_OP = 'INSERT' THEN\n{code.replace(INSERTED, rows)}END IF;\n" if code else ""
            for code in (extension.fenced, extension.admitted)
        )
        return (
            "IF delenda_guard.is_fenced(keys) THEN\n"
            f"{fenced}PERFORM delenda_guard.refuse();\nEND IF;\n{admitted}"
        )

    @property
    def _triggers(self) -> dict[str, tuple[int, str]]:
        """By name: the trigger's type in the catalog, and its clauses."""
        on = f"ON {self.relation}"
        if self.per_row:
            first = (_ROW | _INSERT | _UPDATE, f"AFTER INSERT OR UPDATE {on} FOR EACH ROW")
            second = (_ROW | _BEFORE | _UPDATE, f"BEFORE UPDATE {on} FOR EACH ROW")
        else:
            new, each = "NEW TABLE AS new_rows", "FOR EACH STATEMENT"
            first = (_INSERT, f"AFTER INSERT {on} REFERENCING {new} {each}")
            second = (_UPDATE, f"AFTER UPDATE {on} REFERENCING OLD TABLE AS old_rows {new} {each}")
        return {f"delenda_{self._tag}_write": first, f"delenda_{self._tag}_update": second}

    def script(self) -> str:
        function = f"delenda_guard.{self.function}()"
        statements = [
            *([self.extension.prepare] if self.extension else []),
            f"CREATE OR REPLACE FUNCTION {function} RETURNS trigger\n"
            "LANGUAGE plpgsql VOLATILE SECURITY DEFINER\n"
            "SET search_path = pg_catalog, pg_temp SET row_security = off\n"
            f"AS {literal(self.body)}",
            f"REVOKE ALL ON FUNCTION {function} FROM PUBLIC",
            f"COMMENT ON FUNCTION {function} IS {literal(_label(self.store))}",
        ]
        if self.per_row:
            # A new partition takes a copy of the triggers, which its maker must be allowed to call.
            table = f"{literal(self.relation)}::regclass"
            owner = f"(SELECT relowner::regrole::text FROM pg_class WHERE oid = {table})"
            grant = f"BEGIN EXECUTE 'GRANT EXECUTE ON FUNCTION {function} TO ' || {owner}; END"
            statements.append(f"DO {literal(grant)}")
        for name, (_, clauses) in self._triggers.items():
            statements += [
                f"DROP TRIGGER IF EXISTS {name} ON {self.relation}",
                f"CREATE TRIGGER {name} {clauses} EXECUTE FUNCTION {function}",
                f"ALTER TABLE {self.relation} ENABLE ALWAYS TRIGGER {name}",
            ]
        return "".join(f"{statement};\n" for statement in statements)

    def is_in_place(self, rows: Sequence[asyncpg.Record]) -> bool:
        """Judge the catalog's rows for this table and for each of its partitions."""
        wanted = {(name, kind, self.body) for name, (kind, _) in self._triggers.items()}
        found: dict[int, set[tuple[str, int, str]]] = {row["relation"]: set() for row in rows}
        for row in rows:
            if row["sound"] and (self.per_row or not row["related"]):
                found[row["relation"]].add((row["name"], row["type"], row["body"]))
        return bool(found) and all(wanted <= triggers for triggers in found.values())


@dataclass(frozen=True)
class InstalledGuard:
    function: str
    table: str
    """Empty if the table has been dropped."""

    @property
    def removal(self) -> str:
        return f"DROP FUNCTION IF EXISTS delenda_guard.{identifier(self.function)}() CASCADE;\n"


async def installed(
    connection: Connection, store: str, *, besides: Sequence[TableGuard] = ()
) -> list[InstalledGuard]:
    """The store's guards in this database, on whatever tables they now are."""
    rows = await connection.fetch(SQL["installed"], _label(store), [g.function for g in besides])
    return [InstalledGuard(*row) for row in rows]


def _label(store: str) -> str:
    return f"A guard of the Delenda store {store}"


async def missing(connection: Connection, guards: Sequence[TableGuard]) -> list[TableGuard]:
    """The guards that are absent, disabled, out of date, or short of a partition."""
    rows = await connection.fetch(
        SQL["triggers"], [guard.schema for guard in guards], [guard.table for guard in guards]
    )
    found: list[list[asyncpg.Record]] = [[] for _ in guards]
    for row in rows:
        found[row["position"] - 1].append(row)
    return [guard for guard, own in zip(guards, found, strict=True) if not guard.is_in_place(own)]


async def install(connection: Connection, guards: Sequence[TableGuard]) -> None:
    """Put each missing guard in place, never making a busy table's users wait for long."""
    for guard in await missing(connection, guards):
        await run_briefly(connection, guard.script(), guard.relation)


async def run_briefly(connection: Connection, script: str, relation: str) -> None:
    """Run DDL under a short lock timeout, stepping back between attempts."""
    for attempt in range(_INSTALL_ATTEMPTS):
        try:
            async with connection.transaction():
                await connection.execute(SQL["one_installer"])
                await connection.execute(f"SET LOCAL lock_timeout = '{INSTALL_LOCK_TIMEOUT}'")
                await connection.execute(script)
            return
        except asyncpg.LockNotAvailableError:
            await asyncio.sleep(0.1 * (attempt + 1))
    raise Unavailable(f"a long transaction is using {relation}; try again when it has ended")
