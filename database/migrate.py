"""Numbered SQL migrations, safe to run twice or at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from delenda.database.pool import Connection
from delenda.database.sql import literal
from delenda.model.errors import ConfigError

_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('delenda.migrations', 0));"


@dataclass(frozen=True)
class Schema:
    name: str
    folder: Path

    @cached_property
    def migrations(self) -> dict[int, Path]:
        return {int(path.name.split("_")[0]): path for path in sorted(self.folder.glob("*.sql"))}

    def script(self) -> str:
        """All of the migrations, as SQL to run in one transaction. Applied ones skip themselves."""
        steps = [
            _LOCK,
            f"""DO $setup$ BEGIN
IF to_regnamespace('{self.name}') IS NULL THEN CREATE SCHEMA {self.name}; END IF;
IF to_regclass('{self.name}.migrations') IS NULL THEN
    CREATE TABLE {self.name}.migrations (
        version integer PRIMARY KEY,
        name text NOT NULL,
        applied_at timestamptz NOT NULL DEFAULT now()
    );
END IF;
END $setup$;""",
        ]
        for version, path in self.migrations.items():
            steps.append(f"""DO $setup$ BEGIN
IF NOT EXISTS (SELECT FROM {self.name}.migrations WHERE version = {version}) THEN
EXECUTE $migration$
{path.read_text(encoding="utf-8")}$migration$;
INSERT INTO {self.name}.migrations (version, name) VALUES ({version}, {literal(path.stem)});
END IF;
END $setup$;""")
        return "\n\n".join(steps) + "\n"

    async def migrate(self, connection: Connection) -> None:
        async with connection.transaction():
            await connection.execute(self.script())

    async def is_current(self, connection: Connection) -> bool:
        """Whether every migration of this release is applied. A newer schema is fine."""
        if not await connection.fetchval("SELECT to_regclass($1)", f"{self.name}.migrations"):
            return False
        applied = await connection.fetch(f"SELECT version FROM {self.name}.migrations")
        return set(self.migrations) <= {row["version"] for row in applied}

    async def require(self, connection: Connection, label: str) -> None:
        if not await self.is_current(connection):
            raise ConfigError(f"{label} is not set up for this release; run `delenda setup`")
