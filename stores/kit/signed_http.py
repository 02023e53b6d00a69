"""One signed call to someone else's service, bounded in time and in the size of its reply."""

from __future__ import annotations

import asyncio
import base64
import json
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
from pydantic import SecretStr
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from delenda.model.errors import Unavailable
from delenda.model.status import Finding

MAX_REPLY_BYTES = 65_536
MAX_RETRY_AFTER_SECONDS = 3600
MIN_SECRET_BYTES = 24


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    body: bytes | None = field(repr=False)
    """None if it was longer than the bound. It may quote anyone's data: never pass it on."""
    retry_after: float | None

    @property
    def transient(self) -> bool:
        """Whether the service asks for the same call again later."""
        return self.status in (408, 425, 429) or self.status >= 500


def check_secret(secret: SecretStr) -> SecretStr:
    """Raise ValueError, for a validator to report, if nothing could be signed with it."""
    try:
        for one in _secrets(secret):
            Webhook(one)
    except (ValueError, EmptyWebhookSecretError):
        raise ValueError(
            "give whsec_ followed by base64, such as the output of `openssl rand -base64 32`"
        ) from None
    return secret


def secret_findings(secret: SecretStr, store: str | None) -> list[Finding]:
    """Warn of a secret that is shorter than Standard Webhooks asks for. `None` is the webhook."""
    try:
        keys = [base64.b64decode(f"{one.removeprefix('whsec_')}==") for one in _secrets(secret)]
    except ValueError:
        keys = [b""]
    if min(map(len, keys)) >= MIN_SECRET_BYTES:
        return []
    message = (
        f"{'secret' if store else 'webhook.secret'} is not {MIN_SECRET_BYTES} or more bytes of "
        "base64, so it could be guessed; use the output of `openssl rand -base64 32`"
    )
    return [Finding(level="warning", code="WEAK_SECRET", store=store, message=message)]


def _secrets(secret: SecretStr) -> list[str]:
    """Several during a rotation. A line break alone may be inside one long secret's base64."""
    return re.split(r"\s+(?=whsec_)", secret.get_secret_value().strip())


async def post_signed(
    url: str,
    secret: SecretStr,
    payload: Mapping[str, object],
    *,
    message_id: str,
    timeout: float = 30,
) -> Reply:
    """POST the payload as JSON, signed as Standard Webhooks, and return whatever the answer is.

    `message_id` is ASCII without dots, and stays the same when one message is sent again.
    Raises Unavailable if no whole answer arrives within `timeout` seconds.
    """
    body = json.dumps(payload, separators=(",", ":"))
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        # Nothing is decompressed, so the bound on bytes received also bounds memory.
        "accept-encoding": "identity",
        "user-agent": "delenda",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(
            Webhook(one).sign(message_id, now, body) for one in _secrets(secret)
        ),
    }
    trusted = await asyncio.to_thread(_trusted_certificates)
    try:
        # A redirect would hand the payload and its signature to a host that nobody configured.
        async with (
            asyncio.timeout(timeout),
            httpx.AsyncClient(verify=trusted, timeout=None, follow_redirects=False) as client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            wait = _retry_after(response.headers.get("retry-after", ""))
            return Reply(response.status_code, await _bounded_body(response), wait)
    except TimeoutError:
        raise Unavailable(
            f"the service gave no whole answer within {timeout:g} s; see its own log"
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise Unavailable(
            f"cannot reach the service ({type(error).__name__}); "
            "check its URL, its certificate and that it is running"
        ) from None


@cache
def _trusted_certificates() -> ssl.SSLContext:
    """Loading them takes far longer than a call does."""
    return httpx.create_ssl_context()


async def _bounded_body(response: httpx.Response) -> bytes | None:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            return None
    return bytes(body)


def _retry_after(header: str) -> float | None:
    """Seconds to wait, from either of the header's forms."""
    try:
        if header.isdecimal():
            seconds = float(header)
        else:
            when = parsedate_to_datetime(header)
            seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)
