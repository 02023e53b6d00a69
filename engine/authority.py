"""What one caller may reach: every tenant, or the one that it is bound to."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from delenda.engine.runtime import Runtime
from delenda.model.errors import ConfigError, Forbidden
from delenda.model.owners import check_tenant
from delenda.model.target import MemoryScope, Target, names_tenant


@dataclass(frozen=True)
class Authority:
    actor: str
    tenant: str | None = field(repr=False)
    within: str
    """The path of the tenant that the caller is bound to, or else the empty path."""

    def require_tenant_of(self, target: Target) -> None:
        if self.tenant not in (None, target.tenant):
            raise Forbidden("this caller is bound to another tenant")

    def require_in_stores(self, runtime: Runtime, target: Target) -> None:
        """Refuse a target that could reach, in some store, beyond the caller's tenant."""
        self.require_tenant_of(target)
        if self.tenant is not None and runtime.registry.current().any_tenant:
            raise Forbidden(
                "a mapping has any_tenant, so a caller bound to one tenant could reach another's "
                "users; use a caller that is not bound"
            )

    def require_writable(
        self, runtime: Runtime, scope: MemoryScope, *, named: bool = False
    ) -> None:
        """Refuse a writer or a lease under a tenant that no deletion may name.

        What was written there would escape every deletion. Unless the tenant must be `named`,
        one that is left out is "default".
        """
        target = Target.for_scope(scope)
        self.require_tenant_of(target)
        if not named and not names_tenant(target):
            target = Target.for_scope(MemoryScope("default", scope.user, scope.thread))
        with suppress(ConfigError):  # a broken file must not stop the host's writes
            check_tenant(target, runtime.registry.current().mappings)

    def require_unbound(self) -> None:
        if self.tenant is not None:
            raise Forbidden("this concerns every tenant, and the caller is bound to one")
