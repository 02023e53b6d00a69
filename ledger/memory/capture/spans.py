"""The visible text of an exchange with a model: what a person typed, and what they were shown.

Chat Completions, Responses, Anthropic Messages and LangChain are read as dicts or as objects.
Only fields and parts that are known to be visible are read, so a new kind of block stays out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from delenda.ledger.memory.capture.langchain import as_chat_message, is_reply_chunk
from delenda.ledger.memory.capture.reply_text import shown_text
from delenda.model.errors import InvalidInput

_TEXT_PARTS = {"text": "text", "input_text": "text", "output_text": "text", "refusal": "refusal"}
_HIDDEN_ROLES = ("system", "developer", "tool", "function")
_UNPARSED = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*(?:data: ?[{\[]|event: ?[\w.]+\r?\n)')
_ANTHROPIC_EVENTS = ("message_", "content_block_")


@dataclass(frozen=True, slots=True)
class Span:
    """One turn of a conversation."""

    role: Literal["user", "assistant"]
    text: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Exchange:
    spans: list[Span]
    """The turns of the request and then the reply, in order, without those that show no text."""
    history: int
    """How many of them came before this exchange. The rest are newly said."""
    reply_id: tuple[str, ...]
    """The provider's ID for the reply, if it gave one."""


def read_exchange(request: object, response: object) -> Exchange:
    """What a request and its response show. Raises InvalidInput for an unknown shape.

    `request` is the request's body, its list of messages or the user's text. `response` is the
    whole response, the events of its stream, the reply's text, or None. A reply gives the same span
    as it does when it is sent back as history. Of several choices the first is read.
    """
    if isinstance(response, Iterator):
        response = list(response)
    items = [as_chat_message(item) for item in _history(request)]
    # Only what the user said last is new. After a tool's result, even that was sent before.
    cut = len(items)
    while cut and _is_newly_said(items[cut - 1]):
        cut -= 1
    history = list(_spans(items[:cut]))
    spans = [*history, *_spans(items[cut:]), *_spans(_reply(response))]
    return Exchange(spans, len(history), _reply_id(response))


def visible_spans(request: object, response: object) -> list[Span]:
    return read_exchange(request, response).spans


def _is_newly_said(item: object) -> bool:
    role = _role(item)
    return role in ("system", "developer") or (role == "user" and bool(_content(item, "").strip()))


def _reply_id(response: object) -> tuple[str, ...]:
    first = response[0] if isinstance(response, list | tuple) and response else response
    holders = (first, *(_get(first, name) for name in ("message", "response", "chunk")))
    return tuple(found for holder in holders if isinstance(found := _get(holder, "id"), str))


def _plain(text: str, what: str) -> str:
    """A body that was never parsed would bring its system prompt and reasoning with it."""
    if _UNPARSED.match(text):
        raise InvalidInput(f"the {what} looks like JSON or a stream's text; give it parsed")
    return text


def _history(request: object) -> Sequence[object]:
    if isinstance(request, list | tuple):
        return request
    if isinstance(request, str):
        return [{"role": "user", "content": _plain(request, "request")}]
    if (message := as_chat_message(request)) is not request:
        return [message]
    if (messages := _get(request, "messages")) is not None:
        return _list(messages, "the request's messages")
    given = _get(request, "input")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    if given is not None:
        return _list(given, "the request's input")
    stored_prompt = _get(_get(request, "prompt"), "id")
    if stored_prompt or _get(request, "previous_response_id") or _get(request, "conversation"):
        return []
    raise InvalidInput("the request has no messages or input; give its body, or its messages")


def _reply(response: object) -> Sequence[object]:
    """The reply as the messages that a host would send back."""
    if response is None:
        return []
    if isinstance(response, str):
        return [_assistant(_plain(response, "response"))]
    if isinstance(response, list | tuple) and response and all(map(is_reply_chunk, response)):
        return [_assistant("".join(_content(as_chat_message(each), "") for each in response))]
    response = as_chat_message(response)
    if (choices := _get(response, "choices")) is not None:
        choice = _first_choice(choices)
        if choice is None:
            return []
        if (message := _get(choice, "message")) is None:
            raise InvalidInput("the response's choice has no message; give a stream as a list")
        if _is_null(choice, "finish_reason"):
            return []
        return [_assistant(_content(message, ""))]
    if (output := _get(response, "output")) is not None:
        finished = _get(response, "status") in (None, "completed", "incomplete")
        return _list(output, "the response's output") if finished else []
    if _get(response, "role") == "assistant":
        return [] if _is_null(response, "stop_reason") else [response]
    if isinstance(response, Iterable) and not isinstance(response, bytes | Mapping):
        return _streamed(response)
    raise InvalidInput(
        "the response is not a Chat Completions, Responses, Anthropic Messages or LangChain "
        "reply; give the parsed reply, or its stream's events collected in a list"
    )


def _spans(items: Sequence[object]) -> Iterator[Span]:
    # A Responses reply may be several items, which come back as they are or as one
    # `output_text`. Joining them until someone else speaks gives one text for both.
    reply: list[str] = []
    for item in items:
        role, kind = _role(item), _get(item, "type")
        part_of_reply = role == "assistant" and kind == "message" and not _get(item, "model")
        if reply and not part_of_reply and (role or str(kind).endswith(("_output", "_response"))):
            yield from _span("assistant", "".join(reply))
            reply.clear()
        if role == "user":
            yield from _span("user", _content(item, "\n"))
        elif role == "assistant" and _get(item, "status") != "in_progress":
            if part_of_reply:
                reply.append(_content(item, ""))
            else:
                yield from _span("assistant", _content(item, ""))
    yield from _span("assistant", "".join(reply))


