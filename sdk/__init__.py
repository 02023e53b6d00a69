"""Delete a person's data from every store, keep it from coming back, and prove it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from delenda.blocking.client import BlockingDelenda, BlockingWriter
    from delenda.client import Delenda
    from delenda.lease import Lease
    from delenda.ledger.journal.segments import JournalError, LedgerWentBack
    from delenda.ledger.memory.chain import verify_tombstone_receipt
    from delenda.ledger.memory.writer import MemoryWriter
    from delenda.ledger.requests.receipts import verify_receipt
    from delenda.model.brakes import CancelledImport, ImportSummary, Pause, Withdrawal
    from delenda.model.data_map import Fate, MapRule, MapTable, StoreMap
    from delenda.model.deletion import Deletion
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
    from delenda.model.journal import RecoveryReport
    from delenda.model.memory import (
        AuditEntry,
        DeadLetter,
        Fact,
        Hit,
        IngestJob,
        JobState,
        MemoryRecord,
        Origin,
        Proposal,
        Recalled,
        RecordState,
        Relation,
        RelationKind,
        ScopePayloadPurgeReceipt,
        ScopePayloadReadback,
        ScopeRead,
        ScopeState,
        Tombstone,
        TombstoneReceipt,
    )
    from delenda.model.person import Identifier
    from delenda.model.progress import Decision
    from delenda.model.receipt import Receipt, StepTimes, StoreReceipt
    from delenda.model.statement import Statement, StatementKind
    from delenda.model.status import (
        Blocked,
        Cause,
        DeletionStatus,
        Event,
        Evidence,
        FenceKind,
        Finding,
        Hold,
        Outcome,
        Reopened,
        RequestState,
        StorePreview,
        StoreState,
        StoreStatus,
    )
    from delenda.model.target import MemoryScope, Target, TargetKind
    from delenda.model.traces import Trace, TraceVerdict

__all__ = [
    "AuditEntry",
    "Blocked",
    "BlockingDelenda",
    "BlockingWriter",
    "CancelledImport",
    "Cause",
    "ConfigError",
    "DeadLetter",
    "Decision",
    "Delenda",
    "DelendaError",
    "Deletion",
    "DeletionStatus",
    "Event",
    "Evidence",
    "Fact",
    "Fate",
    "FenceKind",
    "Finding",
    "Forbidden",
    "Hit",
    "Hold",
    "Identifier",
    "ImportSummary",
    "IngestJob",
    "InvalidInput",
    "InvalidReceipt",
    "InvalidToken",
    "JobState",
    "JournalError",
    "Lease",
    "LeaseLost",
    "LedgerWentBack",
    "MapRule",
    "MapTable",
    "MemoryRecord",
    "MemoryScope",
    "MemoryWriter",
    "NotFound",
    "OnHold",
    "OperationConflict",
    "Origin",
    "Outcome",
    "Pause",
    "Proposal",
    "Recalled",
    "Receipt",
    "RecordState",
    "RecoveryReport",
    "Relation",
    "RelationKind",
    "Reopened",
    "RequestState",
    "ScopeFenced",
    "ScopePayloadPurgeReceipt",
    "ScopePayloadReadback",
    "ScopeRead",
    "ScopeState",
    "SourceIdPurged",
    "StaleGeneration",
    "Statement",
    "StatementKind",
    "StepTimes",
    "StoreMap",
    "StorePreview",
    "StoreReceipt",
    "StoreState",
    "StoreStatus",
    "Target",
    "TargetKind",
    "TargetRefused",
    "Tombstone",
    "TombstoneChainIncomplete",
    "TombstoneReceipt",
    "TooLate",
    "Trace",
    "TraceVerdict",
    "Unavailable",
    "WaitTimeout",
    "Withdrawal",
    "WouldDeadlock",
    "WrongState",
    "verify_receipt",
    "verify_tombstone_receipt",
]

# Lightest first, so that naming an error or a target does not load a database driver.
_HOMES = (
    "model.errors",
    "model.target",
    "model.deletion",
    "model.statement",
    "model.data_map",
    "model.status",
    "model.brakes",
    "model.traces",
    "model.receipt",
    "model.memory",
    "model.journal",
    "ledger.journal.segments",
    "ledger.requests.receipts",
    "ledger.memory.chain",
    "ledger.memory.writer",
    "lease",
    "client",
    "blocking.client",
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
