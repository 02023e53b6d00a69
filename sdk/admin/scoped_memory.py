"""One scope's memory, for callers that hold no writer between calls: the API and the console."""

from __future__ import annotations

import base64
import json
from datetime import datetime

from delenda.admin.area import Area
from delenda.client import Delenda
from delenda.ledger.memory import inventory
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.errors import (
    ConfigError,
    InvalidToken,
    NotFound,
    StaleGeneration,
    WaitTimeout,
    WrongState,
)
from delenda.model.inventory import MemoryState, SourcePage
from delenda.model.memory import IngestJob, MemoryRecord, Origin
from delenda.model.status import DeletionStatus
from delenda.model.target import MemoryScope, Target


class ScopedMemory(Area):
    def __init__(self, client: Delenda, scope: MemoryScope) -> None:
        super().__init__(client)
        self._authority.require_writable(self._runtime, scope, named=True)
        self._client = client
        self._path = self._ledger.path(Target.for_scope(scope))
        self.scope = scope

    async def writer(self, generation: int | None = None) -> MemoryWriter:
        writer = await self._client.writer(self.scope)
        if generation not in (None, writer.generation):
            raise StaleGeneration("this scope was deleted meanwhile; drop what was read before")
        return writer

    async def remember(
        self,
        text: str,
        *,
        origin: Origin,
        source_id: str | None = None,
        idempotency_key: str | None = None,
        generation: int | None = None,
    ) -> MemoryRecord:
        writer = await self.writer(generation)
        return await writer.remember(
            text,
            source_id=await self._note_id(text) if source_id is None else source_id,
            origin=origin,
            idempotency_key=idempotency_key,
        )

    async def capture(
        self,
        request: object,
        response: object,
        *,
        source_id: str | None = None,
        began_at: datetime | None = None,
    ) -> IngestJob | None:
        """Capture an exchange, unless it began before a deletion, which it may well quote."""
        # The writer first: a deletion that comes after the check then makes it stale.
        writer = await self.writer()
        if began_at and await inventory.deleted_since(self._ledger, self.scope, began_at):
            raise StaleGeneration("this exchange began before a deletion for its user; drop it")
        return await writer.capture(request, response, source_id=source_id)

    async def state(self) -> MemoryState:
        return await inventory.state(self._ledger, self.scope)

    async def sources(self, cursor: str | None, limit: int) -> SourcePage:
        return await inventory.sources(self._ledger, self.scope, cursor, limit)

    async def delete_source(self, source_id: str, *, wait_seconds: float = 0) -> DeletionStatus:
        """Request the deletion of a source that the scope has. A repeat finds the same request.

        A completed request is the answer only while the source is still gone.
        """
        target = Target.for_source(self.scope, source_id)
        history = await inventory.source_history(self._ledger, target)
        if history.present and not history.open:
            # The same for calls that race, so that they make one request.
            unique = self._ledger.keys.digest(
                "source deletion", self._path, source_id, str(history.requests)
            )
            status = await self._client.delete(target, operation_id=f"source-{unique[:12].hex()}")
        elif operation_id := history.open or history.completed:
            status = await self._client.status(operation_id)
        else:
            raise NotFound("this scope has no such source; it may have been forgotten already")
        try:
            status = await self._client.wait(status.operation_id, wait_seconds)
        except WaitTimeout as still_running:
            status = still_running.status
        if status.withdrawn_at:
            raise WrongState(
                f"an operator withdrew {status.operation_id!r}, which deleted this source, so it "
                "may be back in some store; ask them for a new request"
            )
        return status

    def source_ref(self, writer: MemoryWriter, thread: str | None, source_id: str) -> str:
        """A sealed name for a source here or in a thread, for a model that must name no scope."""
        plain = json.dumps([thread, source_id], ensure_ascii=False, separators=(",", ":")).encode()
        sealed = self._ledger.keys.seal(plain, self._ref_context(writer))
        return base64.urlsafe_b64encode(sealed).decode().rstrip("=")

    async def open_source_ref(self, ref: str) -> tuple[ScopedMemory, str]:
        """The memory that has the source, and the source's ID."""
        context = self._ref_context(await self.writer())
        try:
            plain = self._ledger.keys.unseal(base64.urlsafe_b64decode(ref + "=="), context)
        except (ValueError, ConfigError):
            raise InvalidToken("this is not a source that recall showed; recall again") from None
        thread, source_id = json.loads(plain)
        scope = MemoryScope(self.scope.tenant, self.scope.user, thread)
        return ScopedMemory(self._client, scope), source_id

    def _ref_context(self, writer: MemoryWriter) -> str:
        return f"source ref/{self._path}/{writer.generation}"

    async def _note_id(self, text: str) -> str:
        """A source ID made from the text, so that the copies of a note are deleted together.

        Once that ID has been deleted, the same text takes the next in its series.
        """
        unique = self._ledger.keys.digest("note", self._path, " ".join(text.casefold().split()))
        while True:
            source = Target.for_source(self.scope, source_id := f"note-{unique[:8].hex()}")
            history = await inventory.source_history(self._ledger, source)
            if not (history.open or history.completed):
                return source_id
            unique = self._ledger.keys.digest("next note", unique.hex())
