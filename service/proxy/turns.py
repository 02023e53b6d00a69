"""From the copy of an exchange to its new turns: what the user has just said, and the reply.

The history that a request sends again is left out. Each of its turns passed the proxy before, under
the memory mode of its own request, and may have been deleted since.
"""

from __future__ import annotations

import json
import re
import secrets
import zlib
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from typing import Any

from delenda.ledger.memory.capture.spans import visible_spans
from delenda.service.proxy import relay
from delenda.service.proxy.relay import Copy

_END_OF_LINE = re.compile(rb"\r\n|\r|\n")


class TooLarge(Exception):
    """The reply was past the limit of a copy."""


@dataclass(frozen=True)
class Turns:
    """In the shape that `capture` takes."""

    request: list[dict[str, str]] = field(repr=False)
    response: dict[str, str] | None = field(repr=False)
    source_id: str = field(default_factory=lambda: f"exchange-{secrets.token_hex(8)}")


def new_turns(copy: Copy) -> Turns | None:
    """None if no text is new. Raises ValueError or zlib.error for a malformed exchange."""
    said = visible_spans(_since_the_model_spoke(json.loads(copy.request)), None)
    answered = visible_spans([], _reply(copy)) if copy.mode == "both" else []
    if not (said or answered):
        return None
    text = "\n\n".join(span.text for span in answered)
    return Turns(
        [{"role": "user", "content": span.text} for span in said],
        {"role": "assistant", "content": text} if text else None,
    )


def _since_the_model_spoke(request: Any) -> list[Any]:
    if not isinstance(request, dict):
        raise ValueError("the request is not an object")
    items = request.get("messages") or request.get("input") or []
    if isinstance(items, str):
        return [{"role": "user", "content": items}]
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ValueError("the request's messages are not a list of objects")
    newest_first = dropwhile(_is_prefill, reversed(items))
    return list(takewhile(_is_from_the_caller, newest_first))[::-1]


def _is_prefill(item: dict[str, Any]) -> bool:
    """Text for the reply to go on from. With a tool call in it, it is a paused turn, sent back."""
    parts = content if isinstance(content := item.get("content"), list) else []
    only_text = all(isinstance(part, dict) and part.get("type") == "text" for part in parts)
    return item.get("role") == "assistant" and only_text and not item.get("tool_calls")


def _is_from_the_caller(item: dict[str, Any]) -> bool:
    """A Responses item with no role is the model's reasoning or tool call, or a tool's output."""
    return item.get("role") not in (None, "assistant")


def _reply(copy: Copy) -> object:
    if copy.reply is None:
        raise TooLarge
    body = bytes(copy.reply)
    if copy.content_encoding not in ("", "identity"):
        # These bits take gzip's header and zlib's alike.
        body = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(body, relay.MAX_COPY_BYTES + 1)
        if len(body) > relay.MAX_COPY_BYTES:
            raise TooLarge
    return _events(body) if copy.content_type.startswith("text/event-stream") else json.loads(body)


def _events(stream: bytes) -> list[object]:
    """The data of each whole server-sent event. One that was cut short is left out."""
    events, data = [], list[bytes]()
    for line in _END_OF_LINE.split(stream.removeprefix(b"\xef\xbb\xbf"))[:-1]:
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:"))
        elif not line:
            if (joined := b"\n".join(data).strip()) not in (b"", b"[DONE]"):
                events.append(json.loads(joined))
            data.clear()
    return events
