"""The guard's schema, as numbered migrations."""

from __future__ import annotations

from pathlib import Path

from delenda.database.migrate import Schema

GUARD_SCHEMA = Schema("delenda_guard", Path(__file__).parent / "migrations")
