"""Who is calling, and what they may do. The API and the console share this."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from starlette.requests import Request

from delenda.admin.api_keys import ApiKey, ApiKeys, Role, Sessions
from delenda.client import Delenda
from delenda.engine.dispatch import Dispatcher
from delenda.engine.one_reading import with_one_reading
from delenda.engine.runtime import Runtime
from delenda.model.config_file import ApiSettings
from delenda.model.errors import ConfigError, Forbidden
from delenda.model.target import MemoryScope
from delenda.service.api.limits import FAILED_SIGN_INS_PER_MINUTE, RateLimit
from delenda.service.api.problems import Refusal

Action = Literal[
    "read",
    "request",
    "operate",
    "acknowledge",
    "sign in",
    "use memory",
    "read memory",
    "act as its user",
]

ALLOWED: dict[Action, tuple[Role, ...]] = {
    "read": ("host", "operator", "read-only"),
    "request": ("host", "operator"),
    "operate": ("operator",),
    "acknowledge": ("operator", "acknowledger"),
    "sign in": ("operator", "read-only"),
    "use memory": ("host", "operator", "memory"),
    "read memory": ("operator", "memory"),
    "act as its user": ("memory",),
}


def require_role(role: Role, action: Action) -> None:
    if role not in ALLOWED[action]:
        roles = " or ".join(ALLOWED[action])
        raise Forbidden(f"this key's role is {role}; use one whose role is {roles}")


@dataclass(frozen=True)
class Caller:
    key: ApiKey
    client: Delenda
    """Acts under the key's name, and within its tenant."""
    settings: ApiSettings

    def may(self, action: Action) -> bool:
        return self.key.role in ALLOWED[action]

    def require(self, action: Action) -> None:
        require_role(self.key.role, action)

    def own_scope(self, thread: str | None = None) -> MemoryScope:
        """A memory key's user, or one of their threads. The tenant is always named."""
        self.require("act as its user")
        return MemoryScope(self.key.tenant or "default", self.key.user, thread)


class Authenticator:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._dispatcher = Dispatcher(runtime.environment, runtime.ledger.task_queue)
        self.client = Delenda(runtime, self._dispatcher, "api")
        self.sessions = Sessions(self.client)
        self._keys = ApiKeys(self.client)
        self._calls = RateLimit("calls")
        self._failures = RateLimit("failed sign-ins")
        self._settings = ApiSettings()

    async def by_key(self, request: Request, secret: str) -> Caller:
        if key := await self._keys.find(secret):
            return self._admit(key)
        raise self.failure(request, secret)

    def failure(self, request: Request, secret: str) -> Refusal:
        """Count a call whose key is not in force, and say why it is refused."""
        # Only failures are turned away: many callers may share the address of one proxy.
        self._failures.spend(request.client and request.client.host, FAILED_SIGN_INS_PER_MINUTE)
        detail = (
            "this key is unknown or was revoked, or its user was deleted; "
            "make one with `delenda api-keys create`"
            if secret
            else "an API key is needed, as in `Authorization: Bearer KEY`"
        )
        return Refusal(401, "UNAUTHENTICATED", detail, {"WWW-Authenticate": "Bearer"})

    async def by_session(self, secret: str) -> Caller | None:
        key = await self.sessions.find(secret)
        return None if key is None else self._admit(key)

    def count_call(self, key_id: UUID) -> None:
        """Spend from the key's allowance, which is as the settings were last read."""
        self._calls.spend(key_id, self._settings.requests_per_minute)

    def read_settings(self, runtime: Runtime) -> None:
        # A broken file keeps its last good settings, so that operators can still see why.
        with suppress(ConfigError):
            self._settings = runtime.registry.current().config.api

    def caller(self, key: ApiKey) -> Caller:
        """Give the key a client with one reading of the configuration."""
        runtime = with_one_reading(self.runtime)
        self.read_settings(runtime)
        return Caller(
            key, Delenda(runtime, self._dispatcher, key.actor, key.tenant), self._settings
        )

    def _admit(self, key: ApiKey) -> Caller:
        caller = self.caller(key)
        self.count_call(key.id)
        return caller


def bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def authenticator_of(request: Request) -> Authenticator:
    authenticator: Authenticator = request.app.state.authenticator
    return authenticator
