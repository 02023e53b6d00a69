"""Exchanges as the official SDKs parse them from the wire, and as plain dicts."""

import json

import anthropic
import httpx2
import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_to_dict,
)

from delenda.ledger.memory.capture.spans import Span, visible_spans
from delenda.model.errors import InvalidInput

HIDDEN = "HIDDEN-MARKER"
ASKED = [{"role": "user", "content": "Where do I live?"}]
PIECES = ["<thi", f"nk>{HIDDEN}</th", "ink>\n\nYou live ", "in Zürich. "]
QUESTION, ANSWER = Span("user", "Where do I live?"), Span("assistant", "You live in Zürich.")
ARGUMENTS = json.dumps({"query": HIDDEN})


def chunk(delta, finish=None, index=0):
    choice = {"index": index, "delta": delta, "finish_reason": finish}
    return {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}


def chat_wire():
    call = {"id": "t", "type": "function", "function": {"name": "f", "arguments": ARGUMENTS}}
    message = {
        "role": "assistant",
        "content": "".join(PIECES),
        "reasoning_content": HIDDEN,
        "tool_calls": [call],
    }
    whole = {"choices": [{"index": 0, "finish_reason": "tool_calls", "message": message}]}
    return whole, [
        chunk({"role": "assistant", "reasoning_content": HIDDEN}),
        *(chunk({"content": piece}) for piece in PIECES),
        chunk({"tool_calls": [{"index": 0, **call}]}),
        chunk({}, "tool_calls"),
    ]


def item(text):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "m", "role": "assistant", "content": [part]}


def responses_wire():
    thought = {"type": "summary_text", "text": HIDDEN}
    output = [
        item("".join(PIECES)),
        {"type": "reasoning", "id": "r", "summary": [thought], "encrypted_content": HIDDEN},
        {"type": "function_call", "call_id": "t", "name": "f", "arguments": ARGUMENTS},
    ]
    whole = {"id": "r", "object": "response", "status": "completed", "output": output}
    at = {"output_index": 0, "content_index": 0, "item_id": "m", "sequence_number": 0}
    return whole, [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "item": {**item(""), "content": []}, **at},
        {"type": "response.content_part.added", "part": item("")["content"][0], **at},
        *({"type": "response.output_text.delta", "delta": p, "logprobs": [], **at} for p in PIECES),
        {"type": "response.reasoning_summary_text.delta", "delta": HIDDEN, **at},
        {"type": "response.completed", "response": whole},
    ]


def anthropic_wire():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 1, "output_tokens": 1}
    call = {"type": "tool_use", "id": "t", "name": "f", "input": {}}
    content = [
        {"type": "thinking", "thinking": HIDDEN, "signature": HIDDEN},
        {"type": "redacted_thinking", "data": HIDDEN},
        {"type": "text", "text": "".join(PIECES[:3])},
        {"type": "text", "text": PIECES[3]},
        {**call, "input": {"query": HIDDEN}},
    ]
    empty = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    text = {"type": "text", "text": ""}
    return {**empty, "content": content, "stop_reason": "tool_use"}, [
        {"type": "message_start", "message": {**empty, "content": [], "stop_reason": None}},
        {"type": "ping"},
        *block(
            0,
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": HIDDEN},
            {"type": "signature_delta", "signature": HIDDEN},
        ),
        *block(1, text, *({"type": "text_delta", "text": piece} for piece in PIECES[:3])),
        *block(2, text, {"type": "text_delta", "text": PIECES[3]}),
        *block(3, call, {"type": "input_json_delta", "partial_json": ARGUMENTS}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    ]


WIRES = {"chat": chat_wire, "responses": responses_wire, "anthropic": anthropic_wire}


def sdk(api):
    """The SDK's resource for that API, over a transport that opens no socket."""
    whole, events = WIRES[api]()

    def answer(request):
        if not json.loads(request.content).get("stream"):
            return httpx2.Response(200, json=whole)
        named = "event: {}\n" if api != "chat" else ""
        body = "".join(f"{named.format(e.get('type'))}data: {json.dumps(e)}\n\n" for e in events)
        return httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})

    options = {
        "api_key": "test",
        "base_url": "http://127.0.0.1",
        "http_client": httpx2.Client(transport=httpx2.MockTransport(answer)),
    }
    if api == "anthropic":
        body = {"model": "m", "max_tokens": 9, "system": HIDDEN, "messages": ASKED}
        return anthropic.Anthropic(**options).messages, body
    if api == "responses":
        body = {"model": "m", "instructions": HIDDEN, "input": "Where do I live?"}
        return openai.OpenAI(**options).responses, body
    body = {"model": "m", "messages": [{"role": "system", "content": HIDDEN}, *ASKED]}
    return openai.OpenAI(**options).chat.completions, body


