"""From the target that a caller names to the one that a request, a hold or a preview is about."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from delenda.engine.runtime import Runtime
from delenda.model.errors import ConfigError, DelendaError, InvalidInput, TargetRefused, Unavailable
from delenda.model.owners import check_tenant
from delenda.model.target import MemoryScope, Target, with_identifiers
from delenda.stores.base import StoreBlocked, as_store_error
from delenda.stores.kit.directory import Account, Directory
from delenda.stores.registry import LoadedConfig

_HOLD_SECONDS = 5


async def resolve(runtime: Runtime, named: Sequence[Target]) -> list[Target | TargetRefused]:
    """Give each target its account, if it names an identifier; or say why it is refused.

    Raises Unavailable if that needs the people's table, and it cannot be read.
    """
    configuration = runtime.registry.current()
    targets = [_checked(configuration, configuration.widen(_as_named(target))) for target in named]
    asked = {
        n: t for n, t in enumerate(targets) if isinstance(t, Target) and t.kind == "identifier"
    }
    if asked:
        async with _directory(runtime, configuration) as directory:
            found = await directory.accounts([t.identifiers[0] for t in asked.values()])
        for (n, target), accounts in zip(asked.items(), found, strict=True):
            owner = _owner(target, accounts)
            targets[n] = _checked(configuration, owner) if isinstance(owner, Target) else owner
    return targets


async def resolve_one(runtime: Runtime, named: Target) -> Target:
    (target,) = await resolve(runtime, [named])
    if isinstance(target, TargetRefused):
        raise target
    return target


async def for_hold(runtime: Runtime, named: Target) -> Target:
    """The target to hold, with its identifiers. An outage stops no hold on a user."""
    configuration = runtime.registry.current()
    target = configuration.widen(_as_named(named))
    check_tenant(target, configuration.mappings)
    if named.kind == "identifier":
        target = await resolve_one(runtime, named)
    with suppress(DelendaError, TimeoutError):
        async with asyncio.timeout(_HOLD_SECONDS):
            target = await _with_present_identifiers(runtime, target)
    return target


def for_reopen(runtime: Runtime, named: Target) -> Target:
    if named.kind == "identifier":
        raise InvalidInput(
            "an identifier is fenced only until its request completes; name the user"
        )
    return runtime.registry.current().widen(_as_named(named))


async def _with_present_identifiers(runtime: Runtime, target: Target) -> Target:
    """The target, with the identifiers that its account now has as well."""
    configuration = runtime.registry.current()
    if target.kind != "user" or configuration.directory is None:
        return target
    async with _directory(runtime, configuration) as directory:
        (found,) = await directory.identifiers([target])
    return with_identifiers(target, [*target.identifiers, *(found or ())])


def _as_named(target: Target) -> Target:
    """Refuse the fields that are Delenda's to fill in. A caller's could reach a bystander."""
    if target.every_tenant or len(target.identifiers) != (target.kind == "identifier"):
        raise InvalidInput("make the target with a Target.for_… method")
    return target


def _checked(configuration: LoadedConfig, target: Target) -> Target | TargetRefused:
    try:
        configuration.check_target(target)
    except TargetRefused as refusal:
        return refusal
    return target


def _owner(target: Target, accounts: set[Account]) -> Target | TargetRefused:
    users = [account.user for account in accounts if account.is_in_tenant_of(target)]
    if len(users) > 1:
        name = target.identifiers[0].name
        return TargetRefused(f"{len(users):,} accounts have this {name}; name one with --user")
    if not users:
        return target
    return replace(target, kind="user", scope=MemoryScope(target.tenant, users[0]))


@asynccontextmanager
async def _directory(runtime: Runtime, configuration: LoadedConfig) -> AsyncIterator[Directory]:
    """The people's table, with its trouble raised as the errors that callers know."""
    assert configuration.directory is not None
    try:
        async with asyncio.timeout(runtime.look_seconds(configuration)):
            yield configuration.directory
    except Exception as raised:
        error = as_store_error(raised)
        kind = ConfigError if isinstance(error, StoreBlocked) else Unavailable
        raise kind(f"the people's table cannot be read: {error.hint}") from None
