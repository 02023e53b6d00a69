"""What must hold before an action that a restore would make unsafe."""

from __future__ import annotations

from delenda.engine.recovery.restore_detection import UNDONE, examine
from delenda.engine.runtime import Runtime
from delenda.ledger.journal.segments import JournalError, LedgerWentBack
from delenda.ledger.requests import repository
from delenda.ledger.setups import recorded_stores
from delenda.model.errors import ConfigError, WrongState
from delenda.model.target import Target


async def unconfigured(runtime: Runtime) -> dict[str, str]:
    """The stores that the last setup knew and this configuration lacks, each with a hint."""
    configured = runtime.registry.current().stores
    return {
        name: "it is not in this configuration; check DELENDA_CONFIG and the current folder, or "
        "run `delenda setup` if the store is gone for good"
        for name in await recorded_stores(runtime.ledger)
        if name not in configured
    }


async def require_ledger_current(runtime: Runtime) -> None:
    """Raise LedgerWentBack after a restore. A journal that cannot be read stops nothing here."""
    try:
        if journal := runtime.journal(runtime.registry.current()):
            await journal.require_known()
    except (JournalError, ConfigError) as error:
        if isinstance(error, LedgerWentBack):
            raise


async def require_intact(runtime: Runtime, target: Target) -> None:
    """Refuse to reopen over restored data: from then on it would pass for new."""
    configuration = runtime.registry.current()
    stores, seconds = runtime.stores(configuration), runtime.look_seconds(configuration)
    async with runtime.ledger.database.connection() as connection:
        standing = await repository.completed_and_still_fenced(
            connection, runtime.ledger.path(target)
        )
    remembering = {name: store for name, store in stores.items() if store.remembers_requests}
    # A store that cannot be read now is examined again before its fence is lifted.
    verdicts, _ = await examine(runtime, remembering, standing, seconds=seconds)
    for request, by_store in verdicts.items():
        for name, verdict in by_store.items():
            if verdict in UNDONE:
                raise WrongState(
                    f"{request.operation_id!r} no longer holds in {name}, as after a restore; "
                    "run `delenda replay --wait`, which deletes again, then reopen; or, if the "
                    "deletion was a mistake, keep the data with `delenda withdraw`"
                )
