"""SQL that finds a person's identifiers in text, and replaces them.

`rules.tokens` says what a whole token is. Its patterns are slow, so plain substrings go first.

In JSON only strings are touched, so a document stays valid. A key is left alone unless it is an
address or the like: someone may be called `status`, and everyone's documents have that key.

A name may be a namesake's. So it goes only from a row that is shown to be about the person: by the
rule's selector, or by another of their tokens.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from delenda.database.sql import literal
from delenda.model.person import FULL_NAME, values_of
from delenda.model.target import Target
from delenda.stores.postgres.schema.catalog import Column
from delenda.stores.rules.tokens import PHONE_SEPARATORS, Token

REPLACEMENT = "[deleted]"

_NEVER_A_FIELD_NAME = ("email", "uuid", "key", "phone")
_NOT_IN_A_KEY = r'(?![^"\n]*"\s*:)'
_NOT_AN_ESCAPE = r"(?:(?<!\\)|(?<=\\\\)|(?![bfnrtu]))"
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\ud7af]{2,}")  # Thai, Chinese and the like.
# A string, with its colon if it is a key; or what lies between two strings.
_JSON_PIECE = literal(r'"(?:[^"\\]|\\.)*"\s*:?|[^"]+')


def tokens_of(target: Target, *, distinctive_only: bool, named: bool = False) -> list[Token]:
    """List what is redacted: the identifiers, and the user's ID if it could be nothing else."""
    own = (each for each in target.identifiers if each.name != FULL_NAME and each.value.strip())
    tokens = [Token.of(each.value, each.name) for each in own]
    if target.kind == "user" and (id := Token.of(target.user or "")).distinctive:
        tokens.append(id)
    tokens = [token for token in tokens if token.distinctive or not distinctive_only]
    return _usable(tokens + (full_names(target) if named else []))


def full_names(target: Target) -> list[Token]:
    """List the names that are no mere word, such as `Will`. Two words are also turned round."""
    spellings = []
    for name in values_of(target.identifiers, FULL_NAME):
        words = name.split()
        spellings += [name, " ".join(words)] if len(words) > 1 or _UNSPACED.fullmatch(name) else []
        spellings += [f"{words[1]}, {words[0]}"] if len(words) == 2 else []
    return _usable([Token(spelling, "words") for spelling in spellings])


def name_parts_pattern(target: Target) -> str | None:
    """Match one word of a name, where it is the whole text or a whole JSON string."""
    words = (word for name in values_of(target.identifiers, FULL_NAME) for word in name.split())
    parts = _usable([Token(word, "words") for word in words if len(word) > 1])
    either = "|".join(part.pattern for part in parts)
    return rf'^(?:{either})$|(?<=^")(?:{either})(?="\s*$)' if parts else None


def _usable(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in dict.fromkeys(tokens) if not token.found_in(REPLACEMENT)]


def exact_pattern(tokens: Sequence[Token]) -> str | None:
    patterns = (
        _NOT_AN_ESCAPE
        + token.pattern
        + ("" if token.shape in _NEVER_A_FIELD_NAME else _NOT_IN_A_KEY)
        for token in tokens
    )
    return "|".join(patterns) or None


def rough_pattern(tokens: Sequence[Token]) -> str | None:
    """Return a quick regular expression for `lowered` text, which misses none of the tokens."""
    patterns = (
        f"[{PHONE_SEPARATORS}]*".join(text) if token.shape == "phone" else _escaped(text)
        for token in tokens
        for text in token.spellings
    )
    return "|".join(patterns) or None


def like_patterns(tokens: Sequence[Token]) -> str:
    """Return the same as an array's literal, for LIKE ANY, which needs no compiling."""
    patterns = (
        "%".join(text) if token.shape == "phone" else _escaped(text)
        for token in tokens
        for text in token.spellings
    )
    return "{" + ",".join('"%' + re.sub(r'(["\\])', r"\\\1", p) + '%"' for p in patterns) + "}"


def lowered(column: Column, value: str) -> str:
    """Build all of a value's text, with ASCII letters in lower case."""
    text = f"array_to_string({value}, ' ')" if column.element else f"{value}::text"
    return f'lower({text} COLLATE "C")'


def occurs(column: Column, value: str, pattern: str) -> str:
    """Build the condition that `redacted` would change the value: `r.body ~ <pattern>`."""
    if column.element:
        return f'EXISTS (SELECT FROM {_items(value)} WHERE u.item::text COLLATE "C" ~ {pattern})'
    if column.type in ("json", "jsonb"):
        found = f"left(u.piece[1], 1) = '\"' AND u.piece[1] ~ {pattern}"
        return f"EXISTS (SELECT FROM {_pieces(value)} WHERE {found})"
    return f'({value}::text COLLATE "C" ~ {pattern})'


def redacted(column: Column, value: str, pattern: str) -> str:
    """Build the value with each token replaced: `regexp_replace(r.body, <pattern>, …, 'g')`."""

    def replaced(text: str) -> str:
        return f"regexp_replace({text}::text COLLATE \"C\", {pattern}, '{REPLACEMENT}', 'g')"

    if column.element:
        return f"ARRAY(SELECT {replaced('u.item')} FROM {_items(value)} ORDER BY u.n)"
    if column.type in ("json", "jsonb"):
        piece = "u.piece[1]"
        new = f"CASE WHEN left({piece}, 1) = '\"' THEN {replaced(piece)} ELSE {piece} END"
        return f"(SELECT string_agg({new}, '' ORDER BY u.n) FROM {_pieces(value)})"
    return replaced(value)


def _items(value: str) -> str:
    return f"unnest({value}) WITH ORDINALITY AS u (item, n)"


def _pieces(value: str) -> str:
    text = f'{value}::text COLLATE "C"'
    return f"regexp_matches({text}, {_JSON_PIECE}, 'g') WITH ORDINALITY AS u (piece, n)"


def _escaped(text: str) -> str:
    return "".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in text)
