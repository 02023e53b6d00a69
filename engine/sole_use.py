"""Whether a person's identifiers are theirs alone. What goes by a shared one may be another's."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from delenda.model.codes import Code
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked
from delenda.stores.kit.directory import Account
from delenda.stores.registry import LoadedConfig

Holders = Mapping[Identifier, Collection[Account]]
"""Identifiers, each with the accounts that have it."""


async def identified(configuration: LoadedConfig, target: Target) -> Target:
    """The target with its account's present identifiers too. Blocks if one is shared."""
    directory = configuration.directory
    if directory is None or not target.is_person:
        return target
    (read,) = await directory.identifiers([target]) if target.user else [None]
    own = sorted({*target.identifiers, *(read or ())})
    holders = dict(zip(own, await directory.accounts(own), strict=True))
    return with_identifiers(target, require_unshared(configuration, target, holders))


def require_unshared(
    configuration: LoadedConfig, target: Target, holders: Holders
) -> list[Identifier]:
    """Return the target's identifiers as stores get them, or block if one is another's too."""
    if shared := shared_among(configuration, target, holders):
        raise _objection(target, shared)
    return [
        replace(identifier, in_other_tenant=bool(_others(target, accounts)))
        for identifier, accounts in holders.items()
    ]


def shared_among(configuration: LoadedConfig, target: Target, holders: Holders) -> set[Identifier]:
    """Another tenant's account counts only if some mapping matches in every tenant."""
    return {
        identifier
        for identifier, accounts in holders.items()
        for other in _others(target, accounts)
        if other.is_in_tenant_of(target)
        or identifier.name in configuration.identifiers_in_any_tenant
    }


def _others(target: Target, accounts: Iterable[Account]) -> list[Account]:
    return [a for a in accounts if not (a.is_in_tenant_of(target) and a.user == target.user)]


def _objection(target: Target, shared: Iterable[Identifier]) -> StoreBlocked:
    names = " and ".join(sorted({identifier.name for identifier in shared}))
    if target.kind == "identifier":
        hint = f"an account now has this guest's {names}; cancel, and make the request again"
    else:
        hint = (
            f"another account has this person's {names}, so what is under it may be theirs; change "
            "or blank it in one of the accounts, then retry, or cancel and make the request again"
        )
    return StoreBlocked(Code.IDENTIFIER_SHARED, hint)
