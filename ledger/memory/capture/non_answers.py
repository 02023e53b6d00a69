"""Telling an assistant's bare "I lack the context" from a reply that is worth recalling.

English only. A reply is bare only if every clause is recognised, so doubt keeps it.
"""

from __future__ import annotations

import re

from delenda.ledger.memory.capture.questions import without_questions

_LONGEST = 600

# Digits, paths, URLs, addresses, file names, identifiers, code, and hashes without a digit.
_FACT = re.compile(r"[\d/\\@`_=#$~<>{}|]|\w\.\w|\w:\w|\b[a-f]{7,}\b")
_BREAK = re.compile(
    r"[.,;:!?()\n\u2013\u2014\u2026]| - "
    r"|\b(?:but|however|although|though|yet|and|so|because|since|while|whereas)\b"
)
# A clause that turns from what is missing to what is known.
_TURN = re.compile(
    r"\b(?:except|besides|beyond|other than|apart from|aside from|only|which is|who is)\b"
)
_CONTRACTIONS = (
    ("can't", "cannot"),
    ("can not", "cannot"),
    ("won't", "will not"),
    ("n't", " not"),
    ("i'm", "i am"),
    ("i've", "i have"),
    ("i'd", "i would"),
    ("i'll", "i will"),
    ("there's", "there is"),
)

_KNOWLEDGE = (
    r"(?:\w+ ){0,4}?"
    r"(?:context|information|info|details?|records?|memory|memories|recollection|knowledge"
    r"|history|data|idea|mention|access to|conversations?|messages?|chats?|background|way to know"
    r"|way of knowing|ability to (?:recall|remember|access|see))\b"
)
# Without an "I", a missing record or history is a fact about the world: "no history of asthma".
_TALK = (
    r"(?:\w+ ){0,6}?"
    r"(?:context|conversations?|chats?|my memory|(?:earlier|previous|prior) messages?)\b"
)
_HERE = r"(?: (?:to me|here|now|anymore|(?:in this|between|across) \w+))*$"
_ADVERB = r"(?:(?:currently|really|simply|just|still|actually|honestly|unfortunately) )?"
_LEAD = r"(?:(?:i am (?:sorry|afraid)|sorry|unfortunately|it (?:seems|looks like))(?: that)? )?"
_LACK = re.compile(
    rf"{_LEAD}(?:"
    rf"i {_ADVERB}(?:(?:do not|no longer) {_ADVERB}(?:seem to )?(?:have|see|retain)|have no|lack"
    rf"|am missing|am lacking|(?:seem to have |have )?lost|need more|would need more"
    rf"|(?:cannot|could not|did not|am (?:unable|not able) to) (?:find|see|access|retrieve|view))"
    rf" (?:{_KNOWLEDGE}|(?:track of )?(?:anything|what (?:we|you))\b)"
    rf"|i {_ADVERB}(?:have nothing (?:on record|stored|saved|about)\b|was not given {_TALK})"
    rf"|i {_ADVERB}(?:do not|cannot|am (?:unable|not able) to) (?:know|recall|remember)\b"
    rf"|i am not (?:sure|certain) (?:what|which|who|where) (?:\w+ )?(?:you|we)\b"
    rf"|{_TALK}(?: \w+)? (?:(?:is|are|was|were|has been|seems to be) (?:unavailable|missing|lost"
    rf"|gone|cleared|(?:not|no longer) (?:available|visible|accessible))"
    rf"|does not (?:carry over|persist)|starts (?:fresh|afresh|anew)(?: for me)?){_HERE}"
    rf"|(?:that|this|it) is (?:not|no longer) in (?:my|our) {_KNOWLEDGE}"
    rf"|this (?:is|appears to be|seems to be) (?:the start of )?(?:a new|our) (?:conversation|chat)"
    rf"|(?:there is (?:no|not enough|insufficient)|not enough|insufficient)"
    rf" (?:information|{_TALK})"
    rf"|no (?:{_TALK}|(?:\w+ )?memory)(?: is| was)?(?: available| provided| found)?{_HERE}"
    rf"|there is no {_KNOWLEDGE}.* in (?:my|our|this) {_TALK}"
    rf"|(?:(?:you|we) have not|i do not think (?:you|we)(?:'ve| have)?)"
    rf" (?:told me|mentioned|discussed|talked about|(?:given|shared|provided) (?:that|{_TALK}))"
    rf"|without (?:{_TALK}|more (?:details|information))$"
    r")"
)
_COURTESY = re.compile(
    r"(?:i am (?:so |very |really )?(?:sorry|afraid)|sorry|(?:my )?apologies|i apologi[sz]e"
    r"|unknown|unfortunately|hmm+|well|please|thanks|thank you|as an ai(?: \w+){0,2}"
    r"|(?:right now|at the moment|at this time)"
    r"|based on (?:the|our|this) (?:\w+ )?(?:context|conversation|information)(?: \w+)?"
    r")(?: (?:about|for) (?:that|this|the confusion))?$"
    r"|(?:(?:could|can|would) you (?:please )?|please |if you (?:can |could )?|feel free to )"
    r"(?:provide|share|give|tell|remind|clarify|paste|explain|elaborate|specify|let me know"
    r"|repeat|resend|restate|recap|summari[sz]e|describe|send|fill me in|catch me up)\b"
    r"|(?:then )?i (?:would|will) (?:be (?:happy|glad) to|gladly|do my best to|try to)"
    r" (?:help|assist|answer)(?: you)?(?: with (?:that|this|it))?$"
    r"|(?:then )?i (?:can|will) (?:help|assist|answer|continue|pick (?:it )?up)(?: you)?"
    r"(?: (?:with|from))?(?: (?:that|this|it|there|your question))?$"
    r"|(?:you (?:may|might|could) (?:want to )?|please )check your\b"
    # Whatever it is that cannot be done, the lack is why.
    r"|(?:(?:therefore|thus|which means) )?(?:i )?(?:cannot|(?:am )?(?:unable|not able) to"
    r"|will not be able to) \w+|as a result$"
)


def is_bare_refusal(text: str) -> bool:
    """Whether an assistant's reply says that it lacks the context, and nothing that lasts."""
    if len(text) > _LONGEST:
        return False
    text = text.lower().replace("\u2019", "'").replace("*", "")
    if _FACT.search(text) or _TURN.search(text):
        return False
    text = without_questions(text)
    for short, full in _CONTRACTIONS:
        text = text.replace(short, full)
    clauses = [words for clause in _BREAK.split(text) if (words := " ".join(clause.split()))]
    rest = [clause for clause in clauses if not _LACK.match(clause)]
    return len(rest) < len(clauses) and all(map(_COURTESY.match, rest))
