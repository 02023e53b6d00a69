"""The guard on one table: its SQL, its installation, and proof that it is still in place.

A guard is one PL/pgSQL function and two triggers. For each INSERT or UPDATE the function checks the
written rows against the table's gates (see `gates`), and raises SQLSTATE DL001 if they cross a
standing fence. The functions that it calls are in `migrations/`.

A migration may break a guard's queries, and requests then block until the mapping fits again. If
columns were only renamed, the guard gives them their old names and checks again, more slowly.
Otherwise it lets writes through, since failing them would stop the application. That would hide a
guard that never could run, so its queries are compiled as it is installed.

A guard counts as in place only if its body equals the generated text. So any change to that text,
even of white space, blocks every host's requests until `setup` has replaced its guards.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import asyncpg

from delenda.database.guard.gates import Gate, examine, screen
from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.pool import Connection
from delenda.database.sql import identifier, literal, queries
from delenda.model.errors import Unavailable

SQL = queries(__file__)

_INSTALL_ATTEMPTS = 8
INSTALL_LOCK_TIMEOUT = "200ms"

# pg_trigger.tgtype is a set of these bits.
_ROW, _BEFORE, _INSERT, _UPDATE = 1, 2, 4, 16

INSERTED = "<inserted rows>"

_IF_MIGRATED = """EXCEPTION WHEN undefined_column OR undefined_table OR undefined_function
    OR undefined_object OR invalid_schema_name THEN"""

_Check = Callable[[Sequence[Gate], Sequence[str], bool], str]
"""Builds PL/pgSQL that sets `keys`, from the gates, the sides to screen, and whether it updates."""


@dataclass(frozen=True)
class Extension:
    """More PL/pgSQL for a guard to run after an INSERT, in which INSERTED names the new rows.

    It may use the variables `item` (a record) and `key_name` (text).
    """

    prepare: str
    """A statement to run when the guard is installed."""
    fenced: str = ""
    """Runs when the fences in `keys` are about to refuse them."""
    admitted: str = ""


def refusal(why: str) -> str:
    """Build an extension's RAISE, which names the table as every other refusal does."""
    message = f"format('%s (table %I.%I)', {literal(why)}, TG_TABLE_SCHEMA, TG_TABLE_NAME)"
    return (
        f"RAISE SQLSTATE 'DL001' USING MESSAGE = {message}, "
        "SCHEMA = TG_TABLE_SCHEMA, TABLE = TG_TABLE_NAME;"
    )


