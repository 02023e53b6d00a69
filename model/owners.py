"""What a target means for a mapping that knows only some of the owner's fields.

Every store asks here, so that all of them agree on who is meant.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.person import Identifier
from delenda.model.target import Target, names_tenant

OwnerField = Literal["tenant", "user", "thread", "source"]
OWNER_FIELDS: tuple[OwnerField, ...] = ("tenant", "user", "thread", "source")

Selection = dict[OwnerField, str | None]
"""The value that each field must equal. None: the field must be absent, NULL or empty."""


@dataclass(frozen=True, slots=True)
class Owners:
    """The owner's fields that one mapping (a table, a key pattern, an index) can tell."""

    fields: frozenset[OwnerField]
    any_tenant: bool = False
    identifiers: frozenset[str] = frozenset()
    """The names of the identifiers by which it finds a person, besides or instead of their ID."""

    @classmethod
    def of(
        cls,
        fields: Iterable[OwnerField],
        *,
        any_tenant: bool = False,
        identifiers: Iterable[str] = (),
    ) -> Owners:
        """Raises ValueError, for a validator to report, if the fields name nobody."""
        known, names = frozenset(fields), frozenset(identifiers)
        if "thread" in known and "user" not in known:
            raise ValueError("a thread alone does not tell whose it is; map the user too")
        if not (known & {"tenant", "user"} or names):
            raise ValueError("map a user or a tenant")
        if any_tenant and "tenant" in known:
            raise ValueError("any_tenant ignores the tenant; give one or the other")
        return cls(known, any_tenant, names)

    def applies(self, target: Target) -> bool:
        """Whether the mapping can hold something of the target's, by an ID or an identifier."""
        return self.select(target) is not None or bool(self.identifiers and target.is_person)

    def select_by_identifier(self, target: Target) -> list[tuple[Identifier, Selection]]:
        """Each identifier of the target's that the mapping knows, with the tenant to match too."""
        scoped = "tenant" in self.fields and not target.every_tenant
        return [
            (identifier, {"tenant": target.tenant} if scoped else {})
            for identifier in target.identifiers
            if identifier.name in self.identifiers
        ]

    def select(self, target: Target) -> Selection | None:
        """The IDs to match, never empty; or None where the target is narrower than the mapping."""
        if target.kind == "identifier":
            return None
        if target.kind == "tenant":
            if "tenant" not in self.fields:
                raise TargetRefused("it does not record the tenant")
            return {"tenant": target.tenant}
        wanted: Selection = {"tenant": target.tenant, "user": target.user}
        if target.every_tenant:
            del wanted["tenant"]
        if target.kind != "user":
            wanted["thread"] = target.thread
        if target.kind == "source":
            wanted["source"] = target.source
        if any(
            value is not None and field not in self.fields
            for field, value in wanted.items()
            if field != "tenant"
        ):
            return None
        if target.user is None and "tenant" not in self.fields:
            return None
        return {field: value for field, value in wanted.items() if field in self.fields}


def check_tenancy(mappings: Mapping[str, Owners]) -> None:
    """Either every mapping names a tenant or none does, leaving aside those with `any_tenant`."""
    named, unnamed = _by_tenancy(mappings)
    if named and unnamed:
        raise ConfigError(
            f"{named[0]} names a tenant but {unnamed[0]} does not; map its tenant, "
            "or set any_tenant = true there if user IDs are unique across tenants"
        )


def check_tenant(target: Target, mappings: Mapping[str, Owners]) -> None:
    """Refuse a target whose tenant, or lack of one, some mapping would misread."""
    named, unnamed = _by_tenancy(mappings)
    if named and not (names_tenant(target) or target.every_tenant):
        raise TargetRefused(f"{named[0]} is kept by tenant, so the target must name its tenant")
    if unnamed and target.tenant != "default":
        raise TargetRefused(
            f"{unnamed[0]} does not record a tenant, so only the tenant 'default' is accepted"
        )


def accepts_only_default_tenant(mappings: Mapping[str, Owners]) -> bool:
    """Whether `check_tenant` refuses every tenant but "default"."""
    return bool(_by_tenancy(mappings)[1])


def check_target(target: Target, mappings: Mapping[str, Owners]) -> None:
    """Refuse a target that some mapping would misread or could not express."""
    check_tenant(target, mappings)
    for name, owners in mappings.items():
        try:
            owners.select(target)
        except TargetRefused as refusal:
            raise TargetRefused(
                f"{name} cannot express this target: {refusal}; delete its users one by one"
            ) from None


def _by_tenancy(mappings: Mapping[str, Owners]) -> tuple[list[str], list[str]]:
    named = [name for name, owners in mappings.items() if "tenant" in owners.fields]
    unnamed = [
        name
        for name, owners in mappings.items()
        if "tenant" not in owners.fields and not owners.any_tenant
    ]
    return named, unnamed