@pytest.mark.parametrize("api", WIRES)
def test_every_form_of_an_exchange_gives_only_its_visible_text(api):
    resource, body = sdk(api)
    with resource.stream(**body) as helper:
        helper_events = list(helper)
    for response in (
        *WIRES[api](),
        resource.create(**body),
        resource.create(**body, stream=True),
        helper_events,
    ):
        assert visible_spans(body, response) == [QUESTION, ANSWER]


@pytest.mark.parametrize("api", WIRES)
def test_a_stream_cut_off_anywhere_gives_no_reply(api):
    _, events = WIRES[api]()
    for length in range(len(events)):
        assert visible_spans(ASKED, events[:length]) == [QUESTION]
    failure = {"type": "error", "error": {"message": HIDDEN}}
    assert visible_spans(ASKED, [*events[:-1], failure, events[-1]]) == [QUESTION]


def test_a_snapshot_of_an_unfinished_stream_gives_no_reply():
    resource, body = sdk("anthropic")
    with resource.stream(**body) as stream:
        next(event for event in stream if event.type == "text" and "You live" in event.text)
        assert visible_spans(body, stream.current_message_snapshot) == [QUESTION]
    for status in ("in_progress", "failed", "cancelled"):
        assert visible_spans(ASKED, {"status": status, "output": [item("You")]}) == [QUESTION]


@pytest.mark.parametrize("api", WIRES)
def test_a_reply_sent_back_as_history_gives_the_same_span(api):
    resource, body = sdk(api)
    reply = resource.create(**body)
    if api == "chat":
        result = {"role": "tool", "tool_call_id": "t", "content": HIDDEN}
        message = reply.choices[0].message
        copies = [[message], [message.model_dump()]]
    elif api == "responses":
        result = {"type": "function_call_output", "call_id": "t", "output": HIDDEN}
        copies = [reply.output, [{"role": "assistant", "content": reply.output_text}]]
    else:
        inner = [{"type": "text", "text": HIDDEN}]
        result = {"role": "user", "content": [{"type": "tool_result", "content": inner}]}
        copies = [[{"role": "assistant", "content": reply.content}], [reply.model_dump()]]
    for copy in copies:
        assert visible_spans([*ASKED, *copy, result], None) == [QUESTION, ANSWER]


def test_a_reply_of_several_items_is_one_span_however_it_is_sent_back():
    output = [item("Looking. "), {"type": "web_search_call", "id": "w"}, item("Found it.")]
    expected = [Span("assistant", "Looking. Found it.")]
    assert visible_spans([], {"output": output}) == expected
    assert visible_spans([{"role": "assistant", "content": "Looking. Found it."}], None) == expected
    history = [*output, {"type": "function_call_output", "output": HIDDEN}, item("Done.")]
    assert visible_spans({"input": history}, None) == [*expected, Span("assistant", "Done.")]


def test_unknown_blocks_and_attachments_stay_out():
    content = [
        {"type": "input_text", "text": "See this"},
        {"type": "image_url", "image_url": {"url": HIDDEN}},
        {"type": "document", "source": {"type": "text", "data": HIDDEN}},
        {"type": "invented_next_year", "text": HIDDEN},
        {"type": "text", "text": HIDDEN, "thought": True},
        {"type": "text", "text": "and this"},
    ]
    history = [
        {"role": "developer", "content": HIDDEN},
        {"type": "invented_next_year", "role": "assistant", "content": HIDDEN},
        {"id": "an-item-reference"},
        {"role": "user", "content": content},
    ]
    assert visible_spans(history, None) == [Span("user", "See this\nand this")]


def test_only_the_first_of_several_choices_is_read():
    events = [chunk({"content": "B"}, index=1), chunk({"content": "A"}), chunk({}, "stop", 1)]
    assert visible_spans([], events) == []
    assert visible_spans([], [*events, chunk({}, "stop")]) == [Span("assistant", "A")]


