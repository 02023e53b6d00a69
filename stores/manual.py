"""A store that a person empties by hand, and then attests to with `ack`."""

from __future__ import annotations

from pydantic import Field, field_validator

from delenda.stores.base import Counts, Job, Purged, Store, StoreBlocked, StoreSettings


class ManualSettings(StoreSettings):
    instructions: str | None = Field(default=None, max_length=2000)

    @field_validator("instructions")
    @classmethod
    def _one_line(cls, text: str | None) -> str | None:
        # They are shown as a hint, and a hint is one line.
        return " ".join((text or "").split()) or None


class ManualStore(Store[ManualSettings]):
    Settings = ManualSettings
    fence_kind = "none"
    evidence = "attested"
    remembers_rounds = True

    @property
    def instructions(self) -> str | None:
        """What the operator should do before acknowledging."""
        return self.settings.instructions

    async def purge(self, job: Job) -> Purged:
        return Purged({}, pending=True)

    async def readback(self, job: Job) -> Counts:
        raise StoreBlocked("NO_READBACK", "a manual store cannot be read back; use ack")
