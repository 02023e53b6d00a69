"""API keys, and the console sessions that they open."""

from __future__ import annotations

from delenda.admin.area import UnboundArea
from delenda.ledger import api_keys
from delenda.ledger.api_keys import ApiKey, Role
from delenda.ledger.setups import recorded_stores
from delenda.model.errors import InvalidInput
from delenda.model.target import DEFAULT_TENANT, MemoryScope

__all__ = ["ApiKey", "ApiKeys", "Role", "Sessions"]


class ApiKeys(UnboundArea):
    async def create(
        self,
        name: str,
        role: str,
        *,
        tenant: str | None = None,
        store: str | None = None,
        user: str | None = None,
    ) -> tuple[ApiKey, str]:
        """Make a key. Its secret, which comes with it, cannot be shown again."""
        if store is not None:
            known = {*self._runtime.registry.current().stores, *await recorded_stores(self._ledger)}
            if store not in known:
                names = ", ".join(sorted(known)) or "none"
                raise InvalidInput(f"no store has that name; the configuration has {names}")
        if user is not None:
            scope = MemoryScope(DEFAULT_TENANT if tenant is None else tenant, user)
            self._authority.require_writable(self._runtime, scope, named=True)
        return await api_keys.create(
            self._ledger,
            name,
            role,
            by=self._authority.actor,
            tenant=tenant,
            store=store,
            user=user,
        )

    async def in_force(self) -> list[ApiKey]:
        return await api_keys.in_force(self._ledger)

    async def find(self, secret: str) -> ApiKey | None:
        return await api_keys.find(self._ledger, secret)

    async def revoke(self, name: str) -> None:
        await api_keys.revoke(self._ledger, name, by=self._authority.actor)


class Sessions(UnboundArea):
    async def open(self, key: ApiKey) -> str:
        """Start a session, and return its secret."""
        return await api_keys.open_session(self._ledger, key)

    async def find(self, session: str) -> ApiKey | None:
        """The key behind a session, as long as both are in force."""
        return await api_keys.find_session(self._ledger, session)

    async def close(self, session: str) -> None:
        await api_keys.close_session(self._ledger, session)

    def cookie_name(self, kind: str) -> str:
        # Cookies ignore the port, and two stacks may run on one machine.
        return f"delenda_{kind}_{self._ledger.installation.hex[:8]}"

    def form_token(self, cookie: str) -> str:
        """The token against cross-site request forgery that goes with this cookie."""
        return self._ledger.keys.digest("form", cookie).hex()

    def seal_search(self, session: str, plain: bytes) -> bytes:
        """Encrypt what was typed, so that it opens in this session only."""
        return self._ledger.keys.seal(plain, f"search/{session}")

    def unseal_search(self, session: str, sealed: bytes) -> bytes:
        return self._ledger.keys.unseal(sealed, f"search/{session}")
