"""The `postgres` kind of store: a host's own tables, behind the guard."""

from delenda.stores.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