@dataclass(frozen=True)
class TableGuard:
    """The function and triggers that guard one table for one store."""

    store: str
    """Two stores may map one table, and neither replaces the other's guard."""
    schema: str
    table: str
    gates: tuple[Gate, ...]
    per_row: bool = False
    """Statement triggers are faster, but miss writes that arrive through a parent or a child, and
    cannot discard a row."""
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

    @property
    def _droppers(self) -> list[Gate]:
        return [gate for gate in self.gates if gate.drops]

    @cached_property
    def body(self) -> str:
        """The function's source, which `is_in_place` compares with the catalog's.

        BEGIN
            IF TG_OP = 'INSERT' THEN <screen new_rows>; IF doubts > 0 THEN <examine> END IF;
            ELSE <the same for old_rows and new_rows>
            END IF;
        EXCEPTION WHEN undefined_column OR … THEN <examine again, under the old names>
        END;
        IF keys IS NOT NULL THEN PERFORM delenda_guard.refuse('public', 'chats'); END IF;
        """
        return f"""
#variable_conflict use_column
DECLARE
    doubts bigint;
    late boolean;
    keys bytea[];
    item record;
    key_name text;
    aliases text;
BEGIN
BEGIN
{self._by_event(self._check, self.extension)}{_IF_MIGRATED}
    -- A migration has changed what this guard reads. Our own tables must still be there.
    PERFORM FROM delenda_guard.filter, delenda_guard.fences, delenda_guard.secret LIMIT 0;
    IF NOT delenda_guard.is_exempt() THEN
BEGIN
aliases := delenda_guard.old_names({literal(self.function)});
{self._by_event(self._check_renamed, None)}{_IF_MIGRATED}
END;
    END IF;
END;
IF keys IS NOT NULL THEN
{self._discard()}    PERFORM delenda_guard.refuse({literal(self.schema)}, {literal(self.table)});
END IF;
RETURN NEW;
END
"""

    def _by_event(self, check: _Check, extension: Extension | None) -> str:
        """Build the IF that gives each of the triggers' events its check."""
        inserted = check(self.gates, ["new"], False)
        if extension:
            inserted += (
                f"IF keys IS NOT NULL THEN\n{extension.fenced}ELSE\n{extension.admitted}END IF;\n"
            ).replace(INSERTED, self._rows("new"))
        branches = [("TG_OP = 'INSERT'", inserted)]
        if self.per_row:
            # BEFORE UPDATE sees the old owner even where the row then leaves its partition.
            before = check(self.gates, ["old"], True)
            branches.append(("TG_WHEN = 'BEFORE'", _NOTE_UPDATE * bool(self._droppers) + before))
        if self._droppers:
            # An UPDATE moves a row to another partition by inserting it, and must not lose it.
            late = f"{check(self._droppers, ['new'], False)}late := keys IS NOT NULL;\n"
            branches[0] = (
                "TG_OP = 'INSERT'",
                f"IF {_NO_UPDATE} THEN\n{late}END IF;\n"
                f"IF TG_WHEN = 'AFTER' AND late IS NOT TRUE THEN\n{inserted}END IF;\n",
            )
        checks = "ELS".join(f"IF {condition} THEN\n{code}" for condition, code in branches)
        return f"{checks}ELSE\n{check(self.gates, ['old', 'new'], True)}END IF;\n"

    def _rows(self, side: str) -> str:
        if not self.per_row:
            return f"{side}_rows"
        # Naming the table has the query planned again when a column's type changes.
        return f"(SELECT {side.upper()}.* WHERE {literal(self.relation)}::regclass IS NOT NULL)"

    def _check(self, gates: Sequence[Gate], screened: Sequence[str], updating: bool) -> str:
        query = examine(gates, self._rows("new"), self._rows("old") if updating else None)
        return (
            f"{screen(gates, [*map(self._rows, screened)], one_row=self.per_row)}"
            "IF doubts > 0 THEN\nIF NOT delenda_guard.is_exempt() THEN\n"
            f"{query} INTO keys;\nEND IF;\nEND IF;\n"
        )

    def _check_renamed(self, gates: Sequence[Gate], _: Sequence[str], updating: bool) -> str:
        """Build `EXECUTE '… FROM (SELECT r.*' || aliases || ' FROM new_rows AS r) …' INTO keys`.

        It needs no screen and no lock, as no request can raise a fence until the guard is replaced.
        """
        sources = (
            ("(SELECT ($1).*)", "(SELECT ($2).*)") if self.per_row else ("new_rows", "old_rows")
        )
        new, old = (f"(SELECT r.*\0 FROM {source} AS r)" for source in sources)
        parts = f"{examine(gates, new, old if updating else None)} LIMIT 1".split("\0")
        using = " USING NEW, OLD" * self.per_row
        return f"EXECUTE {' || aliases || '.join(map(literal, parts))} INTO keys{using};\n"

    def _discard(self) -> str:
        """Build the code that skips a late row, or deletes one whose fence went up just after."""
        if not self._droppers:
            return ""
        return f"""    IF late AND TG_WHEN = 'BEFORE' THEN
        RETURN NULL;
    ELSIF late THEN
        DELETE FROM {self.relation} AS r WHERE r.tableoid = TG_RELID AND r.ctid = NEW.ctid;
        IF FOUND THEN
            RETURN NULL;
        END IF;
    END IF;
"""

    @property
    def _triggers(self) -> dict[str, tuple[int, str]]:
        """By name: the trigger's type in the catalog, and its clauses."""
        on = f"ON {self.relation}"
        if self.per_row:
            first = (_ROW | _INSERT | _UPDATE, f"AFTER INSERT OR UPDATE {on} FOR EACH ROW")
            second = (_ROW | _BEFORE | _UPDATE, f"BEFORE UPDATE {on} FOR EACH ROW")
            if self._droppers:
                second = (second[0] | _INSERT, f"BEFORE INSERT OR UPDATE {on} FOR EACH ROW")
        else:
            new, each = "NEW TABLE AS new_rows", "FOR EACH STATEMENT"
            first = (_INSERT, f"AFTER INSERT {on} REFERENCING {new} {each}")
            second = (_UPDATE, f"AFTER UPDATE {on} REFERENCING OLD TABLE AS old_rows {new} {each}")
        return {f"delenda_{self._tag}_write": first, f"delenda_{self._tag}_update": second}

    def script(self) -> str:
        """Build the DDL that installs or replaces the guard.

        Run it in one transaction, so that the table is never unguarded. It needs only the TRIGGER
        right, but only the table's owner can have a trigger fire always.

            CREATE OR REPLACE FUNCTION delenda_guard.guard_<tag>() RETURNS trigger …;
            CREATE OR REPLACE TRIGGER delenda_<tag>_write AFTER INSERT ON "public"."chats"
                REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION …;
            ALTER TABLE "public"."chats" ENABLE ALWAYS TRIGGER delenda_<tag>_write;
        """
        function = f"delenda_guard.{self.function}()"
        # Each setting costs every write a little, and only other tables' policies could mislead.
        reads = self.extension or self._droppers or any(g.joins or g.where for g in self.gates)
        statements = [
            "CALL delenda_guard.mend_filter()",
            *(
                f"CALL delenda_guard.compile({literal(gate.crossed(self.relation, self.relation))})"
                for gate in self.gates
            ),
            *([self.extension.prepare] if self.extension else []),
            f"CREATE OR REPLACE FUNCTION {function} RETURNS trigger\n"
            "LANGUAGE plpgsql VOLATILE SECURITY DEFINER\n"
            "SET search_path = pg_catalog, pg_temp SET jit = off"
            f"{' SET row_security = off' if reads else ''}\n"
            f"AS {literal(self.body)}",
            f"REVOKE ALL ON FUNCTION {function} FROM PUBLIC",
            f"COMMENT ON FUNCTION {function} IS {literal(label(self.store))}",
        ]
        table = f"{literal(self.relation)}::regclass"
        owner = f"(SELECT relowner::regrole FROM pg_class WHERE oid = {table})"
        statements.append(f"CALL delenda_guard.note_columns({literal(self.function)}, {table})")
        if self.per_row:
            # A new partition takes a copy of the triggers, which its maker must be allowed to call.
            grant = f"BEGIN EXECUTE 'GRANT EXECUTE ON FUNCTION {function} TO ' || {owner}; END"
            statements.append(f"DO {literal(grant)}")
        statements += [
            f"CREATE OR REPLACE TRIGGER {name} {clauses} EXECUTE FUNCTION {function}"
            for name, (_, clauses) in self._triggers.items()
        ]
        always = ", ".join(f"ENABLE ALWAYS TRIGGER {name}" for name in self._triggers)
        enable = (
            f"BEGIN IF pg_has_role({owner}::oid, 'USAGE') "
            f"THEN ALTER TABLE {self.relation} {always}; END IF; END"
        )
        statements.append(f"DO {literal(enable)}")
        return "".join(f"{statement};\n" for statement in statements)

    def is_in_place(self, rows: Sequence[asyncpg.Record]) -> bool:
        """Say whether the table and all its partitions have both triggers, with this body."""
        wanted = {(name, kind, self._digest) for name, (kind, _) in self._triggers.items()}
        found: dict[int, set[tuple[str, int, bytes]]] = {row["relation"]: set() for row in rows}
        for row in rows:
            if row["sound"] and (self.per_row or not row["related"]):
                found[row["relation"]].add((row["name"], row["type"], row["digest"]))
        return bool(found) and all(wanted <= triggers for triggers in found.values())

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(self.body.encode()).digest()


