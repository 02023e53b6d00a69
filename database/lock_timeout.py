"""How long a step's transactions wait for someone else's lock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PATIENT_MILLISECONDS = 5000
IMPATIENT_MILLISECONDS = 50

_patient = ContextVar("patient", default=True)


def lock_timeout() -> str:
    """The statement that opens such a transaction: `SET LOCAL lock_timeout = 5000`."""
    milliseconds = PATIENT_MILLISECONDS if _patient.get() else IMPATIENT_MILLISECONDS
    return f"SET LOCAL lock_timeout = {milliseconds}"


@contextmanager
def patience(patient: bool) -> Iterator[None]:
    """Choose the wait for every transaction that this task opens within the block."""
    token = _patient.set(patient)
    try:
        yield
    finally:
        _patient.reset(token)
