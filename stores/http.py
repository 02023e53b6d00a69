"""Any service that answers signed calls to `/purge` and `/readback`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated, Self
from uuid import uuid4

from pydantic import AnyHttpUrl, Field, SecretStr, field_validator, model_validator

from delenda.model.codes import Code
from delenda.model.config_file import IdentifierName
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.owners import OwnerField, Owners
from delenda.model.person import values_of
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    StoreSettings,
    StoreUnavailable,
)
from delenda.stores.kit.signed_http import (
    MAX_REPLY_BYTES,
    Reply,
    check_secret,
    post_signed,
    secret_findings,
)

MAPPING = "items"

_MAX_COUNT = 2**53
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class HttpSettings(StoreSettings):
    url: AnyHttpUrl
    secret: SecretStr
    readback: bool = True
    owners: list[OwnerField] | None = None
    identifiers: tuple[IdentifierName, ...] = ()
    """Those of the person's that are sent. A service that asks for none is not told of guests."""
    any_tenant: bool = False
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 30

    _usable_secret = field_validator("secret")(check_secret)

    @field_validator("url")
    @classmethod
    def _plain_base(cls, url: AnyHttpUrl) -> AnyHttpUrl:
        if any(part is not None for part in (url.username, url.password, url.query, url.fragment)):
            raise ValueError("leave out any password, query or fragment; calls are signed instead")
        return url

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        self.declared()
        return self

    def declared(self) -> Owners | None:
        if self.owners is None and not self.any_tenant:
            return None
        fields: list[OwnerField] = ["user"] if self.owners is None else self.owners
        return Owners.of(fields, any_tenant=self.any_tenant, identifiers=self.identifiers)


