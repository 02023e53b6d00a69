"""Finds many tokens at once in the output of a binary `COPY`, without parsing most of its rows.

The stream is put in lower case and run through one Aho-Corasick automaton, so the cost hardly
depends on the number of tokens. Only a row in which that finds something is split into its cells,
and each token's exact pattern then decides.

A binary row has no terminator. So the query makes every row begin with a random marker:

    marker | length, the row's address | length, a cell | length, a cell | …
"""

from __future__ import annotations

import secrets
import string
import struct
from collections import defaultdict
from collections.abc import Collection, Iterator
from uuid import UUID

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from delenda.stores.rules.tokens import PHONE_SEPARATORS, Token

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_LENGTH = struct.Struct("!i")
# A DFA is the fastest form, but takes some hundred bytes for each byte of its patterns.
_LARGEST_DFA = 250_000


class Sieve:
    def __init__(self, tokens: Collection[Token]) -> None:
        # Bytes that folding leaves alone, and that UTF-8 seldom has in a row.
        self.marker = bytes(0x80 | byte for byte in secrets.token_bytes(10))
        phones = any(token.shape == "phone" for token in tokens)
        self._ignored = PHONE_SEPARATORS.encode() if phones else b""
        anchors: dict[bytes, set[Token]] = defaultdict(set)
        for token in tokens:
            raw = [UUID(token.value).bytes] if token.shape == "uuid" else []
            for spelling in (*map(str.encode, token.spellings), *raw):
                # Nothing is left of a value made of separators, which is no trace of anyone.
                if anchor := self._fold(spelling):
                    anchors[anchor].add(token)
        self._tokens = list(anchors.values())
        small = sum(map(len, anchors)) <= _LARGEST_DFA
        compact = Implementation.ContiguousNFA
        # Only a leftmost search uses SIMD for a few anchors, and only the other reports overlaps.
        self._first = BytesAhoCorasick(
            anchors, MatchKind.LeftmostFirst, Implementation.DFA if small else compact
        )
        self._every = BytesAhoCorasick(anchors, MatchKind.Standard, compact)

    def suspects(self, rows: bytes) -> Iterator[bytes]:
        """Yield those of these whole rows that may hold a token, without their markers."""
        folded = self._fold(rows)
        matches = self._first.find_matches_as_indexes(folded)
        pieces = rows.split(self.marker) if matches else []
        number = row_end = 0
        for _, _, end in matches:
            if end > row_end:
                following = folded.find(self.marker, max(end - len(self.marker) + 1, 0))
                following = len(folded) if following < 0 else following
                number += folded.count(self.marker, row_end, following)
                row_end = following
                if number:
                    yield pieces[number]

    def tokens_in(self, cell: bytes, *, binary: bool) -> list[Token]:
        matches = self._every.find_matches_as_indexes(self._fold(cell), overlapping=True)
        likely = {token for anchor in {m[0] for m in matches} for token in self._tokens[anchor]}
        if binary:
            return [token for token in likely if token.found_in_bytes(cell)]
        text = cell.decode(errors="replace") if likely else ""
        return [token for token in likely if token.found_in(text)]

    def _fold(self, data: bytes) -> bytes:
        return data.translate(_LOWER, self._ignored) if self._ignored else data.lower()


def cells(row: bytes, count: int) -> Iterator[bytes]:
    """Split a row into its first `count` fields. NULL is empty."""
    position = 0
    for _ in range(count):
        (length,) = _LENGTH.unpack_from(row, position)
        start = position + _LENGTH.size
        position = start + max(length, 0)
        yield row[start:position]
