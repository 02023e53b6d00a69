"""The completion webhook: each receipt is posted until a 2xx takes it."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import time

from delenda.engine.runtime import Runtime
from delenda.ledger import outbox
from delenda.ledger.ledger import Ledger
from delenda.ledger.outbox import Delivery
from delenda.model.backoff import Backoff
from delenda.model.config_file import ConfigFile, WebhookSettings
from delenda.model.errors import ConfigError, Unavailable
from delenda.stores.kit.signed_http import check_secret, post_signed

log = logging.getLogger("delenda.webhook")

ADOPT_SECONDS = 30
"""While a new configuration rolls out, a worker without a webhook leaves this long to one with."""

_AT_ONCE = 16
_POST_SECONDS = 15
_CLAIM_SECONDS = 2 * _POST_SECONDS
_PASS_SECONDS = 10
_BACKOFF = Backoff(first=1, longest=300)


def configured_webhook(config: ConfigFile) -> WebhookSettings | None:
    if config.webhook:
        try:
            check_secret(config.webhook.secret)
        except ValueError as error:
            raise ConfigError(f"webhook.secret: {error}") from None
    return config.webhook


async def sort_completions(runtime: Runtime) -> None:
    """Keep new completions for the webhook if there is one, so that history never piles up."""
    if runtime.registry.current().config.webhook:
        await outbox.adopt(runtime.ledger)
    else:
        await outbox.drop_unwanted(runtime.ledger, ADOPT_SECONDS)


async def post_completions(runtime: Runtime) -> None:
    """Post what is due. A round in which nothing is taken ends the pass, to spare the endpoint."""
    webhook, ledger = configured_webhook(runtime.registry.current().config), runtime.ledger
    deadline = time.monotonic() + _PASS_SECONDS
    while webhook and time.monotonic() < deadline:
        claimed = await outbox.claim(ledger, _AT_ONCE, _CLAIM_SECONDS)
        posts = (_post(ledger, webhook, delivery) for delivery in claimed)
        taken = await asyncio.gather(*posts, return_exceptions=True)
        for result in taken:
            if isinstance(result, BaseException):
                raise result
        if not any(taken):
            return


async def _post(ledger: Ledger, webhook: WebhookSettings, delivery: Delivery) -> bool:
    # A withdrawal's receipt is always its request's last.
    withdrawal = delivery.request.withdrawn_at and delivery.run == delivery.request.run
    payload = {
        "type": "deletion.withdrawn" if withdrawal else "deletion.completed",
        "timestamp": delivery.queued_at.isoformat(),
        "data": {
            "status": delivery.request.status().model_dump(mode="json"),
            "receipt": delivery.receipt,
        },
    }
    message_id = "msg_" + hashlib.sha256(delivery.receipt.encode()).hexdigest()[:32]
    wait = _BACKOFF.after(delivery.attempt)
    try:
        reply = await post_signed(
            webhook.url, webhook.secret, payload, message_id=message_id, timeout=_POST_SECONDS
        )
    except Unavailable as outage:
        cause = str(outage)
    else:
        if 200 <= reply.status < 300:
            await outbox.taken(ledger, delivery)
            return True
        cause, wait = f"the service answered {reply.status}", max(wait, reply.retry_after or 0)
    await outbox.postpone(ledger, delivery, wait)
    log.warning(
        "the webhook did not take a completion",
        extra={"request": str(delivery.request.id), "attempt": delivery.attempt, "cause": cause},
    )
    return False
