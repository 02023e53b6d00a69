"""Brings a request's list of stores into line with the configuration as it now is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from delenda.ledger.keys import Keys
from delenda.ledger.request import Request
from delenda.model.config import LEDGER
from delenda.model.errors import TargetRefused
from delenda.model.owners import check_target
from delenda.model.progress import MAPPING_REMOVED, StoreProgress
from delenda.model.scope import Target
from delenda.stores.base import Store
from delenda.stores.registry import Configuration

STORE_REMOVED = "STORE_REMOVED"
AMBIGUOUS = "REPLAY_AMBIGUOUS"
_OURS = (STORE_REMOVED, MAPPING_REMOVED, TargetRefused.code)


@dataclass(frozen=True)
class Configured:
    store: Store[Any]
    kind: str
    digest: str


def configured(
    keys: Keys, configuration: Configuration, stores: Mapping[str, Store[Any]]
) -> dict[str, Configured]:
    return {
        name: Configured(
            store,
            kind=LEDGER if name == LEDGER else configuration.kind(name),
            digest=keys.digest("configuration", configuration.digests.get(name))[:12].hex(),
        )
        for name, store in stores.items()
    }


def align(request: Request, target: Target, stores: Mapping[str, Configured]) -> set[str]:
    """Update each store's progress, and return the stores that the steps may call."""
    # After a reopen, only the stores that an operator has named may be deleted from again.
    confined = request.reopened_at is not None
    for name in () if confined else stores:
        request.stores.setdefault(name, StoreProgress())
    usable = set()
    for name, progress in request.stores.items():
        if progress.stage == "waived" or (confined and progress.exempt):
            continue
        if progress.undecided:
            progress.report("fault", AMBIGUOUS, ambiguous_hint(name))
            continue
        if fault := _fault(name, progress, target, stores.get(name)):
            progress.report("fault", *fault)
            continue
        if progress.trouble and progress.trouble.code in _OURS:
            progress.trouble = None
        if name in stores and progress.digest != stores[name].digest:
            _adopt(progress, target, stores[name], again=request.run > 1)
        if not progress.exempt and name in stores:
            usable.add(name)
    return usable


def removed_hint(name: str) -> str:
    return f"{name} is no longer configured; put it back, or use `delenda waive --store {name}`"


def ambiguous_hint(name: str) -> str:
    return (
        f"this target was reopened, and its data in {name} may be old or new; decide with "
        "`delenda replay --delete ID` or `delenda replay --keep ID`"
    )


def _fault(
    name: str, progress: StoreProgress, target: Target, present: Configured | None
) -> tuple[str, str] | None:
    if present is None:
        progress.removed_mappings = []
        settled = progress.stage == "not_applicable" or progress.acknowledged
        return None if settled else (STORE_REMOVED, removed_hint(name))
    if progress.digest == present.digest:
        progress.removed_mappings = []
        return None
    mappings = present.store.mappings()
    progress.removed_mappings = [m for m in progress.mappings if m not in mappings]
    if progress.removed_mappings:
        return MAPPING_REMOVED, (
            f"{name} no longer deletes from {', '.join(progress.removed_mappings)}; put that "
            f"back, or use `delenda waive --store {name}`"
        )
    try:
        check_target(target, mappings)
        present.store.validate(target)
    except TargetRefused as refusal:
        return refusal.code, f"{refusal}; correct the configuration, cancel, or waive {name}"
    return None


def _adopt(progress: StoreProgress, target: Target, present: Configured, *, again: bool) -> None:
    """Whatever changed, what was done under the old section no longer counts as evidence."""
    store = present.store
    if not (progress.acknowledged and store.evidence == progress.evidence):
        progress.acknowledged = None
        progress.go_back("pending")
    # Nothing shows that data has returned to a store that cannot be read back.
    if not store.applies(target) or (again and store.evidence != "readback"):
        progress.advance("not_applicable")
    progress.digest, progress.kind = present.digest, present.kind
    progress.fence, progress.evidence = store.fence_kind, store.evidence
    progress.mappings = sorted(store.mappings())
    progress.instructions = getattr(store, "instructions", None)
