"""What the guard would do to the host's replication and backups, and how to prevent it."""

from __future__ import annotations

from delenda.database.guard import triggers
from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.pool import Connection
from delenda.database.sql import literal, queries
from delenda.model.status import Finding
from delenda.stores.postgres.guard.options import GuardOptions

SQL = queries(__file__)

NOT_ALWAYS = (
    "its guard does not fire under session_replication_role = replica, since it was installed "
    "without the table's owner"
)


async def findings(connection: Connection, store: str, options: GuardOptions) -> list[Finding]:
    """List what an administrator should know or do, now that the guards are in this database."""

    def _warning(code: str, message: str) -> Finding:
        return Finding(level="warning", code=code, store=store, message=message)

    published = await publications(connection, options)
    roles = await connection.fetch(SQL["backup_roles"])
    weaker = await triggers.skipped_by_replicas(connection, store)
    return [
        *(_warning("PUBLICATION_AT_RISK", text) for text in published),
        *(_warning("BACKUP_ROLE", _cannot_dump(role, owner)) for role, owner in roles),
        *(_warning("GUARD_WEAKER", f"{table}: {NOT_ALWAYS}") for table in weaker),
    ]


async def publications(connection: Connection, options: GuardOptions) -> list[str]:
    """Describe each publication that would take in the guard's tables, and is not allowed to."""
    names = sorted(name for (name,) in await connection.fetch(SQL["publications"]))
    return [_published(name) for name in names if name not in options.allow_publications]


def publication_probe(options: GuardOptions) -> str:
    """Build the same test as a DO block, for a script that would add tables.

    IF <a migration is due> THEN FOR name IN <publications> LOOP RAISE …; END LOOP; END IF;
    """
    allowed = ", ".join(map(literal, options.allow_publications))
    body = f"""DECLARE name text; BEGIN
IF to_regclass('delenda_guard.migrations') IS NOT NULL THEN
    IF (SELECT max(version) FROM delenda_guard.migrations) >= {max(GUARD_SCHEMA.migrations)} THEN
        RETURN;
    END IF;
END IF;
FOR name IN {SQL["publications"]} LOOP
    IF name <> ALL (ARRAY[{allowed}]::text[]) THEN
        RAISE USING MESSAGE = format({literal(_published("%1$s"))}, name);
    END IF;
END LOOP;
END"""
    return f"DO {literal(body)};\n"


def _published(name: str) -> str:
    return (
        f"the publication {name} takes in the guard's tables, and a subscriber that lacks them "
        "stops; have it list its tables or schemas instead, or apply `delenda setup --sql` on "
        f'each subscriber and then set allow_publications = ["{name}"] on the store'
    )


def _cannot_dump(role: str, owner: str) -> str:
    grants = " ".join(
        f"GRANT SELECT ON ALL {kind} IN SCHEMA delenda_guard TO {role}; "
        f"ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA delenda_guard "
        f"GRANT SELECT ON {kind} TO {role};"
        for kind in ("TABLES", "SEQUENCES")
    )
    return (
        f"pg_dump now fails for {role}, which cannot read the guard's schema; if it takes backups, "
        f"run: GRANT USAGE ON SCHEMA delenda_guard TO {role}; {grants}"
    )
