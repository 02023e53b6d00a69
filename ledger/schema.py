"""The ledger's schema, as numbered migrations."""

from __future__ import annotations

from pathlib import Path

from delenda.database.migrate import Schema

LEDGER_SCHEMA = Schema("delenda", Path(__file__).parent / "migrations")