class HttpStore(Store[HttpSettings]):
    Settings = HttpSettings
    remembers_rounds = True

    def __init__(
        self, name: str, settings: HttpSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        self.evidence = "readback" if settings.readback else "acknowledged"
        self._owners = settings.declared()
        declared = self.context.person.identifiers if self.context.person else {}
        for unknown in (name for name in settings.identifiers if name not in declared):
            raise ConfigError(f"stores.{name}.identifiers: [person] does not declare {unknown}")

    def mappings(self) -> Mapping[str, Owners]:
        # A service that declares nothing fits configurations with and without tenants alike.
        return {MAPPING: self._owners} if self._owners else {}

    def applies(self, target: Target) -> bool:
        if self._owners:
            return self._owners.applies(target)
        if target.kind == "identifier":
            return bool(self.settings.identifiers)
        # It may read nothing but `user`, and would then take a thread for its whole user; or
        # take a missing user for the whole tenant.
        return target.kind in ("tenant", "user") or (
            target.kind == "scope" and target.user is not None
        )

    def not_applicable(self, target: Target) -> list[str]:
        return [] if self.applies(target) else [MAPPING]

    async def purge(self, job: Job) -> Purged:
        if self._names_nobody(job.target):
            return Purged({MAPPING: 0})
        await job.confirm()
        key = json.dumps([self.name, job.operation_id, job.round]).encode()
        reply = await self._call("purge", job, hashlib.sha256(key).hexdigest()[:32])
        if reply.status == 202:
            return Purged({}, pending=True, retry_after=reply.retry_after)
        return Purged({MAPPING: _count(reply, "purge", "deleted")})

    async def readback(self, job: Job) -> Counts:
        if not self.settings.readback:
            raise StoreBlocked(Code.NO_READBACK, "this service cannot be read back; use ack")
        if self._names_nobody(job.target):
            return {MAPPING: 0}
        return {MAPPING: _count(await self._read(job), "readback", "remaining")}

    async def check(self) -> list[Finding]:
        findings = secret_findings(self.settings.secret, self.name)
        url = self.settings.url
        if url.scheme == "http" and url.host not in _LOOPBACK:
            message = "people's IDs travel unencrypted and replies can be forged; use https"
            findings.append(
                Finding(level="warning", code="HTTP_NOT_TLS", store=self.name, message=message)
            )
        try:
            reply = await self._read(self._probe())
            # Without readback, "no such route" is a healthy service's answer.
            if self.settings.readback or reply.status not in (200, 404, 405, 501):
                _count(reply, "readback", "remaining")
        except StoreBlocked as blocked:
            findings.append(
                Finding(level="error", code=blocked.reason, store=self.name, message=blocked.hint)
            )
        return findings

    def _identifiers(self, target: Target) -> dict[str, list[str]]:
        return {name: values_of(target.identifiers, name) for name in self.settings.identifiers}

    def _names_nobody(self, target: Target) -> bool:
        """Whether it is a guest of whom the service could be told nothing, as in a recheck."""
        return target.kind == "identifier" and not any(self._identifiers(target).values())

    def _probe(self) -> Job:
        nobody = f"delenda-check-{uuid4()}"
        knows_users = (
            self._owners is None or "user" in self._owners.fields or bool(self.settings.identifiers)
        )
        target = Target.for_user(nobody) if knows_users else Target.for_tenant(nobody)
        return Job(target=target, operation_id=nobody, round=0)

    async def _read(self, job: Job) -> Reply:
        # A new ID each time, or a receiver that drops repeated messages would answer from memory.
        return await self._call("readback", job, uuid4().hex)

    async def _call(self, action: str, job: Job, message_id: str) -> Reply:
        target = job.target
        payload = {
            "operation_id": job.operation_id,
            "round": job.round,
            "generation": job.generation,
            "target": {
                "kind": target.kind,
                "tenant": target.tenant,
                "user": target.user,
                "thread": target.thread,
                "source": target.source,
                **({"identifiers": self._identifiers(target)} if self.settings.identifiers else {}),
            },
        }
        try:
            return await post_signed(
                f"{str(self.settings.url).rstrip('/')}/{action}",
                self.settings.secret,
                payload,
                message_id=f"{action}_{message_id}",
                timeout=self.settings.timeout_seconds,
            )
        except Unavailable as outage:
            raise StoreUnavailable(str(outage)) from None


def _count(reply: Reply, action: str, key: str) -> int:
    """The number in a 200. Nothing else is taken for one, least of all for 0."""
    if reply.status != 200:
        raise _trouble(reply, action)
    if reply.body is None:
        raise StoreBlocked(
            Code.HTTP_BAD_REPLY,
            f"the reply to /{action} is over {MAX_REPLY_BYTES:,} bytes; send only the count",
        )
    try:
        # Objects become tuples of pairs, so that a key given twice is seen.
        document = json.loads(reply.body, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        document = None
    pairs = document if isinstance(document, tuple) else ()
    values = [value for name, value in pairs if name == key]
    if len(values) == 1 and type(values[0]) is int and 0 <= values[0] <= _MAX_COUNT:
        return values[0]
    raise StoreBlocked(
        Code.HTTP_BAD_REPLY,
        f'the reply to /{action} is not {{"{key}": n}} with a whole number n; fix the service',
    )


def _trouble(reply: Reply, action: str) -> StoreError:
    answered = f"the service answered /{action} with {reply.status}"
    if reply.transient or reply.status == 202:
        return StoreUnavailable(f"{answered}; see its own log", retry_after=reply.retry_after)
    if reply.status in (401, 403):
        return StoreBlocked(
            Code.HTTP_UNAUTHORIZED,
            f"{answered}; check that both sides have the same secret and time",
        )
    if 300 <= reply.status < 400:
        return StoreBlocked(
            Code.HTTP_REDIRECT,
            f"{answered}, and redirects are not followed; set url to the new place",
        )
    if reply.status >= 400:
        return StoreBlocked(
            Code.HTTP_REFUSED,
            f"{answered}, which proves nothing; check url, owners and its own log",
        )
    return StoreBlocked(
        Code.HTTP_BAD_REPLY, f"{answered}, not with 200 and a count; fix the service"
    )
