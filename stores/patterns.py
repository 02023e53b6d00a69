"""Key patterns such as `cache:{tenant}:{user}:*`, and whose a given key is.

A key is text with IDs pasted in, so it can sometimes be read in more than one way: under
`{user}:*`, the key `a:b:1` may be `a`'s or `a:b`'s. A key is deleted only if every reading of it,
under every pattern of the store, lies within the target.
"""

from __future__ import annotations

import json
import re
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast
from urllib.parse import quote

from delenda.model.errors import TargetRefused
from delenda.model.owners import OWNER_FIELDS, OwnerField, Owners
from delenda.model.scope import Target
from delenda.model.status import Finding
from delenda.stores.base import StoreBlocked, StoreSettings

Values: TypeAlias = Mapping[OwnerField, str]
Reading: TypeAlias = dict[OwnerField, str | None]
"""A key's IDs under one pattern. None where the key can be split in several ways."""

_TOKEN = re.compile(r"\{\{|\}\}|\{\w*\}|\\.|.", re.DOTALL)
_ENCODE = 'have the host percent-encode its IDs, and set encoding = "percent"'
_ENCODED = frozenset(string.ascii_letters + string.digits + "._~%-")
# Stands for an ID that resembles no part of any pattern.
_ORDINARY = "Zq7"


class PatternSettings(StoreSettings):
    """How the host writes IDs into its keys."""

    encoding: Literal["none", "percent"] = "none"
    ids_never_contain: str = ""
    any_tenant: bool = False


class Pattern:
    """Literal text, with a placeholder or a star in each gap. Raises ValueError if malformed."""

    def __init__(self, text: str, settings: PatternSettings, *, prefix: bool) -> None:
        self.text = text
        try:
            self.literals, self.gaps = _parse(text, prefix)
            fields = [gap for gap in self.gaps if gap]
            any_tenant = settings.any_tenant and "tenant" not in fields
            self.owners = Owners.of(fields, any_tenant=any_tenant)
        except ValueError as error:
            raise ValueError(f"in {text!r}, {error}") from None
        if settings.encoding == "percent":
            letter = f"[{re.escape(''.join(sorted(_ENCODED - {*settings.ids_never_contain})))}]"
        else:
            banned = re.escape(settings.ids_never_contain)
            letter = f"[^{banned}]" if banned else "."
        gaps = [f"(?P<{gap}>{letter}*?)" if gap else ".*?" for gap in self.gaps]
        self._shape = _in_order(self.literals)
        self._leftmost = _joined(self.literals, gaps)
        self._rightmost = _joined([text[::-1] for text in reversed(self.literals)], gaps[::-1])

    @property
    def separators(self) -> set[str]:
        """The characters that mark where an ID ends, or begins after another gap."""
        ends = (self.literals[n + 1][:1] for n, gap in enumerate(self.gaps) if gap)
        starts = (self.literals[n][-1] for n, gap in enumerate(self.gaps) if gap and n)
        return {mark for mark in (*ends, *starts) if mark and not mark.isalnum()}

    def fill(self, values: Values) -> list[str]:
        """The literal runs that are left once these IDs are in. Anything may lie between them."""
        runs = [self.literals[0]]
        for gap, literal in zip(self.gaps, self.literals[1:], strict=True):
            if gap is not None and gap in values:
                runs[-1] += values[gap] + literal
            else:
                runs.append(literal)
        return runs

    def read(self, key: str) -> Reading | None:
        # The shape is tested in linear time; only a key that has it meets the backtracking ones.
        left = self._shape.fullmatch(key) and self._leftmost.fullmatch(key)
        right = left and self._rightmost.fullmatch(key[::-1])
        if not left or not right:
            return None
        # Every split lies between these two, so an ID on which they agree is certain.
        return {
            field: left[field]
            if left.span(field) == (len(key) - right.end(field), len(key) - right.start(field))
            else None
            for field in self.owners.fields
        }


@dataclass(frozen=True)
class Search:
    """Where one pattern's keys for a target may be. `PatternSet.owned` has the last word."""

    pattern: Pattern
    runs: Sequence[str]


