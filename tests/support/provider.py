"""A model provider on loopback. Each reply has reasoning, text and a tool call."""

import asyncio
import gzip
import json
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

PIECES = ["Your locker ", "code is ", "4471, café."]
ANSWER = "".join(PIECES)
THOUGHT = "secret-reasoning"
ARGUMENTS = '{"q": "secret-argument"}'


def chat():
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": ARGUMENTS}}
    head = {"id": "r1", "created": 1, "model": "m"}
    message = {"role": "assistant", "content": ANSWER, "reasoning_content": THOUGHT}
    choice = {"index": 0, "message": message | {"tool_calls": [call]}, "finish_reason": "stop"}

    def chunk(finish=None, **delta):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return head | {"object": "chat.completion.chunk", "choices": choices}

    return head | {"object": "chat.completion", "choices": [choice]}, [
        chunk(role="assistant", reasoning_content=THOUGHT),
        *(chunk(content=piece) for piece in PIECES),
        chunk(tool_calls=[call | {"index": 0}]),
        chunk("tool_calls"),
        "[DONE]",
    ]


def responses():
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    output = [
        {"type": "reasoning", "id": "t1", "summary": [{"type": "summary_text", "text": THOUGHT}]},
        {"type": "message", "id": "m1", "role": "assistant", "content": [text]},
        {"type": "function_call", "call_id": "c1", "name": "f", "arguments": ARGUMENTS},
    ]
    whole = {"id": "r1", "object": "response", "status": "completed", "output": output}
    return whole, [
        {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}},
        {"type": "response.reasoning_summary_text.delta", "delta": THOUGHT},
        *({"type": "response.output_text.delta", "delta": piece} for piece in PIECES),
        {"type": "response.completed", "response": whole},
    ]


def messages():
    thinking = {"type": "thinking", "thinking": THOUGHT, "signature": "s"}
    call = {"type": "tool_use", "id": "c1", "name": "f", "input": json.loads(ARGUMENTS)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": "r1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    content = [thinking, {"type": "text", "text": ANSWER}, call]

    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    texts = [{"type": "text_delta", "text": piece} for piece in PIECES]
    return head | {"content": content, "stop_reason": "tool_use"}, [
        {"type": "message_start", "message": head | {"content": [], "stop_reason": None}},
        {"type": "ping"},
        *block(0, thinking),
        *block(1, {"type": "text", "text": ""}, *texts),
        *block(2, call | {"input": {}}, {"type": "input_json_delta", "partial_json": ARGUMENTS}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    ]


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


@dataclass
class Call:
    target: str
    headers: dict
    body: bytes


class Provider:
    def __init__(self):
        self.calls = []
        self.instead = None
        """A response to give in place of the model's."""
        self.flowing = asyncio.Event()
        """While it is clear, a stream waits after its first event."""
        self.flowing.set()
        self.breaks = False
        self.ended = asyncio.Event()

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        target = f"{request.url.path}?{request.url.query}".rstrip("?")
        self.calls.append(Call(target, dict(request.headers), await request.body()))
        try:
            await (self.instead or await self._reply(request))(scope, receive, send)
        finally:
            self.ended.set()

    async def _reply(self, request):
        whole, events = APIS[request.url.path]()
        headers = {"x-request-id": "req-7", "cache-control": "no-cache", "set-cookie": "a=b"}
        if (await request.json()).get("stream"):
            return StreamingResponse(self._stream(events), 200, headers, "text/event-stream")
        body = json.dumps(whole).encode()
        if "gzip" in request.headers.get("accept-encoding", ""):
            body, headers["content-encoding"] = gzip.compress(body, mtime=0), "gzip"
        return Response(body, 200, headers, "application/json")

    async def _stream(self, events):
        for event in events:
            name = f"event: {event['type']}\r\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            wire = f": comment\r\n{name}data: {data}\r\n\r\n".encode()
            # Cut inside the é, where there is one.
            cut = wire.find(b"\xc3") + 1 or 5
            yield wire[:cut]
            yield wire[cut:]
            await self.flowing.wait()
            if self.breaks:
                raise ConnectionError("the provider fell over")
