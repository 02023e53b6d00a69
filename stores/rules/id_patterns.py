"""Owners that are spelled inside a longer ID, such as `{user}:{thread}`.

A pattern is parsed into literals and the slots between them: here `("", ":", "")` and `("user",
"thread")`. No slot may contain a separator, so a value fits in one way or not at all. Each kind of
database turns a pattern into a match of its own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import cast

from delenda.model.owners import OwnerField

_PLACEHOLDER = re.compile(r"\{(tenant|user|thread)\}")


@dataclass(frozen=True)
class IdPattern:
    literals: tuple[str, ...]
    """The text before, between and after the slots."""
    slots: tuple[OwnerField | None, ...]
    """None stands for any one label."""
    separators: str
    """The characters that no slot may contain."""
    namespace: bool = False
    """Labels joined with dots, which covers all beneath it. No label can contain a dot."""

    @classmethod
    def of_id(cls, text: str) -> IdPattern:
        """Parse a pattern for a whole ID, such as `{user}:{thread}`. Raises ValueError."""
        parts = _PLACEHOLDER.split(text)
        literals, slots = parts[::2], cast(list[OwnerField | None], parts[1::2])
        if not all(literals[1:-1]):
            raise ValueError("put a separator between the pattern's placeholders")
        separators = "".join(sorted({between[0] for between in literals[1:-1]}))
        return cls(tuple(literals), tuple(slots), separators)._checked()

    @classmethod
    def of_namespace(cls, text: str) -> IdPattern:
        """Parse a dotted namespace, such as `memories.{user}.*`. Raises ValueError."""
        for label in text.split("."):
            if not label or (label != "*" and "*" in label) or label.count("{") > 1:
                raise ValueError("join labels with dots; each is text, * or has one placeholder")
        parts = re.split(rf"{_PLACEHOLDER.pattern}|\*", text)
        slots = cast(list[OwnerField | None], parts[1::2])
        return cls(tuple(parts[::2]), tuple(slots), ".", namespace=True)._checked()

    def _checked(self) -> IdPattern:
        if any(brace in text for text in self.literals for brace in "{}"):
            raise ValueError("a pattern's placeholders are {tenant}, {user} and {thread}")
        if len(set(self.fields)) < len(self.fields):
            raise ValueError("a pattern may use each placeholder once")
        return self

    @property
    def fields(self) -> list[OwnerField]:
        return [slot for slot in self.slots if slot]

    def may_end_before(self, n: int) -> bool:
        """Say whether a value may stop short of slot `n`, and still have an owner.

        The namespace `m.u1` is u1's under `m.{user}.{thread}`.
        """
        only_slots = set(self.literals[n:-1]) == {"."} and not self.literals[-1]
        return self.namespace and only_slots and any(self.slots[:n])
