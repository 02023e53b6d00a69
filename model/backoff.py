"""Exponential backoff: how long to wait before trying again."""

from dataclasses import dataclass

IDLE_SECONDS = 30 * 86400.0
"""The pause of a request that no retry of its own can move. Whatever can also wakes it."""

_MOST_STEPS = 200
"""Every backoff has reached its limit by then, and a higher power could overflow."""


@dataclass(frozen=True, slots=True)
class Backoff:
    """Waits, in seconds, that start at `first` and grow by `factor` up to `longest`."""

    first: float
    longest: float
    factor: float = 2

    def after(self, attempts: int) -> float:
        """The wait after this many attempts, counted from 1."""
        return min(self.first * self.factor ** min(attempts - 1, _MOST_STEPS), self.longest)

    def after_lasting(self, seconds: float) -> float:
        """The wait in a trouble of this age, for a caller that keeps no count of attempts.

        Each wait makes the trouble `factor` times as old, so the waits grow at that rate too.
        """
        return min(max(self.first, seconds * (self.factor - 1)), self.longest)
