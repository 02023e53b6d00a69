"""Key patterns such as `cache:{tenant}:{user}:*`, and whose a given key is.

A key is text with IDs pasted in, so it can sometimes be read in more than one way: under
`{user}:*`, the key `a:b:1` may be `a`'s or `a:b`'s. A key is deleted only if every reading of it,
under every pattern of the store, lies within the target.

A store builds one `PatternSet` and uses it in three steps:

1. `searches` fills the target's IDs into each pattern.
2. The store lists the keys that might match, by SCAN or by prefix. It may list too many.
3. `owned` keeps the target's keys, and blocks the request if one could be someone else's.

A pattern may have an identifier, such as `{email}`, in the place of `{user}`. It is searched once
for each of the person's values. An email matches in any case, so its search leaves the gap open.

Ambiguity is refused as early as it can be seen: between patterns when the configuration loads, in a
target's IDs when its request is accepted, and otherwise when such a key is found.
"""

from __future__ import annotations

import itertools
import json
import re
import string
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias
from urllib.parse import quote, unquote

from delenda.model.codes import Code
from delenda.model.errors import InvalidInput, TargetRefused
from delenda.model.owners import OWNER_FIELDS, Owners
from delenda.model.person import check_identifier_name, ignores_case
from delenda.model.status import Finding
from delenda.model.target import Target, covers
from delenda.stores.base import StoreBlocked, StoreSettings

Values: TypeAlias = Mapping[str, str]
"""By the name of the placeholder."""
Reading: TypeAlias = dict[str, str | None]
"""A key's IDs under one pattern. None where the key can be split in several ways."""

_TOKEN = re.compile(r"\{\{|\}\}|\{\w*\}|\\.|.", re.DOTALL)
_ENCODE = 'have the host percent-encode its IDs, and set encoding = "percent"'
_ENCODED = frozenset(string.ascii_letters + string.digits + "._~%-")
# Stands for an ID that resembles no part of any pattern.
_ORDINARY = "Zq7"
# A listing by prefix is made for each casing of an email's first letters, at most this many.
_NARROWING = re.compile(r"[A-Za-z0-9._-]{0,3}")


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
            self.names = [gap for gap in self.gaps if gap]
            self.owners = _owners(self.names, settings.any_tenant)
        except ValueError as error:
            raise ValueError(f"in {text!r}, {error}") from None
        self.any_case = next(filter(ignores_case, self.owners.identifiers), None)
        """The placeholder, if any, that matches in any letter case."""
        if settings.encoding == "percent":
            letter = f"[{re.escape(''.join(sorted(_ENCODED - {*settings.ids_never_contain})))}]"
        else:
            banned = re.escape(settings.ids_never_contain)
            letter = f"[^{banned}]" if banned else "."
        gaps = [f"(?P<{gap}>{letter}*?)" if gap else ".*?" for gap in self.gaps]
        self._shape = in_order(self.literals)
        self._leftmost = _joined(self.literals, gaps)
        self._rightmost = _joined([text[::-1] for text in reversed(self.literals)], gaps[::-1])

    @property
    def separators(self) -> set[str]:
        """The characters that mark where an ID ends, or begins after another gap."""
        ends = (self.literals[n + 1][:1] for n, gap in enumerate(self.gaps) if gap)
        starts = (self.literals[n][-1] for n, gap in enumerate(self.gaps) if gap and n)
        return {mark for mark in (*ends, *starts) if mark and not mark.isalnum()}

    def fill(self, values: Values) -> list[str]:
        """Fill in these IDs, and return the literal runs between the gaps that are left.

        `cache:{user}:*:v1` with the user `u1` gives `["cache:u1:", ":v1"]`.
        """
        runs = [self.literals[0]]
        for gap, literal in zip(self.gaps, self.literals[1:], strict=True):
            if gap is not None and gap in values:
                runs[-1] += values[gap] + literal
            else:
                runs.append(literal)
        return runs

    def read(self, key: str) -> Reading | None:
        """Return the IDs in a key, or None if it does not match.

        The key is matched lazily from each end. An ID on which the two matches differ is ambiguous,
        and is given as None.
        """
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
            for field in self.names
        }


@dataclass(frozen=True)
class KeySearch:
    """Where one pattern's keys for a target may be. `PatternSet.owned` has the last word."""

    pattern: Pattern
    runs: Sequence[str]


