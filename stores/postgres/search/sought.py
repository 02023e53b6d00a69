"""Which of a person's values are searched for, going by the people's table and its rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from delenda.database.pool import Connection
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.search.traces import ID
from delenda.stores.rules.mapping import TableMapping
from delenda.stores.rules.tokens import Token


@dataclass
class Wanted:
    """One person's values, and for the receipt why any are left out."""

    values: dict[Token, str] = field(default_factory=dict)
    omitted: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, value: str) -> None:
        if value.strip():
            self.values.setdefault(Token.of(value, name), name)

    def distinctive(self) -> Wanted:
        strong = {token: name for token, name in self.values.items() if token.distinctive}
        weak = (name for token, name in self.values.items() if token not in strong)
        why = "it is too short or too common to tell from other people's data"
        return Wanted(strong, self.omitted | dict.fromkeys(weak, why))

    @property
    def statements(self) -> list[Statement]:
        return [
            Statement(kind="not_searched", subject=f"the person's {name}", text=why)
            for name, why in self.omitted.items()
        ]


def wanted(target: Target, accounts: TableMapping, *, id_in_other_tenant: bool = False) -> Wanted:
    """Gather a target's values. `accounts` is the rule of the people's table."""
    found, shared = Wanted(), "an account in another tenant has it too"
    for each in target.identifiers:
        if each.in_other_tenant:
            found.omitted[each.name] = shared
        else:
            found.add(each.name, each.value)
    if target.user and target.user.strip():
        if id_in_other_tenant:
            found.omitted[ID] = shared
        elif accounts.action == "update" and Token.of(target.user).shape not in ("email", "phone"):
            found.omitted[ID] = f"it leads only to an anonymised row of {accounts.relation}"
        else:
            found.add(ID, target.user)
    return found


async def in_other_tenants(
    connection: Connection, accounts: BoundTable, targets: Sequence[Target]
) -> set[Target]:
    """Find the users whose ID another tenant's account has as well."""
    users = [target for target in targets if target.user and not target.every_tenant]
    if not users or not {"tenant", "user"} <= accounts.fields.keys():
        return set()
    user, tenant = accounts.fields["user"], accounts.fields["tenant"]
    rows = await connection.fetch(
        "SELECT w.n FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS w (member, tenant, n) "
        f"JOIN {accounts.sql} AS r ON {user.near('r', 'w.member')} "
        f"AND {tenant.text('r')} <> w.tenant",
        [target.user for target in users],
        [target.tenant for target in users],
    )
    return {users[n - 1] for (n,) in rows}
