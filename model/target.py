"""Whose data is meant: scopes, and the targets of a deletion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from delenda.model.errors import InvalidInput
from delenda.model.person import Identifier, bare_address, check_identifier_name, ignores_case

MAX_ID_LENGTH = 512

TargetKind = Literal["tenant", "user", "thread", "scope", "source", "identifier"]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class _Unnamed(str):
    """The default of a `tenant` argument: equal to "default", but told apart from it."""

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
    tenant_named: bool = field(default=True, compare=False, repr=False)
    """False if the tenant was left out. It sets itself, and is a field so that JSON carries it."""

    def __post_init__(self) -> None:
        check_id("tenant", self.tenant)
        if isinstance(self.tenant, _Unnamed) or (
            self.tenant == "default" and not self.tenant_named
        ):
            object.__setattr__(self, "tenant", DEFAULT_TENANT)
        object.__setattr__(self, "tenant_named", self.tenant is not DEFAULT_TENANT)
        if self.user is not None:
            check_id("user ID", self.user)
        if self.thread is not None:
            check_id("thread ID", self.thread)
            if self.user is None:
                raise InvalidInput("a thread belongs to a user; name the user too")

    def __setstate__(self, state: list[Any]) -> None:
        """Unpickle through the constructor, which fills in a field that older pickles lack."""
        MemoryScope.__init__(self, *state)


@dataclass(frozen=True, slots=True)
class Target:
    """What a request deletes. Make one with a `for_…` method."""

    kind: TargetKind
    scope: MemoryScope
    source: str | None = None
    identifiers: tuple[Identifier, ...] = field(default=(), repr=False)
    """What else names the person. Delenda fills these in for the stores, from `[person]`."""
    every_tenant: bool = field(default=False, repr=False)
    """The person in all tenants, whatever `tenant` says. Delenda sets this, too."""

    def __post_init__(self) -> None:
        if not isinstance(self.scope, MemoryScope):
            raise InvalidInput("a target needs a MemoryScope")
        object.__setattr__(self, "identifiers", tuple(self.identifiers))  # JSON gives a list.
        if not all(isinstance(each, Identifier) for each in self.identifiers):
            raise InvalidInput("name an identifier with Target.for_identifier")
        fits = {
            "tenant": self.user is None,
            "user": self.user is not None and self.thread is None,
            "thread": self.thread is not None,
            "scope": self.thread is None,
            "source": True,
            "identifier": self.user is None,
        }
        if not fits.get(self.kind) or (self.source is not None and self.kind != "source"):
            raise InvalidInput(
                "these IDs do not fit that kind of target; use a Target.for_… method"
            )
        if self.kind == "source":
            check_id("source ID", self.source)
        if (self.identifiers or self.every_tenant) and not self.is_person:
            raise InvalidInput("only a whole person has identifiers, or is in every tenant")

    def __setstate__(self, state: list[Any]) -> None:
        """Unpickle through the constructor, which fills in the fields that older pickles lack."""
        Target.__init__(self, *state)

    @classmethod
    def for_user(cls, user: str, tenant: str = DEFAULT_TENANT) -> Target:
        """The user, with every thread."""
        return cls("user", MemoryScope(tenant, check_id("user ID", user)))

    @classmethod
    def for_identifier(cls, name: str, value: str, tenant: str = DEFAULT_TENANT) -> Target:
        """Whoever has this identifier of `[person]`: one account, or else a guest."""
        check_id(check_identifier_name(name), value)
        identifier = Identifier(name, bare_address(name, value) if ignores_case(name) else value)
        return cls("identifier", MemoryScope(tenant), identifiers=(identifier,))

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

    @property
    def is_person(self) -> bool:
        """Whether it is a whole user or a guest, to whom identifiers apply."""
        return self.kind in ("user", "identifier")


def with_identifiers(target: Target, identifiers: Iterable[Identifier]) -> Target:
    """The same target, known by these identifiers and no others."""
    return replace(target, identifiers=tuple(sorted(set(identifiers))))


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
    identifier: tuple[str, str] | None = None,
) -> Target:
    """The target that flags, form fields or a request body describe. Omissions never widen it."""
    if identifier is not None:
        if exact or whole_tenant or (user, thread, source) != (None, None, None):
            raise InvalidInput("an identifier names a whole person, so it goes only with a tenant")
        return Target.for_identifier(*identifier, DEFAULT_TENANT if tenant is None else tenant)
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

    def optional(name: str, value: str | None) -> str | None:
        return None if value is None else spell(name, value)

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
            in_tenant = target.every_tenant or target.tenant == scope.tenant
            return in_tenant and target.user == scope.user
        case "source" | "identifier":
            return False
        case _:
            return target.scope == scope


def overlaps(one: Target, other: Target) -> bool:
    """Whether one covers the other, or they have an identifier in common in some tenant."""
    if one == other or covers(one, other.scope) or covers(other, one.scope):
        return True
    folded = [{(each.name, each.folded) for each in target.identifiers} for target in (one, other)]
    same_tenant = one.every_tenant or other.every_tenant or one.tenant == other.tenant
    return same_tenant and not folded[0].isdisjoint(folded[1])
