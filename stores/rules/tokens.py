"""How one of a person's values is recognised in other text. The search and `redact` share this.

A value matches as a whole token, in any letter case: `ann@example.test` is in
`<Ann@Example.test>`, but not in `joann@example.test` or `ann@example.test.uk`. What can continue a
token depends on the value's shape, so `user_<uuid>` does hold the UUID. A value also matches as
JSON or a URL would escape it, and a long phone number with any spaces, dots, dashes or brackets.

`Token.pattern` means the same to Python and to PostgreSQL, under any locale, and needs no flags.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal
from urllib.parse import quote
from uuid import UUID

Shape = Literal["email", "uuid", "key", "phone", "number", "word", "words"]

PHONE_SEPARATORS = " ().-"

_SHAPES: dict[Shape, str] = {
    "email": r"[^\s@]+@[^\s@]+",
    "uuid": r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}",
    "phone": r"\+[0-9 ().-]+",
    "number": r"[0-9 ().-]*[0-9][0-9 ().-]*",
    "key": r"(?a)\S*?(?=[A-Za-z]{0,15}\d)(?=\d{0,15}[A-Za-z])[A-Za-z\d]{16}\S*",
    "word": r"\S+",
    "words": r"(?s).+",
}
_PHONE_NAME = re.compile("(?i)phone|mobile|msisdn|^(tel|cell|fax|sms|whatsapp)")
_FULL_PHONE_DIGITS = 9
_GAP = f"[{PHONE_SEPARATORS}]{{0,3}}"
_RUN_OF_DIGITS = re.compile(f"[0-9](?:{_GAP}[0-9]){{{_FULL_PHONE_DIGITS - 1},}}")

# Scripts that put spaces between words. Beside any other, such as Chinese, a token is whole.
_LETTER = r"0-9A-Za-z\u00c0-\u052f"
# An escaped separator ends in a letter or a digit: \n, \u003c, %20.
_SEPARATOR = "(?:0[9AaDd]|2[02678CcFf]|3[A-Fa-f]|[57][Bb])"
_AFTER_ESCAPE = rf"(?<=\\[nrt])|(?<=\\u00{_SEPARATOR})|(?<=\\u20[01][0-9A-Fa-f])|(?<=%{_SEPARATOR})"
_ALONE = (rf"(?<![{_LETTER}])", rf"(?![{_LETTER}])")
_EDGES: dict[Shape, tuple[str, str]] = {
    "email": (rf"(?<![{_LETTER}_])(?<![{_LETTER}][.+-])(?<![OoDd]')", rf"(?![.-]?[{_LETTER}])"),
    "uuid": ("(?<![0-9A-Fa-f])", "(?![0-9A-Fa-f])"),
    "key": _ALONE,
    "phone": (rf"(?<![{_LETTER}])(?<![0-9]\.)", rf"(?![{_LETTER}])(?!\.[0-9])"),
    "number": (rf"(?<![{_LETTER}])(?<![0-9][.-])", rf"(?![{_LETTER}])(?![.-][0-9])"),
    "word": (rf"(?<![{_LETTER}_])(?<![{_LETTER}][.@-])", rf"(?!_|[.@-]?[{_LETTER}])"),
    "words": _ALONE,
}
# `@quill_99@host` is a mention in federated software, where `quill_99@host` is someone's address.
_HANDLE = (re.compile(rf"(?<=@)(?<![{_LETTER}_]@)"), re.compile("(?=@)"))


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    shape: Shape

    @classmethod
    def of(cls, value: str, name: str = "") -> Token:
        """Classify a value. The identifier's `name` tells a phone number from any other number."""
        value = value.strip()
        if not value:
            raise ValueError("a blank value is nobody's")
        shape = next(shape for shape, form in _SHAPES.items() if re.fullmatch(form, value))
        if shape in ("number", "phone"):
            named = shape == "phone" or _PHONE_NAME.search(name)
            shape = "phone" if named and len(_digits(value)) >= _FULL_PHONE_DIGITS else "number"
        return cls(value, shape)

    @property
    def distinctive(self) -> bool:
        """Say whether text that holds this is about the person. Names and small numbers are not."""
        if self.shape == "number":
            return len(_digits(self.value)) >= 12
        if self.shape == "word":
            return len(self.value) >= (10 if self.value.isalpha() else 8)
        return self.shape != "words"

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """The texts that stand for the value, with their ASCII letters in lower case.

        For a phone number these are its digits, between which there may be `PHONE_SEPARATORS`.
        """
        if self.shape == "phone":
            return (_digits(self.value),)
        if self.shape == "uuid":
            return (str(UUID(self.value)), UUID(self.value).hex)
        found = set()
        for text in _cases(self.value):
            in_json = json.dumps(text)[1:-1]
            found |= {text, quote(text, safe=""), quote(text, safe="@")}
            found |= {
                in_json,
                json.dumps(text, ensure_ascii=False)[1:-1],
                json.dumps(in_json)[1:-1],
            }
            found |= {in_json.replace("/", r"\/"), in_json.replace("+", r"\u002b")}
            found |= {text.replace("'", escape) for escape in ("''", "&#39;", "&#x27;", r"\u0027")}
        return tuple(sorted({text.encode().lower().decode() for text in found}))

    @cached_property
    def pattern(self) -> str:
        """A regular expression for the whole token, with no capture groups."""
        before, after = _edges(self.shape)
        if self.shape == "phone":
            return rf"\+?\(?{before.pattern}{_GAP.join(self.spellings[0])}{after.pattern}"
        body = "|".join("".join(map(_either_case, text)) for text in self.spellings)
        whole = f"{before.pattern}(?:{body}){after.pattern}"
        if self.shape == "word":
            return f"(?:{whole}|{_HANDLE[0].pattern}(?:{body}){_HANDLE[1].pattern})"
        return whole

    def found_in(self, text: str) -> bool:
        """Say whether `pattern` matches. Compiling that for each of many tokens would be slow."""
        edges = [_edges(self.shape), *([_HANDLE] if self.shape == "word" else [])]
        return any(
            before.match(text, start) and after.match(text, end)
            for start, end in self._spans(text)
            for before, after in edges
        )

    def found_in_bytes(self, data: bytes) -> bool:
        """Look in binary data, where a length before the value delimits it, whatever follows."""
        if self.shape == "uuid" and UUID(self.value).bytes in data:
            return True
        folded = data.lower()
        for text in map(str.encode, self.spellings):
            size = len(text)
            # As pickle, Protocol Buffers, Java and MessagePack write it. A printable byte is text.
            lengths = [size.to_bytes(4, "little"), size.to_bytes(2, "big")]
            lengths += [bytes([size]), bytes([0xA0 + size])] if 13 < size < 32 else []
            if any(length.lower() + text in folded for length in lengths):
                return True
        return self.found_in(data.decode(errors="replace"))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        if self.shape == "phone":
            for match in _RUN_OF_DIGITS.finditer(text):
                places = [match.start() + n for n, c in enumerate(match[0]) if c.isdigit()]
                for start, end in _occurrences(self.spellings[0], _digits(match[0])):
                    yield places[start], places[end - 1] + 1
        else:
            folded = text.encode().lower().decode()
            for spelling in self.spellings:
                yield from _occurrences(spelling, folded)


@cache
def _edges(shape: Shape) -> tuple[re.Pattern[str], re.Pattern[str]]:
    before, after = _EDGES[shape]
    return re.compile(f"(?:{before}|{_AFTER_ESCAPE})"), re.compile(after)


def _occurrences(part: str, text: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start, start + len(part)


def _digits(value: str) -> str:
    return re.sub("[^0-9]", "", value)


def _cases(value: str) -> set[str]:
    """The usual cases and normal forms of the letters outside ASCII. `ß` does not become `SS`."""
    if value.isascii():
        return {value}
    cased = (value, value.lower(), value.upper(), value.title(), value.capitalize())
    same = {text for text in cased if text.lower() == value.lower()}
    return same | {unicodedata.normalize(form, text) for text in same for form in ("NFC", "NFD")}


def _either_case(character: str) -> str:
    if not character.isascii() or character.isdigit():
        return character
    return f"[{character}{character.upper()}]" if character.isalpha() else f"\\{character}"
