"""The route that gives the memory ledger a source."""

from __future__ import annotations

from delenda.model.memory import IngestJob
from delenda.service.api import bodies
from delenda.service.api.limits import SOURCES_PATH
from delenda.service.api.memory import memory_of
from delenda.service.api.routing import MemoryUser, keyed_router

router = keyed_router("Writing")


@router.post(SOURCES_PATH, status_code=202)
async def ingest_source(caller: MemoryUser, body: bodies.NewSource) -> IngestJob:
    """Store a source for a worker to extract. `SOURCE_ID_PURGED` if that ID was deleted."""
    writer = await memory_of(caller, body).writer(body.generation)
    return await writer.ingest(body.text, source_id=body.source_id, origin=body.origin)