def _span(role: Literal["user", "assistant"], text: str) -> Iterator[Span]:
    if text := (shown_text(text) if role == "assistant" else text.strip()):
        yield Span(role, text)


def _role(item: object) -> str | None:
    """None for an item that is not a message, such as reasoning or a tool call."""
    role, kind = _get(item, "role"), _get(item, "type")
    if kind in (None, "message"):
        if role in ("user", "assistant", *_HIDDEN_ROLES):
            return str(role)
        if isinstance(item, Mapping) and kind is None and item.keys() - {"type"} == {"id"}:
            return None
    elif isinstance(kind, str) and kind not in _TEXT_PARTS:
        return None
    raise InvalidInput("a message has no known role; give it user, assistant, system or tool")


def _content(message: object, separator: str) -> str:
    content = _get(message, "content")
    if content is None or isinstance(content, str):
        texts = [_text(content)]
    else:
        texts = [_part(part) for part in _list(content, "a message's content")]
    return separator.join(filter(None, [*texts, _text(_get(message, "refusal"))]))


def _part(part: object) -> str:
    kind = _get(part, "type")
    if not isinstance(kind, str):
        raise InvalidInput("a part of a message's content has no type; give it as the API does")
    visible = kind in _TEXT_PARTS and not _get(part, "thought")
    return _text(_get(part, _TEXT_PARTS[kind])) if visible else ""


@dataclass
class _Stream:
    """A reply being put together. Each `…_event` method reads one API's events."""

    texts: list[str] = field(default_factory=list)
    hidden_block: bool = False
    output: Sequence[object] = ()
    begun: bool = False
    finished: bool = False

    def chat_event(self, chunk: object) -> None:
        if (choice := _first_choice(_get(chunk, "choices"))) is None:
            return
        if _get(choice, "delta") is None and _get(choice, "message") is not None:
            raise InvalidInput("a whole response is in a list; give it by itself")
        if text := _content(_get(choice, "delta"), ""):
            self.texts.append(text)
            self.finished = False
        if reason := _get(choice, "finish_reason"):
            self.finished = reason != "error"

    def responses_event(self, event: object, kind: str) -> None:
        if kind == "response.created":
            self._restart()
        elif kind in ("response.output_text.delta", "response.refusal.delta"):
            self.texts.append(_text(_get(event, "delta")))
        elif kind in ("response.completed", "response.incomplete"):
            self.output = _list(_get(_get(event, "response"), "output") or (), "the output")
            self.finished = True

    def anthropic_event(self, event: object, kind: str) -> None:
        if kind == "message_start":
            self._restart()
        elif kind == "content_block_start":
            block = _get(event, "content_block")
            self.hidden_block = _get(block, "type") != "text"
            self.texts.append(_part(block))
        elif kind == "content_block_delta":
            delta = _get(event, "delta")
            if _get(delta, "type") == "text_delta" and not self.hidden_block:
                self.texts.append(_text(_get(delta, "text")))
        elif kind == "message_stop":
            self.finished = True

    def _restart(self) -> None:
        self.texts, self.output, self.hidden_block, self.finished = [], (), False, False


def _streamed(events: Iterable[object]) -> Sequence[object]:
    stream, failed = _Stream(), False
    for event in events:
        kind = _get(event, "type")
        kind = kind if isinstance(kind, str) else ""
        if kind == "error" or (not kind and _get(event, "error")):
            failed = True
        elif kind == "chunk":
            stream.chat_event(_get(event, "chunk"))
        elif _get(event, "choices") is not None:
            stream.chat_event(event)
        elif kind.startswith("response."):
            stream.responses_event(event, kind)
        elif kind.startswith(_ANTHROPIC_EVENTS):
            stream.anthropic_event(event, kind)
        # Other typed events are pings, or an SDK helper's copies of what was already read.
        elif not (kind == "ping" or (kind and stream.begun)):
            raise InvalidInput(
                "the stream has an event that is not from Chat Completions, Responses or "
                "Anthropic Messages; give the parsed events, not their text"
            )
        stream.begun = stream.begun or kind != "ping"
    if failed or not stream.finished:
        return []
    return stream.output or [_assistant("".join(stream.texts))]


def _assistant(text: str) -> object:
    return {"role": "assistant", "content": text}


def _first_choice(choices: object) -> object:
    return next((c for c in _list(choices, "the choices") if not _get(c, "index")), None)


def _get(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _is_null(value: object, name: str) -> bool:
    """Given as null, as in an SDK's snapshot of a stream that has not ended; not just left out."""
    given = value if isinstance(value, Mapping) else getattr(value, "model_fields_set", ())
    return name in given and _get(value, name) is None


def _list(value: object, what: str) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        raise InvalidInput(f"{what} must be a list, not {type(value).__name__}")
    return value


def _text(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise InvalidInput(f"a message's text must be text, not {type(value).__name__}")
    return value or ""
