"""PostgreSQL's errors as the store's own. Their text may quote a row, so only names are kept."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg

from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked, StoreError, StoreUnavailable


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except asyncpg.PostgresError as error:
        raise _translate(error) from None


def _translate(error: asyncpg.PostgresError) -> StoreError:
    state = error.sqlstate or ""
    fields = error.as_dict()
    constraint, table = fields.get("constraint_name"), fields.get("table_name")
    # A trigger can raise any code with any names, but PostgreSQL says who raised it.
    from_host = fields.get("server_source_function") == "exec_stmt_raise"
    if state in ("23503", "23001") and not from_host:
        return StoreBlocked(
            Code.FOREIGN_KEY,
            f"the foreign key {constraint} of {table} stops the delete; give that table a rule, "
            "which `delenda preview` suggests",
        )
    if state.startswith("23") and not from_host:
        what = constraint or fields.get("column_name") or "a domain"
        return StoreBlocked(
            Code.CONSTRAINT_VIOLATED,
            f"the purge breaks the constraint on {what} of {table or 'a table'}; "
            "relax it, or change what is cleared",
        )
    if state == "42501" and not from_host:
        return StoreBlocked(
            Code.PRIVILEGE_MISSING,
            "this role lacks a privilege, or row-level security hides rows from it; "
            "run `delenda check`, and see the grants in docs/postgres-roles.md",
        )
    if state in ("55P03", "40P01", "40001", "57014"):
        return StoreUnavailable(
            f"another transaction's locks, or a timeout, stopped a statement (SQLSTATE {state}); "
            "it is tried again",
            reason=Code.STORE_BUSY,
        )
    if from_host or state.startswith(("P0", "0A", "22", "27", "42", "55")):
        return StoreBlocked(
            Code.STATEMENT_REFUSED,
            f"PostgreSQL, or a trigger or rule of the host's, refused a statement (SQLSTATE "
            f"{state}); see the server's log, then retry",
        )
    return StoreUnavailable(
        f"PostgreSQL raised SQLSTATE {state}; see the server's log", reason=Code.STORE_ERROR
    )
