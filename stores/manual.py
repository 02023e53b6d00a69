"""A store that a person empties by hand, and then attests to with `ack`."""

from __future__ import annotations

from pydantic import Field, field_validator

from delenda.model.codes import Code
from delenda.model.errors import ConfigError
from delenda.model.target import Target
from delenda.model.tasks import unknown_placeholders
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Store,
    StoreBlocked,
    StoreContext,
    StoreSettings,
)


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
    spans_tenants = True

    def __init__(
        self, name: str, settings: ManualSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        if person := self.context.person:
            for unknown in unknown_placeholders(settings.instructions or "", person.identifiers):
                raise ConfigError(
                    f"stores.{name}.instructions: {{{unknown}}} is not {{user}}, {{tenant}} or an "
                    "identifier of [person]"
                )

    @property
    def instructions(self) -> str | None:
        """What the operator should do before acknowledging. Placeholders are filled when shown."""
        return self.settings.instructions

    def applies(self, target: Target) -> bool:
        return True

    async def purge(self, job: Job) -> Purged:
        return Purged({}, pending=True)

    async def readback(self, job: Job) -> Counts:
        raise StoreBlocked(Code.NO_READBACK, "a manual store cannot be read back; use ack")