class PatternSet:
    """All of a store's patterns. Raises ValueError if ordinary IDs would already be ambiguous."""

    def __init__(self, texts: Iterable[str], settings: PatternSettings, *, prefix: bool) -> None:
        self._settings = settings
        self._prefix = prefix
        self._patterns = [Pattern(text, settings, prefix=prefix) for text in dict.fromkeys(texts)]
        if settings.any_tenant and not any(p.owners.any_tenant for p in self._patterns):
            raise ValueError("any_tenant ignores the tenant; give it or {tenant}, not both")
        for pattern in self._patterns:
            own = {field: _ORDINARY + field for field in pattern.names}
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
        """Raise TargetRefused if the target's keys could not be told from someone else's."""
        wanted = self.wanted(target)
        for pattern, values in ((p, values) for p, own in wanted.items() for values in own):
            remedy = _ENCODE if self._settings.encoding == "none" else "use another separator"
            if any(set(id_) & set(self._settings.ids_never_contain) for id_ in values.values()):
                raise TargetRefused(
                    f"an ID holds one of {self._settings.ids_never_contain!r}, so under "
                    f"{pattern.text!r} its keys would look like someone else's; {remedy}"
                )
            sample = _ORDINARY.join(pattern.fill(values))
            if self._verdict(sample, wanted)[0] == "doubt":
                raise TargetRefused(
                    f"under {pattern.text!r} its keys cannot be told from someone else's; {remedy}"
                )

    def searches(self, target: Target) -> list[KeySearch]:
        """Return the searches for each pattern that applies to the target. No two share a key."""
        try:
            self.validate(target)
        except TargetRefused as refusal:
            # The configuration has changed since the request was accepted.
            raise StoreBlocked(Code.AMBIGUOUS_KEY, str(refusal)) from None
        return [
            KeySearch(pattern, runs)
            for pattern, own in self.wanted(target).items()
            for runs in (
                self._any_casing(pattern, own) if pattern.any_case else map(pattern.fill, own)
            )
        ]

    def everyone(self) -> list[KeySearch]:
        """Return searches for anyone's keys, from which `check` takes its sample."""
        return [KeySearch(pattern, pattern.fill({})) for pattern in self._patterns]

    def owned(self, search: KeySearch, target: Target, keys: Iterable[str]) -> set[str]:
        """Return the listed keys that are the target's, or block if one is in doubt.

        A key that matches several patterns is returned for one search only, so it counts once.
        """
        shape, wanted, owned = in_order(search.runs), self.wanted(target), set()
        keys = filter(shape.fullmatch, keys)
        if search.pattern.any_case:
            shapes = list(map(in_order, self.folded_runs(search.pattern, target)))
            keys = (key for key in keys if any(s.fullmatch(self.folded(key)) for s in shapes))
        for key in keys:
            verdict, pattern = self._verdict(key, wanted)
            if verdict == "doubt":
                raise StoreBlocked(
                    Code.AMBIGUOUS_KEY,
                    f"a key that matches {search.pattern.text!r} may be someone else's; "
                    + self._remedy(search.pattern),
                )
            if verdict == "owned" and pattern is search.pattern:
                owned.add(key)
        return owned

    def folded_runs(self, pattern: Pattern, target: Target) -> list[list[str]]:
        """Return the runs that a key of the target's has once folded, for each of their emails."""
        filled = map(pattern.fill, self.wanted(target)[pattern] if pattern.any_case else ())
        return [list(map(self.folded, runs)) for runs in filled]

    def folded(self, text: str) -> str:
        """Return the spelling in which emails are compared."""
        return (unquote(text) if self._settings.encoding == "percent" else text).lower()

    def any_held(self, keys: Sequence[str], target: Target, held: Iterable[Target]) -> bool:
        """Say whether one of these keys is someone else's who is under a legal hold."""
        for other in held:
            searches: list[KeySearch] = []
            # A hold on the target itself was placed after its purge began.
            if not covers(other, target.scope):
                with suppress(StoreBlocked, TargetRefused):  # No key can spell that target.
                    searches = self.searches(other)
            if any(self.owned(search, other, keys) for search in searches):
                return True
        return False

    def findings(self, store: str, search: KeySearch, sample: Iterable[str]) -> list[Finding]:
        """Report a pattern that matches none of a sample, or whose keys have no certain owner."""
        keys, text = list(filter(in_order(search.runs).fullmatch, sample)), search.pattern.text
        if not keys:
            message = f"nothing was found under {text!r}; check its spelling"
            return [Finding(level="warning", code="NOTHING_MATCHES", store=store, message=message)]
        read = [[reading for _, reading in self._readings(key)] for key in keys]
        if any(r != readings[0] or None in r.values() for readings in read for r in readings):
            remedy = self._remedy(search.pattern)
            message = f"a key that matches {text!r} has no certain owner; {remedy}"
            return [Finding(level="error", code=Code.AMBIGUOUS_KEY, store=store, message=message)]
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
        """Suggest an `ids_never_contain` line to rule out these patterns' separators, if any."""
        banned = self._settings.ids_never_contain
        marks = {mark for pattern in patterns for mark in pattern.separators} - set(banned)
        if self._settings.encoding == "percent":
            marks &= _ENCODED
        if not marks:
            return None
        value = json.dumps("".join(sorted(marks)) + banned, ensure_ascii=False)
        held = " or ".join(map(repr, sorted(marks)))
        return f"if no ID ever holds {held}, set ids_never_contain = {value}"

    def wanted(self, target: Target) -> dict[Pattern, list[Values]]:
        """Return each way in which keys spell the target, for the patterns that have any."""
        wanted = {}
        for pattern in self._patterns:
            ways: list[Mapping[str, str | None]] = [
                {**tenant, identifier.name: identifier.value}  # type: ignore[dict-item]
                for identifier, tenant in pattern.owners.select_by_identifier(target)
            ]
            if selection := pattern.owners.select(target):
                ways.append(dict(selection.items()))
            if ways:
                wanted[pattern] = [self._spelled(way) for way in ways]
        return wanted

    def _spelled(self, values: Mapping[str, str | None]) -> Values:
        percent = self._settings.encoding == "percent"
        return {
            name: quote(value or "", safe="") if percent else value or ""
            for name, value in values.items()
        }

    def _any_casing(self, pattern: Pattern, own: Sequence[Values]) -> list[list[str]]:
        """Return runs that leave an email open, but for its first letters in a prefix."""
        name = str(pattern.any_case)
        runs = pattern.fill({field: id_ for field, id_ in own[0].items() if field != name})
        opens_first = next(gap for gap in pattern.gaps if gap == name or gap not in own[0]) == name
        if not (self._prefix and opens_first):
            return [runs]
        heads = [_NARROWING.findall(values[name])[0] for values in own]
        letters = (head[: min(map(len, heads))] for head in heads)
        casings = {
            "".join(casing)
            for head in letters
            for casing in itertools.product(*((c.lower(), c.upper()) for c in head))
        }
        return [[runs[0] + casing, *runs[1:]] for casing in sorted(casings)]

    def _readings(self, key: str) -> list[tuple[Pattern, Reading]]:
        """Read a key under every pattern that it matches.

        A reading that another only adds to, as a thread's adds to its user's, is dropped.
        """
        found = [(p, reading) for p in self._patterns if (reading := p.read(key)) is not None]
        return [
            (pattern, reading)
            for pattern, reading in found
            if not any(reading.items() < other.items() for _, other in found)
        ]

    def _verdict(
        self, key: str, wanted: Mapping[Pattern, Sequence[Values]]
    ) -> tuple[Literal["owned", "other", "doubt"], Pattern | None]:
        """Judge a key: `owned` if every reading is the target's, `other` if none is, or `doubt`."""
        readings = self._readings(key)
        answers = {self._within(p, reading, wanted.get(p, ())) for p, reading in readings}
        if answers == {True}:
            return "owned", readings[0][0]
        return "other" if answers == {False} else "doubt", None

    def _within(self, pattern: Pattern, reading: Reading, ways: Sequence[Values]) -> bool | None:
        """Say whether a reading lies within the target. None: that depends on an ambiguous ID."""

        def may_be(name: str, id_: str) -> bool:
            found = reading[name]
            if found is not None and name == pattern.any_case:
                return self.folded(found) == self.folded(id_)
            return found in (None, id_)

        for values in ways:
            if all(may_be(name, id_) for name, id_ in values.items()):
                return None if any(reading[name] is None for name in values) else True
        return False


