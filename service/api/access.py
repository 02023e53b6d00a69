"""Who is calling, and what they may do. The API and the console share this."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from starlette.requests import Request

from delenda.activities.dispatch import Dispatcher
from delenda.activities.runtime import Runtime
from delenda.client import Delenda
from delenda.ledger import api_keys
from delenda.ledger.api_keys import ApiKey, Role
from delenda.ledger.handle import Ledger
from delenda.model.config import ApiSettings
from delenda.model.errors import ConfigError, Forbidden
from delenda.model.scope import Target
from delenda.service.api.limits import FAILED_SIGN_INS_PER_MINUTE, RateLimit
from delenda.service.api.problems import Refusal

Action = Literal["read", "request", "operate", "acknowledge", "sign in"]

ALLOWED: dict[Action, tuple[Role, ...]] = {
    "read": ("host", "operator", "read-only"),
    "request": ("host", "operator"),
    "operate": ("operator",),
    "acknowledge": ("operator", "acknowledger"),
    "sign in": ("operator", "read-only"),
}


@dataclass(frozen=True)
class Caller:
    key: ApiKey
    client: Delenda
    """Acts under the key's name, and within its tenant."""
    ledger: Ledger

    @property
    def within(self) -> str:
        """The path of the tenant that the key is bound to, or else the empty path."""
        tenant = self.key.tenant
        return "" if tenant is None else self.ledger.path(Target.for_tenant(tenant))

    def may(self, action: Action) -> bool:
        return self.key.role in ALLOWED[action]

    def require(self, action: Action) -> None:
        if not self.may(action):
            roles = " or ".join(ALLOWED[action])
            raise Forbidden(f"this key's role is {self.key.role}; use one whose role is {roles}")


class Gate:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.ledger = runtime.ledger
        dispatcher = Dispatcher(runtime.settings, runtime.ledger.task_queue)
        self._client = Delenda(runtime, dispatcher, "api")
        self._calls = RateLimit("calls")
        self._failures = RateLimit("failed sign-ins")
        self._settings = ApiSettings()

    def settings(self) -> ApiSettings:
        """A broken file keeps its last good settings, so that operators can still see why."""
        with suppress(ConfigError):
            self._settings = self.runtime.registry.current().config.api
        return self._settings

    async def by_key(self, request: Request, secret: str) -> Caller:
        if key := await api_keys.find(self.ledger, secret):
            return self._admit(key)
        # Only failures are turned away: many callers may share the address of one proxy.
        self._failures.spend(request.client and request.client.host, FAILED_SIGN_INS_PER_MINUTE)
        detail = (
            "this key is unknown or was revoked; make one with `delenda api-keys create`"
            if secret
            else "an API key is needed, as in `Authorization: Bearer KEY`"
        )
        raise Refusal(401, "UNAUTHENTICATED", detail, {"WWW-Authenticate": "Bearer"})

    async def by_session(self, secret: str) -> Caller | None:
        key = await api_keys.find_session(self.ledger, secret)
        return None if key is None else self._admit(key)

    def _admit(self, key: ApiKey) -> Caller:
        self._calls.spend(key.id, self.settings().requests_per_minute)
        return Caller(key, self._client.acting_as(key.name, tenant=key.tenant), self.ledger)


def gate_of(request: Request) -> Gate:
    gate: Gate = request.app.state.gate
    return gate
