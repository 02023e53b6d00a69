"""Telling a turn that only asks from one that also tells something.

A turn is bare only if every clause asks or is a greeting, so doubt keeps it.
"""

from __future__ import annotations

import re

_LONGEST = 400

_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|should|shall)"
_WH = r"(?:what|when|where|who|whom|whose|which|why|how)"
_SENTENCE = re.compile(r"(?P<words>[^.!?\n\u3002\uff01\uff1f]+)(?P<end>[.!?\n\u3002\uff01\uff1f]*)")
_CLAUSE = re.compile(r"[,;:\uff0c\u2013\u2014]| - ")
_ASKS = re.compile(rf"(?:(?:and|so|but|or) )?(?:{_WH}|{_AUXILIARY})\b")
# "what time does it leave", typed without its mark; not "what I want is tea".
_ASKS_UNMARKED = re.compile(rf"{_WH}(?:'s|(?: (?!(?:i|we|you|he|she|they|it) )\w+)? {_AUXILIARY}) ")
_REQUEST = re.compile(rf"(?:please )?(?:tell|remind|show) me (?:again )?(?:{_WH}|if|whether)\b")
_TELLS = re.compile(r"\b(?:remember|note|know|mention|mind|tell you) that\b|\b(?:because|since)\b")
_GREETING = re.compile(
    r"(?:hi|hey|hello|thanks|thank you|ok|okay|please|sorry|sure|so|and|also|again|by the way"
    r"|remind me|tell me|quick (?:question|one)|i forg[eo]t|i wonder)(?: there)?"
)


def without_questions(text: str) -> str:
    return _SENTENCE.sub(lambda each: "" if is_bare_question(each[0]) else each[0], text)


def is_bare_question(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    text = text.lower().replace("\u2019", "'")
    asked = False
    for sentence in _SENTENCE.finditer(text):
        clauses = [
            clause
            for part in _CLAUSE.split(sentence["words"])
            if (clause := part.strip()) and not _GREETING.fullmatch(clause)
        ]
        if not clauses:
            continue
        if set(sentence["end"]) & {"?", "\uff1f"}:
            # One clause and a mark is a question in any language.
            asks = len(clauses) == 1 or all(map(_ASKS.match, clauses))
        elif all(map(_REQUEST.match, clauses)):
            asks = True
        else:
            asks = not sentence["end"].strip() and all(map(_ASKS_UNMARKED.match, clauses))
        if not asks or _TELLS.search(sentence["words"]):
            return False
        asked = True
    return asked