def _placeholder(name: str) -> str:
    try:
        return name if name in OWNER_FIELDS else check_identifier_name(name)
    except InvalidInput:
        fields = "}, {".join(OWNER_FIELDS)
        raise ValueError(f"{{{name}}} is not one of {{{fields}}}, nor an identifier") from None


def _owners(names: Sequence[str], any_tenant: bool) -> Owners:
    fields = [field for field in OWNER_FIELDS if field in names]
    identifiers = [name for name in names if name not in OWNER_FIELDS]
    if identifiers and len({*names} - {"tenant"}) > 1:
        raise ValueError(
            f"{{{identifiers[0]}}} is not one of {{{'}, {'.join(OWNER_FIELDS)}}}; an identifier "
            "goes only with {tenant}, so put * in place of the rest"
        )
    any_tenant = any_tenant and "tenant" not in fields
    return Owners.of(fields, any_tenant=any_tenant, identifiers=identifiers)


def _parse(text: str, prefix: bool) -> tuple[list[str], list[str | None]]:
    """Split a pattern into its literals and the gaps between them, with None for a star.

    `cache:{user}:*` gives `["cache:", ":", ""]` and `["user", None]`. A prefix ends in a star.
    """
    literals = [""]
    gaps: list[str | None] = []
    for token in _TOKEN.findall(text):
        if token == "*" or (token[0], token[-1]) == ("{", "}"):
            gaps.append(None if token == "*" else _placeholder(token[1:-1]))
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


def in_order(runs: Sequence[str]) -> re.Pattern[str]:
    """Compile a test for these runs with anything between them, which takes linear time."""
    first, *rest = map(re.escape, runs)
    middle = "".join(f"(?>.*?{run})" for run in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)
