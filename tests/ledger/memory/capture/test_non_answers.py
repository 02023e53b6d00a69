"""The examples are model-labelled."""

import pytest

from delenda.ledger.memory.capture.non_answers import is_bare_refusal

BARE = [
    "I lack the context.",
    "I lack the context to answer that",
    "I don't have enough context to answer that.",
    "I don\u2019t have that information.",
    "I'm sorry, but I don't have any information about your dog's name.",
    "I do not have access to our previous conversations. Could you remind me?",
    "Unfortunately I have no record of that. Please share more details, and I'll be happy to help!",
    "I don't know.",
    "I can't recall what you told me about Project Apollo.",
    "There isn't enough information in this conversation to say.",
    "As an AI, I don't have memory of past chats, so I can't answer that.",
    "I'm not sure what you mean. Can you clarify?",
    "Without more context, I can't say.",
    "**I don't have the context for that.**\n\nIf you paste it here, I can help.",
    "You haven't told me where you live.",
    "I don't have enough context to answer that, sorry.",
    "I don't have the previous context, so I can't continue.",
    "I can't see the earlier messages, so I'm unable to pick up where we left off.",
    "The previous conversation is not available to me. Could you summarize it?",
    "I've lost the context and can't proceed. What were we discussing?",
    "Without the earlier conversation, I won't be able to finish this.",
    "I no longer have access to that chat. Please resend the details and I'll continue from there.",
    "I'm not able to see what we discussed before. What would you like to continue with?",
    "That isn't in my context window anymore. Could you resend it?",
    "I couldn't find anything about your flight. You may want to check your booking.",
    "No prior context is available, so I cannot proceed.",
    "My memory doesn't carry over between chats, so I can't recall that.",
    "I don't think you've mentioned your flight before. When does it leave?",
    "There is no record of that in our conversation.",
    "UNKNOWN \u2014 no supporting memory found.",
]
NOT_BARE = [
    "There is no history of diabetes in your family.",
    "Your medical records were lost.",
    "The support chat is unavailable on Sundays.",
    "Without more data the model overfits.",
    "You have not provided a tax form for Acme.",
    "In our earlier conversation you said that you do not eat meat.",
    "",
    "Sorry!",
    "Could you tell me more?",
    "You live in Zürich.",
    "I lack the context, but the config is in /etc/app/config.toml.",
    "I don't have context on C:\\work\\notes",
    "I don't have that information. See https://example.com/help",
    "I have no record of commit 9fceb02.",
    "I have no record of commit deadbeef.",
    "I don't have the context for settings.yaml",
    "I don't know what `retry` does.",
    "I don't have enough context, but your flight is on Tuesday.",
    "I don't have enough context. You said earlier that you are vegetarian.",
    "I don't have any information except that she moved to Berlin.",
    "I don't know \u2014 Maria owns the billing service.",
    "I don't have a car.",
    "The function lacks the context argument.",
    "I can't help with that.",
    "I don't know. " * 100,
]


@pytest.mark.parametrize("text", BARE)
def test_a_reply_that_only_lacks_context_is_bare(text):
    assert is_bare_refusal(text)


@pytest.mark.parametrize("text", NOT_BARE, ids=lambda text: text[:60])
def test_a_reply_that_says_anything_else_is_not_bare(text):
    assert not is_bare_refusal(text)
