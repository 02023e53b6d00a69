"""The places that hold a person's data. These names are what a new kind of store needs."""

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.owners import OwnerField, Owners
from delenda.model.person import Identifier
from delenda.model.statement import Statement
from delenda.model.status import Blocked, Evidence, FenceKind, Finding, StorePreview
from delenda.model.target import Target
from delenda.stores.base import (
    Counts,
    FenceLost,
    Job,
    Listing,
    Notes,
    PassingNotes,
    Purged,
    Remembered,
    Results,
    StillDraining,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    StoreSettings,
    StoreUnavailable,
)

__all__ = [
    "Blocked",
    "ConfigError",
    "Counts",
    "Evidence",
    "FenceKind",
    "FenceLost",
    "Finding",
    "Identifier",
    "Job",
    "Listing",
    "Notes",
    "OwnerField",
    "Owners",
    "PassingNotes",
    "Purged",
    "Remembered",
    "Results",
    "Statement",
    "StillDraining",
    "Store",
    "StoreBlocked",
    "StoreContext",
    "StoreError",
    "StorePreview",
    "StoreSettings",
    "StoreUnavailable",
    "Target",
    "TargetRefused",
]
