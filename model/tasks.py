"""A manual store's instructions, with the person's identifiers in them.

The ledger keeps the instructions with their placeholders. They are filled in only for a caller who
looks at that one request, so no list, webhook or log has the values.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from delenda.model.person import values_of
from delenda.model.status import DeletionStatus, StoreStatus
from delenda.model.target import Target

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_HELD = "STOP: a legal hold now covers this target, so ask whoever placed it before deleting."
_NARROW = {
    "thread": "Only for one thread, not the whole user:",
    "scope": "Only for one exact scope, not what is under it:",
    "source": "Only for one source of memory, not the whole user:",
}


def unknown_placeholders(instructions: str, identifiers: Collection[str]) -> list[str]:
    known = {"user", "tenant", *identifiers}
    return [name for name in _PLACEHOLDER.findall(instructions) if name not in known]


def with_tasks_filled(status: DeletionStatus, target: Target) -> DeletionStatus:
    """The status, with `{email}` and its like filled in wherever a store awaits a person."""

    def fill(match: re.Match[str]) -> str:
        own = {"user": target.user, "tenant": "any" if target.every_tenant else target.tenant}
        values = [own.get(match[1]), *values_of(target.identifiers, match[1])]
        shown = [value if value.isprintable() else ascii(value) for value in values if value]
        return " or ".join(shown) or f"(no {match[1]} is known)"

    return _with_tasks(status, lambda task: _PLACEHOLDER.sub(fill, task))


def with_tasks_qualified(status: DeletionStatus) -> DeletionStatus:
    """The status, with a caution before each task that would otherwise take too much.

    Instructions are written for a whole person, but every request shows them,
    down to an agent's forgetting one note.
    """
    caution = _NARROW.get(status.target_kind)
    return _with_tasks(status, lambda task: f"{caution} {task}") if caution else status


def with_tasks_held(status: DeletionStatus) -> DeletionStatus:
    """The status, with a warning before each task: Delenda cannot stop a person's hand."""
    return _with_tasks(status, lambda task: f"{_HELD} Without the hold: {task}")


def open_tasks(status: DeletionStatus) -> list[StoreStatus]:
    """The stores that wait for someone's word."""
    return [store for store in status.stores if store.code == "AWAITING_ACKNOWLEDGEMENT"]


def _with_tasks(status: DeletionStatus, reword: Callable[[str], str]) -> DeletionStatus:
    tasks = open_tasks(status)
    stores = [
        store.model_copy(update={"hint": reword(store.hint)})
        if store in tasks and store.hint
        else store
        for store in status.stores
    ]
    return status.model_copy(update={"stores": stores})
