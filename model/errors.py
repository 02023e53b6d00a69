"""Every error that Delenda raises on purpose. Messages are one line and quote no one's ID."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from pydantic import ValidationError

    from delenda.model.status import DeletionStatus


class DelendaError(Exception):
    """The base of all errors. `code` is stable; the message gives the cause and the next step."""

    code: ClassVar[str] = "DELENDA_ERROR"


class InvalidInput(DelendaError, ValueError):
    """An argument or a file is malformed, or is past a stated limit."""

    code = "INVALID_INPUT"


class ConfigError(DelendaError):
    """The configuration, the environment or the keys cannot be used as they are."""

    code = "CONFIG_INVALID"


class Unavailable(DelendaError):
    """A server cannot be reached. Trying again later may work."""

    code = "UNAVAILABLE"


class LocalStackError(DelendaError):
    """A local server could not be fetched or started."""

    code = "LOCAL_STACK_FAILED"


class NotFound(DelendaError):
    """No such request, hold, record or job."""

    code = "NOT_FOUND"


class Forbidden(DelendaError):
    """The caller may not act here."""

    code = "FORBIDDEN"


class TargetRefused(DelendaError):
    """The configuration cannot express this target."""

    code = "TARGET_REFUSED"


class OperationConflict(DelendaError):
    """The operation ID was used before, for another command."""

    code = "OPERATION_CONFLICT"


class WrongState(DelendaError):
    """What was asked does not apply in the present state."""

    code = "WRONG_STATE"


class TooLate(WrongState):
    """The purge may have deleted something."""

    code = "TOO_LATE"


class OnHold(DelendaError):
    """A legal hold forbids deleting here."""

    code = "ON_HOLD"


class WouldDeadlock(DelendaError):
    """The request cannot finish until the caller leaves its transaction or lease."""

    code = "WOULD_DEADLOCK"


class WaitTimeout(DelendaError, TimeoutError):
    """The request is still running; `status` is where it stands."""

    code = "WAIT_TIMEOUT"

    def __init__(self, message: str, status: DeletionStatus) -> None:
        super().__init__(message)
        self.status = status


class ScopeFenced(DelendaError):
    """The scope is being deleted, or was deleted and not reopened."""

    code = "SCOPE_FENCED"


class StaleGeneration(DelendaError):
    """The writer, lease, job or token dates from before a deletion."""

    code = "STALE_GENERATION"


class LeaseLost(DelendaError):
    """The lease could not be renewed, so its holder was interrupted."""

    code = "LEASE_LOST"


class SourceIdPurged(DelendaError):
    """This source was deleted from the scope, and may not be used again."""

    code = "SOURCE_ID_PURGED"


class TombstoneChainIncomplete(DelendaError):
    """An empty scope cannot be shown to have been forgotten on purpose."""

    code = "TOMBSTONE_CHAIN_INCOMPLETE"


class InvalidToken(DelendaError):
    """A read token is altered, expired or meant for another scope."""

    code = "INVALID_TOKEN"


class InvalidReceipt(DelendaError):
    """The receipt was altered, or was not signed by any of the given keys."""

    code = "INVALID_RECEIPT"


def describe(error: ValidationError, *prefix: str) -> str:
    """Name each field that failed, without the value: that may be a secret or someone's ID."""
    problems = []
    for problem in error.errors(include_input=False, include_url=False):
        where = ".".join([*prefix, *(str(part) for part in problem["loc"])])
        if problem["type"] == "extra_forbidden":
            problems.append(f"unknown key {where}")
        else:
            message = problem["msg"].removeprefix("Value error, ")
            problems.append(f"{where}: {message}" if where else message)
    return "; ".join(problems)
