"""Whose data is meant: scopes, and the targets of a deletion."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from delenda.model.errors import InvalidInput

MAX_ID_LENGTH = 512

TargetKind = Literal["tenant", "user", "thread", "scope", "source"]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class _Unnamed(str):
    """The tenant of a caller who named none: equal to "default", but told apart from it."""

    __slots__ = ()


DEFAULT_TENANT: str = _Unnamed("default")


def check_id(what: str, value: object) -> str:
    """Return `value` if it can serve as an ID. It is never trimmed or otherwise respelled."""
    if not isinstance(value, str):
        raise InvalidInput(f"the {what} must be text, not {type(value).__name__}")
    if len(value) > MAX_ID_LENGTH:
        raise InvalidInput(f"the {what} is longer than {MAX_ID_LENGTH} characters")
    if not value.strip():
        raise InvalidInput(f"the {what} is blank; give 1 to {MAX_ID_LENGTH} characters")
    if _CONTROL.search(value):
        raise InvalidInput(f"the {what} contains a control character; give plain text")
    return value


@dataclass(frozen=True, slots=True)
class MemoryScope:
    """One exact place for data: a tenant, a user in it, or one of that user's threads."""

    tenant: str = DEFAULT_TENANT
    user: str | None = None
    thread: str | None = None

    def __post_init__(self) -> None:
        check_id("tenant", self.tenant)
        if self.user is not None:
            check_id("user ID", self.user)
        if self.thread is not None:
            check_id("thread ID", self.thread)
            if self.user is None:
                raise InvalidInput("a thread belongs to a user; name the user too")


@dataclass(frozen=True, slots=True)
class Target:
    """What a request deletes. Make one with a `for_…` method."""

    kind: TargetKind
    scope: MemoryScope
    source: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.scope, MemoryScope):
            raise InvalidInput("a target needs a MemoryScope")
        fits = {
            "tenant": self.user is None,
            "user": self.user is not None and self.thread is None,
            "thread": self.thread is not None,
            "scope": self.thread is None,
            "source": True,
        }
        if not fits.get(self.kind) or (self.source is not None and self.kind != "source"):
            raise InvalidInput(
                "these IDs do not fit that kind of target; use a Target.for_… method"
            )
        if self.kind == "source":
            check_id("source ID", self.source)

    @classmethod
    def for_user(cls, user: str, tenant: str = DEFAULT_TENANT) -> Target:
        """The user, with every thread."""
        return cls("user", MemoryScope(tenant, check_id("user ID", user)))

    @classmethod
    def for_thread(cls, user: str, thread: str, tenant: str = DEFAULT_TENANT) -> Target:
        """One thread."""
        return cls("thread", MemoryScope(tenant, user, check_id("thread ID", thread)))

    @classmethod
    def for_scope(cls, scope: MemoryScope) -> Target:
        """That scope and nothing under it."""
        # Nothing lies under a thread, so the two spellings are one command.
        return cls("scope" if getattr(scope, "thread", None) is None else "thread", scope)

    @classmethod
    def for_source(cls, scope: MemoryScope, source_id: str) -> Target:
        """One source in that scope, and all that was derived from it."""
        return cls("source", scope, source_id)

    @classmethod
    def for_tenant(cls, tenant: str) -> Target:
        """The whole account."""
        return cls("tenant", MemoryScope(tenant))

    @property
    def tenant(self) -> str:
        return self.scope.tenant

    @property
    def user(self) -> str | None:
        return self.scope.user

    @property
    def thread(self) -> str | None:
        return self.scope.thread


def names_tenant(target: Target) -> bool:
    """Whether the caller gave the tenant, rather than leaving it to the default."""
    return not isinstance(target.tenant, _Unnamed)


def choose_target(
    *,
    tenant: str | None = None,
    user: str | None = None,
    thread: str | None = None,
    source: str | None = None,
    exact: bool = False,
    whole_tenant: bool = False,
) -> Target:
    """The target that flags, form fields or a request body describe. Omissions never widen it."""
    if whole_tenant:
        if tenant is None:
            raise InvalidInput("name the tenant to delete a whole tenant")
        if exact or (user, thread, source) != (None, None, None):
            raise InvalidInput("a whole tenant takes no user, thread, source or exact scope")
        return Target.for_tenant(tenant)
    scope = MemoryScope(DEFAULT_TENANT if tenant is None else tenant, user, thread)
    if source is not None:
        return Target.for_source(scope, source)
    if thread is not None or (exact and (tenant, user) != (None, None)):
        return Target.for_scope(scope)
    if user is None:
        raise InvalidInput("name a user, or a tenant and say that the whole tenant is meant")
    return Target("user", scope)


def respell(target: Target, spell: Callable[[str, str], str]) -> Target:
    """The same kind of target, with `spell(field, id)` in place of each ID."""

    def optional(field: str, value: str | None) -> str | None:
        return None if value is None else spell(field, value)

    scope = MemoryScope(
        spell("tenant", target.tenant),
        optional("user", target.user),
        optional("thread", target.thread),
    )
    return Target(target.kind, scope, optional("source", target.source))


def covers(target: Target, scope: MemoryScope) -> bool:
    """Whether the target's deletion takes all of that scope."""
    match target.kind:
        case "tenant":
            return target.tenant == scope.tenant
        case "user":
            return (target.tenant, target.user) == (scope.tenant, scope.user)
        case "source":
            return False
        case _:
            return target.scope == scope