_STATEMENT = "extract(epoch FROM statement_timestamp())::text"
_NOTE_UPDATE = f"key_name := set_config('delenda_guard.updating', {_STATEMENT}, true);\n"
_NO_UPDATE = (
    f"(current_setting('delenda_guard.updating', true) IS DISTINCT FROM {_STATEMENT} "
    "OR pg_partition_root(TG_RELID) IS NULL)"
)


@dataclass(frozen=True)
class InstalledGuard:
    """A guard's function as the catalog has it, whether or not a mapping still calls for it."""

    function: str
    table: str
    """Empty if the table has been dropped."""

    @property
    def removal(self) -> str:
        return f"DROP FUNCTION IF EXISTS delenda_guard.{identifier(self.function)}() CASCADE;\n"


async def installed(
    connection: Connection, store: str, *, besides: Sequence[TableGuard] = ()
) -> list[InstalledGuard]:
    """List the store's guards in this database, on whatever tables they now are."""
    rows = await connection.fetch(SQL["installed"], label(store), [g.function for g in besides])
    return [InstalledGuard(*row) for row in rows]


def label(store: str) -> str:
    """The comment by which a store's guards are known."""
    return f"A guard of the Delenda store {store}"


async def missing(connection: Connection, guards: Sequence[TableGuard]) -> list[TableGuard]:
    """Return the guards that are absent, disabled, out of date, or short of a partition."""
    rows = await connection.fetch(
        SQL["triggers"], [guard.schema for guard in guards], [guard.table for guard in guards]
    )
    found: list[list[asyncpg.Record]] = [[] for _ in guards]
    for row in rows:
        found[row["position"] - 1].append(row)
    return [guard for guard, own in zip(guards, found, strict=True) if not guard.is_in_place(own)]


async def skipped_by_replicas(connection: Connection, store: str) -> list[str]:
    """Name the tables whose guard does not fire under `session_replication_role = replica`."""
    return [table for (table,) in await connection.fetch(SQL["not_always"], label(store))]


async def migrate(connection: Connection) -> None:
    """Bring the guard's schema up to date. Every guarded write reads it, so this too is brief."""
    await run_briefly(connection, GUARD_SCHEMA.script(), "a guarded table")


async def install(connection: Connection, guards: Sequence[TableGuard]) -> None:
    """Put each missing guard in place, never making a busy table's users wait for long."""
    for guard in await missing(connection, guards):
        await run_briefly(connection, guard.script(), guard.relation)


async def run_briefly(connection: Connection, script: str, relation: str) -> None:
    """Run DDL under a short lock timeout, and retry with backoff.

    While DDL waits for a table's lock, the host's own statements queue behind it.
    """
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
