"""The places that hold a person's data. These names are what a new kind of store needs."""

from delenda.model.owners import Owners
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    StillDraining,
    Store,
    StoreBlocked,
    StoreContext,
    StoreSettings,
    StoreUnavailable,
)

__all__ = [
    "Counts",
    "Job",
    "Owners",
    "Purged",
    "StillDraining",
    "Store",
    "StoreBlocked",
    "StoreContext",
    "StoreSettings",
    "StoreUnavailable",
]
