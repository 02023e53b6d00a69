"""How a store reports trouble. Kinds import these from `delenda.stores.base`."""

from __future__ import annotations

from delenda.model.codes import Code
from delenda.model.errors import ConfigError, DelendaError, Unavailable


class StoreError(DelendaError):
    """Trouble in a store. Operators read the hint, so it quotes no ID and no driver's text."""

    code = Code.STORE_ERROR.value

    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(hint)
        self.reason = reason
        self.hint = hint


class StoreBlocked(StoreError):
    """A person must fix something. `reason` becomes the request's `blocked.code`.

    Raised before the purge has begun, it holds back the purge of every store.
    """


class StoreUnavailable(StoreError):
    """An outage. It is retried without end, and holds up no other store."""

    def __init__(
        self, hint: str, *, reason: str = Code.STORE_UNAVAILABLE, retry_after: float | None = None
    ) -> None:
        super().__init__(reason, hint)
        self.retry_after = retry_after


class StillDraining(StoreError):
    """Writes are in flight. The hint names them, and the drain is tried again."""

    def __init__(self, hint: str) -> None:
        super().__init__(Code.DRAIN_WAITING, hint)


class FenceLost(StoreError):
    """The fence or a guard was not in place. The store starts again from its fence."""

    def __init__(self, hint: str = "the fence was missing, and is being raised again") -> None:
        super().__init__(Code.FENCE_LOST, hint)


def as_store_error(error: Exception) -> StoreError:
    """Of an error that is not ours only the class is kept: its text may quote anyone's data."""
    if isinstance(error, StoreError):
        return error
    if isinstance(error, Unavailable):
        return StoreUnavailable(str(error))
    if isinstance(error, ConfigError):
        return StoreBlocked(error.code, str(error))
    if isinstance(error, OSError):
        return StoreUnavailable(f"the store did not answer ({type(error).__name__}); is it up?")
    return StoreUnavailable(
        f"the store raised {type(error).__name__}; see the store's own log", reason=Code.STORE_ERROR
    )
