"""A person's full name, which `redact` takes from the rows that are shown to be about them.

A name is no identifier: others have it too, so it selects no row and is never fenced. It is noted
at the drain, since a rule may be added, or a row be written, after the account has gone. The
ledger drops that note when the request ends.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from delenda.database.pool import Connection
from delenda.database.sql import identifier
from delenda.model.person import FULL_NAME, Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import Job
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query
from delenda.stores.rules.mapping import TableMapping

_WHOLE = ("fullname", "displayname", "realname")
_FIRST = ("firstname", "givenname", "forename")
_LAST = ("lastname", "surname", "familyname")


async def read(
    connection: Connection,
    plan: Plan,
    accounts: TableMapping,
    targets: Sequence[Target],
    *,
    surnames: bool = False,
) -> list[set[str]]:
    """Read the names in each person's account and profiles. The targets are of one shape."""
    found: list[set[str]] = [set() for _ in targets]
    for bound in plan.purged:
        mapping, columns = bound.mapping, bound.table.columns
        one_each = any(mapping.holds("user", c) and columns[c].unique for c in mapping.selects_by)
        if not (one_each or mapping is accounts) or mapping.mention:
            continue
        # A person's one cart or workspace has a `name` too.
        personal = mapping is accounts or any(
            word in plain(bound.table.name) for word in ("profile", "person", "people")
        )
        whole = (*_WHOLE, "name") if personal else _WHOLE
        values = _cells(bound, whole) + (_cells(bound, _LAST) if surnames else [])
        values += [
            f"{a} || ' ' || {b}" for a in _cells(bound, _FIRST) for b in _cells(bound, _LAST)
        ]
        if values and mapping.applies(targets[0]):
            query = Query(targets)
            rows = query.owned(bound, "r")
            sql = f"SELECT {rows.job}, {', '.join(values)} FROM {rows.sql(f'{bound.sql} AS r')}"
            for job, *names in await connection.fetch(sql, *query.arguments):
                found[job - 1].update(name.strip() for name in names if name and name.strip())
    return found


def _cells(bound: BoundTable, names: Sequence[str]) -> list[str]:
    """Build the text of the columns so named. What `set` has put there is nobody's name."""
    written = {each.name: each.is_written("r") for each in bound.replacements}
    return [
        f"CASE WHEN NOT {written.get(name, 'false')} THEN r.{identifier(name)}::text END"
        for name in bound.table.columns
        if plain(name) in names
    ]


async def note(jobs: Sequence[Job], names: Sequence[set[str]]) -> None:
    for job, own in zip(jobs, names, strict=True):
        if own:
            await job.notes.add(FULL_NAME, sorted(own))


async def recalled(job: Job) -> Job:
    """The job, with the noted names among its target's identifiers, where `redaction` looks."""
    names = [Identifier(FULL_NAME, n) async for page in job.notes.pages(FULL_NAME) for n in page]
    return replace(job, target=with_identifiers(job.target, [*job.target.identifiers, *names]))