def reply_text(text):
    return "".join(span.text for span in visible_spans([], {"role": "assistant", "content": text}))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<THINK>x</THINK>Yes", "Yes"),
        ("A <thinking mode='deep'>x</thinking>B", "A B"),
        ("<think>x<think>y</think>z</think>Yes", "Yes"),
        ("<think>x</tool_call>y</think>Yes", "Yes"),
        ("x, as the template opened the tag</think>Yes", "Yes"),
        ("Yes<think>x, cut off", "Yes"),
        ("Yes. <think> maybe x, cut off", "Yes."),
        ("so it is x </think> Yes", "Yes"),
        ("<think>x ```</think>Yes: ```y```", "Yes: ```y```"),
        ("Let me <think> it over </think>see.", "Let me see."),
        ('I will call <tool_call> {"name": "x"', "I will call"),
        *(
            (spoken_of, spoken_of)
            for spoken_of in (
                "Use a <tool_call> element. Your number is 4471.",
                "End it with </think>, then answer.",
                "Put it between `<think>` and `</think>`.",
                "Wrap it in <think> and </think> tags.",
                "<tool_call> is the element. Your number is 4471.",
                "Use the tag: <tool_call>. Or **<think>**, or a <tool_use> XML element.",
                "Write `<tool_call>{...}`, or:\n```xml\n<think>\n```\nYour number is 4471.",
                "Your number is 4471. Close it with </tool_call>",
                "使用<tool_call>元素。",
            )
        ),
        ('Sure.<tool_call>{"name": "x"}</tool_call>', "Sure."),
        ('{"city": "Zür', ""),
        ('[{"a": 1}, {"b": tr', ""),
        ("[1, 2,", ""),
        ('Here it is:\n```json\n{"a": ["}", "\\', "Here it is:"),
        ('{"city": "Zürich"}', '{"city": "Zürich"}'),
        ('Type {" to begin.\nThen go on.', 'Type {" to begin.\nThen go on.'),
        ("[1] says that a < b, <thinker>", "[1] says that a < b, <thinker>"),
    ],
)
def test_inline_working_and_partial_json_are_cut_from_a_reply(text, shown):
    assert reply_text(text) == shown


def test_langchain_messages_and_plain_strings_are_read():
    parts = [
        {"type": "thinking", "thinking": HIDDEN},
        "You live ",
        {"type": "text", "text": PIECES[3]},
    ]
    reply = AIMessage(parts, tool_calls=[{"name": "f", "args": {"q": HIDDEN}, "id": "t"}])
    asked = [
        SystemMessage(HIDDEN),
        HumanMessage(QUESTION.text),
        ToolMessage(HIDDEN, tool_call_id="t"),
    ]
    for exchange in [
        (asked, reply),
        ({"messages": [*asked, reply]}, None),
        (messages_to_dict(asked), [AIMessageChunk(piece) for piece in PIECES]),
        ([("system", HIDDEN), ("human", QUESTION.text)], reply.model_dump()),
        (QUESTION.text, "".join(PIECES)),
    ]:
        assert visible_spans(*exchange) == [QUESTION, ANSWER]


def test_what_a_user_typed_is_kept_as_typed():
    typed = 'Why does <think> break {"a": '
    assert visible_spans({"input": typed}, None) == [Span("user", typed.strip())]


@pytest.mark.parametrize("unit", ["<think ", "</think>a", "[", '{"', '{"a":"\\"\n', "{ ", "[ x"])
def test_repetitive_text_does_not_hang(unit):
    # Quadratic work on this much text would outlast the suite's timeout.
    assert len(reply_text(unit * 100_000 + " end")) <= len(unit) * 100_000 + 4


@pytest.mark.parametrize(
    ("request_body", "response"),
    [
        (json.dumps({"input": HIDDEN}), None),
        ({"contents": [{"parts": [{"text": HIDDEN}]}]}, None),
        ({"prompt": HIDDEN}, None),
        ({"messages": HIDDEN}, None),
        ([HIDDEN], None),
        ([{"role": HIDDEN, "content": "x"}], None),
        ([{"role": "user", "content": {"text": HIDDEN}}], None),
        ([{"role": "user", "content": [{"text": HIDDEN}]}], None),
        ([{"role": "user", "content": [{"type": "text", "text": [HIDDEN]}]}], None),
        (ASKED, f"data: [{HIDDEN}]"),
        (ASKED, {"candidates": [HIDDEN]}),
        (ASKED, {"choices": [{"text": HIDDEN}]}),
        (ASKED, chunk({"content": HIDDEN})),
        (ASKED, [chat_wire()[0]]),
        (ASKED, [f"data: {HIDDEN}"]),
        (ASKED, [{"type": HIDDEN}]),
    ],
)
def test_an_unrecognised_shape_is_refused_without_being_quoted(request_body, response):
    with pytest.raises(InvalidInput) as refusal:
        visible_spans(request_body, response)
    assert HIDDEN not in str(refusal.value)


KEYS = "type role content text choices delta message output messages input index status"
WORDS = "user assistant message text chunk message_stop content_block_start response.completed"
JSON = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(JSON)
def test_any_json_gives_spans_or_invalid_input(value):
    for exchange in ((value, None), ([value], None), ([], value), ([], [value])):
        try:
            spans = visible_spans(*exchange)
        except InvalidInput:
            continue
        assert all(span.text and span.role in ("user", "assistant") for span in spans)