class PatternSet:
    """All of a store's patterns. Raises ValueError if ordinary IDs would already be ambiguous."""

    def __init__(self, texts: Iterable[str], settings: PatternSettings, *, prefix: bool) -> None:
        self._settings = settings
        self._patterns = [Pattern(text, settings, prefix=prefix) for text in dict.fromkeys(texts)]
        if settings.any_tenant and not any(p.owners.any_tenant for p in self._patterns):
            raise ValueError("any_tenant ignores the tenant; give it or {tenant}, not both")
        for pattern in self._patterns:
            own = {field: _ORDINARY + field for field in pattern.owners.fields}
            for other, reading in self._readings(_ORDINARY.join(pattern.fill(own))):
                if reading != own:
                    raise ValueError(
                        f"a key of {pattern.text!r} could be someone else's under {other.text!r}; "
                        "give each pattern a beginning of its own"
                        + (f"; or, {promise}" if (promise := self._promise(pattern, other)) else "")
                    )

    def mappings(self) -> dict[str, Owners]:
        return {pattern.text: pattern.owners for pattern in self._patterns}

    def validate(self, target: Target) -> None:
        for pattern in self._patterns:
            values = self._values(pattern, target)
            if values is None:
                continue
            remedy = _ENCODE if self._settings.encoding == "none" else "use another separator"
            if any(set(id_) & set(self._settings.ids_never_contain) for id_ in values.values()):
                raise TargetRefused(
                    f"an ID holds one of {self._settings.ids_never_contain!r}, so under "
                    f"{pattern.text!r} its keys would look like someone else's; {remedy}"
                )
            sample = _ORDINARY.join(pattern.fill(values))
            if self._verdict(sample, self._wanted(target))[0] == "doubt":
                raise TargetRefused(
                    f"under {pattern.text!r} its keys cannot be told from someone else's; {remedy}"
                )

    def searches(self, target: Target) -> list[Search]:
        """One for each pattern that applies."""
        try:
            self.validate(target)
        except TargetRefused as refusal:
            # The configuration has changed since the request was accepted.
            raise StoreBlocked("AMBIGUOUS_KEY", str(refusal)) from None
        wanted = self._wanted(target)
        return [Search(pattern, pattern.fill(values)) for pattern, values in wanted.items()]

    def everyone(self) -> list[Search]:
        return [Search(pattern, pattern.fill({})) for pattern in self._patterns]

    def owned(self, search: Search, target: Target, keys: Iterable[str]) -> set[str]:
        """The keys that are the target's, each under just one search. Blocks if one is in doubt."""
        shape, wanted, owned = _in_order(search.runs), self._wanted(target), set()
        for key in filter(shape.fullmatch, keys):
            verdict, pattern = self._verdict(key, wanted)
            if verdict == "doubt":
                raise StoreBlocked(
                    "AMBIGUOUS_KEY",
                    f"a key that matches {search.pattern.text!r} may be someone else's; "
                    + self._remedy(search.pattern),
                )
            if verdict == "owned" and pattern is search.pattern:
                owned.add(key)
        return owned

    def findings(self, store: str, search: Search, sample: Iterable[str]) -> list[Finding]:
        """What a sample of anyone's keys says about one pattern."""
        keys, text = list(filter(_in_order(search.runs).fullmatch, sample)), search.pattern.text
        if not keys:
            message = f"nothing was found under {text!r}; check its spelling"
            return [Finding(level="warning", code="NOTHING_MATCHES", store=store, message=message)]
        read = [[reading for _, reading in self._readings(key)] for key in keys]
        if any(r != readings[0] or None in r.values() for readings in read for r in readings):
            remedy = self._remedy(search.pattern)
            message = f"a key that matches {text!r} has no certain owner; {remedy}"
            return [Finding(level="error", code="AMBIGUOUS_KEY", store=store, message=message)]
        if not all(read):
            message = f"a key resembles {text!r} but fits no pattern, so it is never deleted"
            return [Finding(level="warning", code="UNMATCHED_KEY", store=store, message=message)]
        return []

    def _remedy(self, pattern: Pattern) -> str:
        promise = self._promise(pattern)
        if promise is None:
            return "add a pattern for keys of its shape, or rename it"
        return promise if self._settings.encoding == "percent" else f"{promise}; else {_ENCODE}"

    def _promise(self, *patterns: Pattern) -> str | None:
        """The very line that would keep these patterns' separators out of IDs, unless they are."""
        banned = self._settings.ids_never_contain
        marks = {mark for pattern in patterns for mark in pattern.separators} - set(banned)
        if self._settings.encoding == "percent":
            marks &= _ENCODED
        if not marks:
            return None
        value = json.dumps("".join(sorted(marks)) + banned, ensure_ascii=False)
        held = " or ".join(map(repr, sorted(marks)))
        return f"if no ID ever holds {held}, set ids_never_contain = {value}"

    def _values(self, pattern: Pattern, target: Target) -> Values | None:
        selection = pattern.owners.select(target)
        if selection is None:
            return None
        percent = self._settings.encoding == "percent"
        return {
            field: quote(value or "", safe="") if percent else value or ""
            for field, value in selection.items()
        }

    def _wanted(self, target: Target) -> dict[Pattern, Values]:
        pairs = ((pattern, self._values(pattern, target)) for pattern in self._patterns)
        return {pattern: values for pattern, values in pairs if values is not None}

    def _readings(self, key: str) -> list[tuple[Pattern, Reading]]:
        """Where one reading only adds to another, as a thread's to its user's, the fuller one."""
        found = [(p, reading) for p in self._patterns if (reading := p.read(key)) is not None]
        return [
            (pattern, reading)
            for pattern, reading in found
            if not any(reading.items() < other.items() for _, other in found)
        ]

    def _verdict(
        self, key: str, wanted: Mapping[Pattern, Values]
    ) -> tuple[Literal["owned", "other", "doubt"], Pattern | None]:
        readings = self._readings(key)
        answers = {_within(reading, wanted.get(pattern)) for pattern, reading in readings}
        if answers == {True}:
            return "owned", readings[0][0]
        return "other" if answers == {False} else "doubt", None


