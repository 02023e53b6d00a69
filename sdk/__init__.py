"""Delete a person's data from every store, keep it from coming back, and prove it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from delenda.client import Delenda
    from delenda.lease import Lease
    from delenda.ledger.memory.writer import MemoryWriter
    from delenda.ledger.receipts import verify_receipt
    from delenda.model.command import Deletion
    from delenda.model.errors import (
        ConfigError,
        DelendaError,
        Forbidden,
        InvalidInput,
        InvalidReceipt,
        InvalidToken,
        LeaseLost,
        NotFound,
        OnHold,
        OperationConflict,
        ScopeFenced,
        SourceIdPurged,
        StaleGeneration,
        TargetRefused,
        TombstoneChainIncomplete,
        TooLate,
        Unavailable,
        WaitTimeout,
        WouldDeadlock,
        WrongState,
    )
    from delenda.model.memory import (
        Fact,
        IngestJob,
        MemoryRecord,
        Recalled,
        RecordState,
        ScopePayloadPurgeReceipt,
        ScopePayloadReadback,
        ScopeRead,
        ScopeState,
        Tombstone,
    )
    from delenda.model.receipt import Receipt
    from delenda.model.scope import MemoryScope, Target
    from delenda.model.status import DeletionStatus

__all__ = [
    "ConfigError",
    "Delenda",
    "DelendaError",
    "Deletion",
    "DeletionStatus",
    "Fact",
    "Forbidden",
    "IngestJob",
    "InvalidInput",
    "InvalidReceipt",
    "InvalidToken",
    "Lease",
    "LeaseLost",
    "MemoryRecord",
    "MemoryScope",
    "MemoryWriter",
    "NotFound",
    "OnHold",
    "OperationConflict",
    "Recalled",
    "Receipt",
    "RecordState",
    "ScopeFenced",
    "ScopePayloadPurgeReceipt",
    "ScopePayloadReadback",
    "ScopeRead",
    "ScopeState",
    "SourceIdPurged",
    "StaleGeneration",
    "Target",
    "TargetRefused",
    "Tombstone",
    "TombstoneChainIncomplete",
    "TooLate",
    "Unavailable",
    "WaitTimeout",
    "WouldDeadlock",
    "WrongState",
    "verify_receipt",
]

# Lightest first, so that naming an error or a target does not load a database driver.
_HOMES = (
    "model.errors",
    "model.scope",
    "model.command",
    "model.status",
    "model.receipt",
    "model.memory",
    "ledger.receipts",
    "ledger.memory.writer",
    "lease",
    "client",
)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Lazy, because Temporal's sandbox runs this file again for each workflow.
        if name in __all__:
            for home in _HOMES:
                module = import_module(f"delenda.{home}")
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module 'delenda' has no attribute {name!r}")
