"""LangChain's messages, respelled as those of Chat Completions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_ROLES |= {f"{kind}messagechunk": role for kind, role in _ROLES.items()}


def as_chat_message(item: object) -> object:
    """From a message object, its dict, or a (role, text) pair. Anything else is left as it is."""
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str):
        return {"role": _ROLES.get(item[0], item[0]), "content": _parts(item[1])}
    kind = _field(item, "type")
    message = _field(item, "data") or item
    if kind == "chat":
        role = _field(message, "role")
    elif not isinstance(kind, str) or (role := _ROLES.get(kind.lower())) is None:
        return item
    return {"role": role, "content": _parts(_field(message, "content"))}


def is_reply_chunk(item: object) -> bool:
    return bool(_field(item, "type") == "AIMessageChunk")


def _parts(content: object) -> object:
    if not isinstance(content, list):
        return content
    return [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
