"""The examples are model-labelled."""

import pytest

from delenda.ledger.memory.capture.questions import is_bare_question


@pytest.mark.parametrize(
    "text",
    [
        "What time does my flight leave?",
        "what time does my flight leave",
        "Hi! Remind me, where do I live? And what's my dog called?",
        "Tell me when my flight leaves.",
        "I forgot, when does my flight leave?",
        "Где я живу?",
        "我住在哪里\uff1f",
    ],
)
def test_a_turn_that_only_asks_is_bare(text):
    assert is_bare_question(text)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "My PIN is 1234, can you keep it?",
        "Can you remember that I am vegetarian?",
        "I moved to Lyon. Any tips?",
        "Remind me to call Ann on Friday.",
        "what I want is tea",
        "Will is my brother",
    ],
)
def test_a_turn_that_tells_anything_is_not_bare(text):
    assert not is_bare_question(text)
