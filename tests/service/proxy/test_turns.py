"""Which of a request's turns are new."""

import gzip
import json

import pytest

from delenda.service.proxy import relay
from delenda.service.proxy.relay import Copy
from delenda.service.proxy.turns import TooLarge, new_turns

OLD, NEW = {"role": "user", "content": "old"}, {"role": "user", "content": "new"}
SAID = {"role": "assistant", "content": "said"}
CALLED = {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f"}]}
RESULT = {"type": "tool_result", "tool_use_id": "c", "content": "from a tool"}
CALL_AND_OUTPUT = [{"type": "function_call"}, {"type": "function_call_output", "output": "x"}]


@pytest.mark.parametrize(
    ("request_body", "expected"),
    [
        ({"messages": [{"role": "system", "content": "rules"}, OLD, NEW]}, ["old", "new"]),
        ({"messages": [OLD, SAID, NEW]}, ["new"]),
        ({"messages": [OLD, SAID, NEW, {"role": "assistant", "content": "{"}]}, ["new"]),
        ({"messages": [OLD, {"role": "assistant"}, {"role": "tool", "content": "x"}]}, []),
        ({"messages": [OLD, CALLED, {"role": "user", "content": [RESULT]}]}, []),
        ({"messages": [OLD, CALLED]}, []),
        ({"input": [OLD, *CALL_AND_OUTPUT]}, []),
        ({"input": [OLD, *CALL_AND_OUTPUT, NEW]}, ["new"]),
        ({"input": "new", "previous_response_id": "r"}, ["new"]),
        ({"prompt": {"id": "p"}}, []),
    ],
)
def test_only_what_was_said_since_the_model_last_spoke_is_new(request_body, expected):
    turns = new_turns(Copy("user", None, json.dumps(request_body).encode(), None))
    assert [turn["content"] for turn in (turns.request if turns else [])] == expected


def test_reply_is_not_inflated_past_the_limit(monkeypatch):
    monkeypatch.setattr(relay, "MAX_COPY_BYTES", 10_000)
    packed = bytearray(gzip.compress(b" " * 1_000_000))
    with pytest.raises(TooLarge):
        new_turns(Copy("both", None, b'{"input": "new"}', packed, "application/json", "gzip"))
