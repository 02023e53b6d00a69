"""What Temporal's UI shows of a batch, counted from its requests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from delenda.model.request import Request
from delenda.model.steps import BatchStatus


def batch_status(requests: Sequence[Request]) -> BatchStatus:
    """Count the states and codes. Hints are left out, since nothing ever deletes a history.

    A batch is `empty` when a recheck or a replay has moved its requests to another, or when a
    restored ledger has lost them.
    """
    states = _count(request.state for request in requests)
    mixed = ", ".join(f"{n} {state}" for state, n in states.items())
    stores = [[store.status(name) for name, store in r.stores.items()] for r in requests]
    return BatchStatus(
        state=mixed if len(states) > 1 else next(iter(states), "empty"),
        requests=states,
        blocked_by=_count(blocked.code for r in requests if (blocked := r.blocked)),
        waiting_for=_count(
            code
            for request, own in zip(requests, stores, strict=True)
            if request.is_open or request.lifting
            for code in {store.code for store in own if store.code}
        ),
        deleted=sum(store.deleted for own in stores for store in own),
    )


def _count(names: Iterable[str]) -> dict[str, int]:
    """The most common first."""
    return dict(Counter(sorted(map(str, names))).most_common())
