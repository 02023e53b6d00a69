"""How far one request has come in one store. This is stored, so fields are only ever added."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from delenda.model.command import now
from delenda.model.status import Evidence, FenceKind, StoreState, StoreStatus, Value

Stage = Literal["pending", "fenced", "drained", "purged", "completed", "not_applicable", "waived"]
TroubleKind = Literal["fault", "outage", "draining"]

MAPPING_REMOVED = "MAPPING_REMOVED"


class Trouble(Value):
    kind: TroubleKind
    """A fault blocks at once; the others block only when they last."""
    code: str
    hint: str
    since: datetime


class Decision(Value):
    by: str
    at: datetime


class StoreProgress(BaseModel):
    # A worker of an older release keeps what a newer one wrote.
    model_config = ConfigDict(extra="allow")

    stage: Stage = "pending"
    round: int = 1
    trouble: Trouble | None = None
    quiet_until: datetime | None = None
    """The store asked not to be called before this time."""

    digest: str | None = None
    """Of the store's configuration, as last seen."""
    kind: str | None = None
    fence: FenceKind | None = None
    evidence: Evidence | None = None
    mappings: list[str] = Field(default_factory=list)
    instructions: str | None = None

    deleted: dict[str, int] = Field(default_factory=dict)
    found: dict[str, int] = Field(default_factory=dict)
    """Read before the purge, in a store that cannot answer a repeated purge with its counts."""
    had_data: bool = False
    remaining: int | None = None
    leftovers: int | None = None
    """What remained when this round was opened."""
    deleting_since: datetime | None = None
    """Set while the store has said that it will delete later."""
    completed_at: datetime | None = None

    acknowledged: Decision | None = None
    waived: Decision | None = None
    waived_mappings: dict[str, Decision] = Field(default_factory=dict)
    removed_mappings: list[str] = Field(default_factory=list)
    lifted: bool = False
    undecided: bool = False
    """A replay found data here that may date from before the deletion or from after a reopen."""

    @property
    def exempt(self) -> bool:
        return self.stage in ("not_applicable", "waived")

    @property
    def past_drain(self) -> bool:
        return self.stage not in ("pending", "fenced")

    @property
    def past_purge(self) -> bool:
        return self.past_drain and self.stage != "drained"

    @property
    def done(self) -> bool:
        return (self.exempt or self.stage == "completed") and self.trouble is None

    @property
    def awaits_acknowledgement(self) -> bool:
        return self.stage == "purged" and self.evidence != "readback"

    @property
    def counts(self) -> dict[str, int]:
        if self.stage != "completed":
            return self.deleted
        # All that was found is gone, even if the reply that counted it was lost.
        names = {**self.deleted, **self.found}
        return {name: max(self.deleted.get(name, 0), self.found.get(name, 0)) for name in names}

    def advance(self, stage: Stage) -> None:
        self.stage, self.trouble, self.quiet_until = stage, None, None

    def go_back(self, stage: Literal["pending", "drained"]) -> None:
        """A purge that has answered is not asked again under the same round."""
        if self.stage in ("purged", "completed"):
            self.round += 1
        self.deleting_since = self.completed_at = self.leftovers = None
        self.advance(stage)

    def report(self, kind: TroubleKind, code: str, hint: str) -> None:
        earlier = self.trouble
        since = earlier.since if earlier and earlier.kind == kind else now()
        self.trouble = Trouble(kind=kind, code=code, hint=hint, since=since)

    def status(self, name: str) -> StoreStatus:
        state: StoreState = self.stage
        code, hint = (self.trouble.code, self.trouble.hint) if self.trouble else (None, None)
        if self.trouble:
            state = "waiting" if self.trouble.kind == "draining" else "blocked"
        elif self.awaits_acknowledgement:
            state, code = "waiting", "AWAITING_ACKNOWLEDGEMENT"
            hint = self.instructions or "waiting for `delenda ack` to say that the data is deleted"
        elif self.deleting_since and not self.exempt:
            state, code = "waiting", "AWAITING_READBACK"
            hint = "the store said that it will delete; waiting until it reads back empty"
        return StoreStatus(
            name=name,
            state=state,
            deleted=sum(self.counts.values()),
            remaining=self.remaining,
            code=code,
            hint=hint,
        )
