"""User IDs that cannot be anyone's: an email among integers, or a number yet to be issued.

A request for the first would be signed `not_found` while the person's rows stay. One for the second
would leave a fence that locks out whoever is later given that number.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from uuid import UUID

from delenda.database.pool import Connection
from delenda.database.sql import identifier, queries
from delenda.model.config_file import PersonSettings
from delenda.model.person import ignores_case
from delenda.model.target import Target
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.plan_cache import PlanCache
from delenda.stores.postgres.schema.id_types import Reader
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.steps import reading
from delenda.stores.rules.mapping import TableName

SQL = queries(__file__)

_NUMBER = re.compile(r"[1-9][0-9]*")
_USE_IDENTIFIER = "give the user's ID, or name the person with --identifier"

Keys = list[tuple[BoundTable, Reader]]


class UnknownIds:
    """Remembers what it has read, so that an ordinary ID costs no query. A doubt is read afresh."""

    def __init__(self, plans: PlanCache, person: PersonSettings | None) -> None:
        self._plans = plans
        self._person = person
        self._keys: Keys | None = None
        self._issued: float = 0
        """No sequence is known to be below this."""

    async def doubts(self, targets: Sequence[Target]) -> list[str | None]:
        if self._keys is None or any(self._doubt(target.user) for target in targets):
            with translated():
                async with reading(self._plans.database) as connection:
                    keys = self._user_columns((await self._plans.read(connection)).plan)
                    self._keys, self._issued = keys, await _issued(connection, keys)
        return [self._doubt(target.user) for target in targets]

    def _user_columns(self, plan: Plan) -> Keys:
        """The people's key, if there is a people's table here; or else every owner column."""
        people = self._person and TableName.parse(self._person.table)
        return [
            (bound, bound.fields["user"])
            for bound in plan.tables
            if "user" in bound.fields and not bound.mapping.identifier
            if not people or (bound.mapping.relation == people and not bound.mapping.mention)
        ]

    def _doubt(self, user: str | None) -> str | None:
        if user is None or not self._keys:
            return None
        types = [reader.type for _, reader in self._keys]
        families = {type_.family for type_ in types}
        if any(type_.respells(user) for type_ in types):
            return None  # The fence step says how to spell it.
        if "@" in user and (families <= {"integer", "numeric", "uuid"} or self._has_other_emails()):
            declare = "" if self._person else ", once [person] says where emails are"
            return f"the user ID looks like an email address; {_USE_IDENTIFIER} email=…{declare}"
        if self._person and not any(_may_hold(family, user) for family in families):
            return f"the user ID is not of the type of the people's key; {_USE_IDENTIFIER}"
        if _NUMBER.fullmatch(user) and int(user) > self._issued:
            return (
                "no user has been given this number yet, and its fence would lock out whoever "
                "gets it; check the ID"
            )
        return None

    def _has_other_emails(self) -> bool:
        """Whether `[person]` keeps emails apart from the key."""
        assert self._keys
        columns = self._person.columns if self._person else []
        emails = {column for name, _, column in columns if ignores_case(name)}
        return bool(emails) and not any(reader.name in emails for _, reader in self._keys)


def _may_hold(family: str, user: str) -> bool:
    try:
        {"integer": int, "uuid": UUID}.get(family, str)(user)
    except ValueError:
        return False
    return True


async def _issued(connection: Connection, keys: Keys) -> float:
    """The highest ID that these columns' sequences have given out, or infinity if that is unknown.

    It is unknown without a sequence, without the right to read one, and if rows are ahead of it.
    """
    rows = await connection.fetch(
        SQL["sequences"], [bound.table.oid for bound, _ in keys], [r.name for _, r in keys]
    )
    if not rows or not all(row["usable"] for row in rows):
        return float("inf")
    reached: list[float] = []
    for row in rows:
        issued, highest = await connection.fetchrow(
            f"SELECT last_value - (NOT is_called)::integer, "
            f"(SELECT max({identifier(row['key'])}) FROM {row['relation']}) FROM {row['sequence']}"
        ) or (0, 0)
        reached.append(issued if issued >= (highest or 0) else float("inf"))
    return max(reached)
