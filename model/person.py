"""Identifiers: what names a person besides their ID, such as an email address.

Unlike an ID, an identifier can pass to someone else. So it is known only while a request is open,
and only its keyed hash is kept afterwards.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from delenda.model.errors import InvalidInput

FULL_NAME = "full name"
"""What the note of a person's names is called. No identifier can be, and it is kept no longer."""

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_ADDRESS = re.compile(r'[^\s@<>:,;"]+@[^\s@<>:,;"]*\w')
_RESERVED = ("tenant", "user", "thread", "source", "unique", "operation_id")


def check_identifier_name(name: object) -> str:
    """Return `name` if it can name a kind of identifier, in a file and in a placeholder."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidInput(
            "name an identifier with lower-case letters, digits and _, as in email or username"
        )
    if name in _RESERVED:
        raise InvalidInput(f"{name} has a meaning of its own, so it cannot name an identifier")
    return name


def ignores_case(name: str) -> bool:
    """Whether this identifier matches in any letter case, as `email` and `work_email` do."""
    return "email" in name.split("_")


def bare_address(name: str, value: str) -> str:
    """Return an address less the spaces around it. With a name or a stop, it would be nobody's."""
    if not (_ADDRESS.fullmatch(address := value.strip()) and address.isprintable()):
        raise InvalidInput(f"the {name} is not one bare address; write it as in ann@example.com")
    return address


@dataclass(frozen=True, slots=True, order=True)
class Identifier:
    """One value of one kind of identifier, spelled as it was given or found."""

    name: str
    value: str = field(repr=False)
    in_other_tenant: bool = field(default=False, compare=False, repr=False)
    """An account in another tenant has it too, so only this tenant's uses are the target's."""

    @property
    def folded(self) -> str:
        """The value in a spelling that is the same for all that match it."""
        return self.value.lower() if ignores_case(self.name) else self.value


def values_of(identifiers: Iterable[Identifier], name: str) -> list[str]:
    """The values of one kind of identifier."""
    return [identifier.value for identifier in identifiers if identifier.name == name]
