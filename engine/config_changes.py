"""Brings a request's list of stores into line with the configuration as it now is.

A changed section may name another database, so the store starts again from its fence. But two
workers may only spell one address differently, and only `setup` can tell which. A section that
it has replaced blocks. Any other restarts a request once, and after that they take turns.
What the receipt rests on is then still taken in one place: the last readback is fresh, and follows
a fresh drain (see `reconcile`); a store without a readback is sent the purge under each section.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from delenda.ledger.keys import Keys
from delenda.ledger.setups import SetupHistory
from delenda.model.codes import Code
from delenda.model.config_file import LEDGER
from delenda.model.errors import TargetRefused
from delenda.model.owners import check_target
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.model.target import Target
from delenda.stores.base import Store, require_expressible
from delenda.stores.kit.carrying import Layout, carrier_of
from delenda.stores.registry import LoadedConfig

_OURS = (Code.CONFIG_STALE, Code.STORE_REMOVED, Code.MAPPING_REMOVED, TargetRefused.code)


@dataclass(frozen=True)
class Configured:
    store: Store[Any]
    kind: str
    digest: str
    stale: bool
    """A later `setup` has replaced these rules, or moved the store."""
    layout: Layout
    """How it named its fences and notes at the last `setup`."""


def configured(
    keys: Keys,
    configuration: LoadedConfig,
    stores: Mapping[str, Store[Any]],
    setups: Mapping[str, SetupHistory],
) -> dict[str, Configured]:
    return {
        name: Configured(
            store,
            kind=LEDGER if name == LEDGER else configuration.kind(name),
            digest=keys.digest("configuration", configuration.digests.get(name))[:12].hex(),
            stale=name in setups
            and setups[name].outdates(*setup_digests(keys, configuration, name)),
            layout=setups[name].layout if name in setups else {},
        )
        for name, store in stores.items()
    }


def setup_digests(keys: Keys, configuration: LoadedConfig, name: str) -> tuple[str, str]:
    """The digests of a store's rules and of its address, as a `SetupHistory` keeps them."""
    rules, address = configuration.rules_and_addresses[name]
    return keys.digest("rules", rules)[:8].hex(), keys.digest("address", address)[:8].hex()


def align(
    request: Request, target: Target, stores: Mapping[str, Configured], recorded: Collection[str]
) -> set[str]:
    """Update each store's progress, and return the stores that the steps may call.

    `recorded` are the stores of the last `setup`. One that this worker's file lacks blocks.
    """
    # After a reopen, only the stores that an operator has named may be deleted from again.
    confined = request.reopened_at is not None
    # A `setup` that renames a store moves the requests first, and records the new name last.
    moved = {p.renamed_from for n, p in request.stores.items() if n in stores and n not in recorded}
    for name in () if confined else (*stores, *(n for n in recorded if n not in moved)):
        request.stores.setdefault(name, StoreProgress())
    usable = set()
    for name, progress in request.stores.items():
        if progress.stage == "waived" or (confined and progress.exempt):
            continue
        if progress.undecided:
            request.await_decision(name)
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
    return (
        f"{name} is no longer configured; put it back or, if it is gone for good, run "
        f"`delenda setup` and use `delenda waive --store {name}`"
    )


def _fault(
    name: str, progress: StoreProgress, target: Target, present: Configured | None
) -> tuple[str, str] | None:
    if present is None:
        progress.removed_mappings = []
        settled = progress.stage == "not_applicable" or progress.acknowledged
        return None if settled else (Code.STORE_REMOVED, removed_hint(name))
    if present.stale:
        return Code.CONFIG_STALE, (
            f"a worker has rules or an address for {name} that a later `delenda setup` replaced; "
            "give it the current file, or run `delenda setup` with its own"
        )
    if progress.digest == present.digest:
        progress.removed_mappings = []
        return None
    mappings = present.store.mappings()
    progress.removed_mappings = [m for m in progress.mappings if m not in mappings]
    if progress.removed_mappings:
        return Code.MAPPING_REMOVED, (
            f"{name} no longer deletes from {', '.join(progress.removed_mappings)}; put that "
            f"back, or use `delenda waive --store {name}`"
        )
    carrier = carrier_of(present.store)
    if progress.digest and carrier and carrier.has_outgrown(present.layout):
        # Guards from `setup --sql` would let the request go on without the keys that it noted.
        return Code.GUARD_MISSING, f"a parent's mapping in {name} has changed; run `delenda setup`"
    try:
        check_target(target, mappings)
        require_expressible(present.store, target)
    except TargetRefused as refusal:
        return refusal.code, f"{refusal}; correct the configuration, cancel, or waive {name}"
    return None


def _adopt(progress: StoreProgress, target: Target, present: Configured, *, again: bool) -> None:
    """Go on under another section. Under a new one, what was done no longer counts."""
    store = present.store
    # Nothing shows that data has returned to a store that cannot be read back.
    applies = store.applies(target) and not (again and store.evidence != "readback")
    takes_turns = (
        present.digest in progress.other_digests
        and (progress.kind, progress.mappings) == (present.kind, sorted(store.mappings()))
        and (progress.fence, progress.evidence) == (store.fence_kind, store.evidence)
        and progress.stage != "not_applicable"
    )
    if progress.digest:
        progress.other_digests = sorted(
            {*progress.other_digests, progress.digest} - {present.digest}
        )
        if progress.awaits_acknowledgement:
            progress.purged_under = sorted({*progress.purged_under, progress.digest})
    if takes_turns:
        if progress.awaits_acknowledgement and present.digest not in progress.purged_under:
            progress.go_back("drained")
    elif not (progress.acknowledged and store.evidence == progress.evidence):
        progress.acknowledged = None
        progress.go_back("pending")
    if not applies:
        progress.advance("not_applicable")
    progress.digest, progress.kind = present.digest, present.kind
    progress.fence, progress.evidence = store.fence_kind, store.evidence
    progress.mappings = sorted(store.mappings())
    progress.instructions = getattr(store, "instructions", None)