def _within(reading: Reading, wanted: Values | None) -> bool | None:
    if wanted is None or any(reading[field] not in (None, id_) for field, id_ in wanted.items()):
        return False
    return None if any(reading[field] is None for field in wanted) else True


def _parse(text: str, prefix: bool) -> tuple[list[str], list[OwnerField | None]]:
    literals = [""]
    gaps: list[OwnerField | None] = []
    for token in _TOKEN.findall(text):
        if token == "*" or (token[0], token[-1]) == ("{", "}"):
            if token != "*" and token[1:-1] not in OWNER_FIELDS:
                raise ValueError(f"{token} is not one of {{{'}, {'.join(OWNER_FIELDS)}}}")
            gaps.append(None if token == "*" else cast(OwnerField, token[1:-1]))
            literals.append("")
        elif token in "{}":
            raise ValueError("write a literal brace twice: {{ or }}")
        elif token in "?[\\":
            raise ValueError(f"only * is a wildcard; write \\{token} for the character itself")
        else:
            literals[-1] += token[-1]
    if prefix and (literals[-1] or not gaps or gaps[-1]):
        gaps.append(None)
        literals.append("")
    for index, gap in enumerate(gaps):
        before, after = literals[index], literals[index + 1]
        last = index == len(gaps) - 1
        if gap and gaps.count(gap) > 1:
            raise ValueError(f"{{{gap}}} appears twice; put * in place of one")
        if gap and (after[:1].isalnum() or not (after or last)):
            raise ValueError(
                f"{{{gap}}} needs a separator after it, such as {'/' if prefix else ':'}, "
                "or it would also match longer IDs"
            )
        if gap and index and not before:
            raise ValueError(f"{{{gap}}} needs a separator between it and the *")
    return literals, gaps


def _joined(literals: Sequence[str], gaps: Sequence[str]) -> re.Pattern[str]:
    rest = (gap + re.escape(literal) for gap, literal in zip(gaps, literals[1:], strict=True))
    return re.compile(re.escape(literals[0]) + "".join(rest), re.DOTALL)


def _in_order(runs: Sequence[str]) -> re.Pattern[str]:
    first, *rest = map(re.escape, runs)
    middle = "".join(f"(?>.*?{run})" for run in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)
