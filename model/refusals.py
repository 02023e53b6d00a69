"""Telling an assistant's bare "I lack the context" from a reply that is worth recalling.

English only. A reply is bare only if every clause is recognised, so doubt keeps it.
"""

from __future__ import annotations

import re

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
    r"|history|data|idea|mention|access to)\b"
)
_ADVERB = r"(?:(?:currently|really|simply|just|still|actually|honestly|unfortunately) )?"
_LEAD = r"(?:(?:i am (?:sorry|afraid)|sorry|unfortunately|it (?:seems|looks like))(?: that)? )?"
_LACK = re.compile(
    rf"{_LEAD}(?:"
    rf"i {_ADVERB}(?:do not {_ADVERB}(?:seem to )?(?:have|see|retain)|have no|lack|am missing"
    rf"|am lacking|(?:cannot|could not|did not) (?:find|see)|need more|would need more)"
    rf" {_KNOWLEDGE}"
    rf"|i {_ADVERB}(?:do not|cannot|am (?:unable|not able) to) (?:know|recall|remember)\b"
    rf"|i am not (?:sure|certain) (?:what|which|who) you\b"
    rf"|there is (?:not enough|no|insufficient) {_KNOWLEDGE}"
    rf"|(?:not enough|insufficient) (?:context|information)\b"
    rf"|you have not (?:told|given|shared|mentioned|provided)\b"
    rf"|without (?:more|further|additional|that|the) (?:context|information|details)\b"
    r")"
)
_COURTESY = re.compile(
    r"(?:i am (?:so |very |really )?(?:sorry|afraid)|sorry|(?:my )?apologies|i apologi[sz]e"
    r"|unfortunately|hmm+|well|please|thanks|thank you|as an ai(?: \w+){0,2}"
    r"|(?:right now|at the moment|at this time)"
    r"|based on (?:the|our|this) (?:\w+ )?(?:context|conversation|information)(?: \w+)?"
    r")(?: (?:about|for) (?:that|this|the confusion))?$"
    r"|(?:(?:could|can|would) you (?:please )?|please |if you (?:can |could )?|feel free to )"
    r"(?:provide|share|give|tell|remind|clarify|paste|explain|elaborate|specify|let me know)\b"
    r"|(?:then )?i (?:would|will) (?:be (?:happy|glad) to|gladly|do my best to|try to)"
    r" (?:help|assist|answer)(?: you)?(?: with (?:that|this|it))?$"
    r"|(?:then )?i (?:can|cannot|am (?:unable|not able) to) (?:help|assist|answer|say|tell)"
    r"(?: you)?(?: with)?(?: (?:that|this|it|your question))?(?: question)?$"
)


def is_bare_refusal(text: str) -> bool:
    """Whether an assistant's reply says that it lacks the context, and nothing that lasts."""
    if len(text) > _LONGEST:
        return False
    text = text.lower().replace("\u2019", "'").replace("*", "")
    if _FACT.search(text) or _TURN.search(text):
        return False
    for short, full in _CONTRACTIONS:
        text = text.replace(short, full)
    clauses = [words for clause in _BREAK.split(text) if (words := " ".join(clause.split()))]
    rest = [clause for clause in clauses if not _LACK.match(clause)]
    return len(rest) < len(clauses) and all(map(_COURTESY.match, rest))
