"""How far one request has come in one store. This is stored, so fields are only ever added."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from delenda.model.codes import Code
from delenda.model.deletion import now
from delenda.model.statement import Statement
from delenda.model.status import Evidence, FenceKind, StoreState, StoreStatus, Value

Stage = Literal["pending", "fenced", "drained", "purged", "completed", "not_applicable", "waived"]
TroubleKind = Literal["fault", "outage", "draining"]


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
    holds_up: bool = False
    """Its trouble keeps every store of the request from going on, and not only this one."""
    refused_id: str | None = None
    """Why the store found the user ID to be nobody's. The request can then only be cancelled."""
    replayed: bool = False
    """A replay left it still to be fenced or drained."""
    called_at: datetime | None = None
    """Set while a call that has taken some seconds is still running."""
    quiet_until: datetime | None = None
    """The store asked not to be called before this time."""

    digest: str | None = None
    """Of the store's configuration, as last seen."""
    other_digests: list[str] = Field(default_factory=list)
    """Those seen before it. Workers whose files differ take turns at the steps."""
    purged_under: list[str] = Field(default_factory=list)
    """For a store without a readback, the digests under which it has taken the purge."""
    renamed_from: str | None = None
    """The store's name before a `setup` moved this progress to its present one."""
    kind: str | None = None
    fence: FenceKind | None = None
    evidence: Evidence | None = None
    mappings: list[str] = Field(default_factory=list)
    instructions: str | None = None

    deleted: dict[str, int] = Field(default_factory=dict)
    anonymised: dict[str, int] = Field(default_factory=dict)
    statements: dict[str, list[Statement]] = Field(default_factory=dict)
    """By step, what its latest successful call declared."""
    found: dict[str, int] = Field(default_factory=dict)
    """Read before the purge, in a store that cannot answer a repeated purge with its counts."""
    had_data: bool = False
    remaining: int | None = None
    leftovers: int | None = None
    """What remained when this round was opened."""
    deleting_since: datetime | None = None
    """Set while the store has said that it will delete later."""
    completed_at: datetime | None = None
    awaits_search: bool = False
    """It read back empty, and is read again at `quiet_until`, when its search may have ended."""

    acknowledged: Decision | None = None
    waived: Decision | None = None
    waived_mappings: dict[str, Decision] = Field(default_factory=dict)
    removed_mappings: list[str] = Field(default_factory=list)
    lifted: bool = False
    intact: bool = False
    """The purge has begun, yet it is certain that nothing here was deleted, or is being deleted."""
    unanswered_purges: int = 0
    """Calls to purge that may yet delete: they are running, or ended in an outage or a crash."""
    purged_before: bool = False
    """An earlier run of the request completed here."""
    restored: bool = False
    """And the store has since gone back to before that purge."""
    undecided: bool = False
    """A replay found data here that may date from before the deletion or from after a reopen."""

    @property
    def exempt(self) -> bool:
        return self.stage in ("not_applicable", "waived")

    @property
    def is_holding_up(self) -> bool:
        return self.holds_up and self.trouble is not None

    @property
    def past_drain(self) -> bool:
        return self.stage not in ("pending", "fenced")

    @property
    def past_purge(self) -> bool:
        return self.past_drain and self.stage != "drained"

    @property
    def done(self) -> bool:
        ended = self.exempt or (self.stage == "completed" and not self.awaits_search)
        return ended and self.trouble is None

    @property
    def uncounted(self) -> bool:
        """Whether someone's word stands for it, and they gave no count."""
        return self.acknowledged is not None and not self.deleted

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

    @property
    def declared(self) -> list[Statement]:
        """The steps' statements, each once."""
        return list(dict.fromkeys(s for made in self.statements.values() for s in made))

    def declare(self, step: str, statements: Iterable[Statement]) -> None:
        """Put these in the place of what the step said before."""
        if made := list(dict.fromkeys(statements)):
            self.statements[step] = made
        else:
            self.statements.pop(step, None)

    def advance(self, stage: Stage) -> None:
        self.stage, self.trouble, self.quiet_until, self.called_at = stage, None, None, None
        self.holds_up = self.awaits_search = False

    def await_search(self, seconds: float) -> None:
        self.awaits_search, self.quiet_until = True, now() + timedelta(seconds=seconds)

    def go_back(self, stage: Literal["pending", "fenced", "drained"]) -> None:
        """A purge that has answered is not asked again under the same round."""
        if self.stage in ("purged", "completed"):
            self.round += 1
        self.deleting_since = self.completed_at = self.leftovers = None
        self.advance(stage)

    def report(
        self, kind: TroubleKind, code: str, hint: str, since: datetime | None = None
    ) -> None:
        earlier = self.trouble
        since = earlier.since if earlier and earlier.kind == kind else since or now()
        self.trouble = Trouble(kind=kind, code=code, hint=hint, since=since)

    def acknowledge(self, decision: Decision, deleted: dict[str, int] | None) -> None:
        """Complete on someone's word, with their count if they gave one."""
        self.acknowledged, self.intact = decision, False
        self.deleted = self.deleted if deleted is None else deleted
        # Without a count, nobody has said that there was nothing to delete.
        self.had_data = deleted is None or any(deleted.values())
        self.completed_at, self.deleting_since = decision.at, None
        self.advance("completed")

    def waive(self, decision: Decision) -> None:
        """Give up the mappings that were removed; or, with none removed, the whole store."""
        if not self.removed_mappings:
            self.waived = decision
            self.advance("waived")
            return
        self.waived_mappings |= dict.fromkeys(self.removed_mappings, decision)
        self.mappings = [name for name in self.mappings if name not in self.removed_mappings]
        self.removed_mappings = []
        if self.trouble and self.trouble.code == Code.MAPPING_REMOVED:
            self.trouble = None

    def mark_lifted(self) -> None:
        self.lifted, self.trouble, self.called_at = True, None, None

    def status(self, name: str) -> StoreStatus:
        state: StoreState = self.stage
        code, hint = (self.trouble.code, self.trouble.hint) if self.trouble else (None, None)
        if self.trouble:
            state = "waiting" if self.trouble.kind == "draining" else "blocked"
        elif self.called_at:
            code = "NO_ANSWER_YET"
            hint = f"called at {self.called_at:%H:%M:%S %Z}; a large target takes long"
        elif self.awaits_acknowledgement:
            state, code = "waiting", "AWAITING_ACKNOWLEDGEMENT"
            hint = self.instructions or "waiting for `delenda ack` to say that the data is deleted"
        elif self.deleting_since and not self.exempt:
            state, code = "waiting", "AWAITING_READBACK"
            hint = "the store said that it will delete; waiting until it reads back empty"
        elif self.awaits_search:
            state, code = "waiting", "AWAITING_SEARCH"
            hint = "purged; waiting for the next search for traces, which serves all requests"
        return StoreStatus(
            name=name,
            state=state,
            deleted=sum(self.counts.values()),
            counted=not self.uncounted,
            remaining=self.remaining,
            code=code,
            hint=hint,
        )
