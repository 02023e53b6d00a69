"""Routes for one scope's memory. All are POSTs, so that IDs and text stay out of URLs."""

from __future__ import annotations

from functools import cache
from typing import Annotated

from fastapi import Header, Request

from delenda.admin.providers import Providers
from delenda.admin.scoped_memory import ScopedMemory
from delenda.model.errors import Forbidden, InvalidInput
from delenda.model.inventory import MemoryState, SourcePage
from delenda.model.memory import IngestJob, MemoryRecord
from delenda.service.api import memory_bodies as bodies
from delenda.service.api.access import Caller, authenticator_of
from delenda.service.api.bodies import Scoped
from delenda.service.api.routing import MemoryReader, MemoryUser, idempotency_keys, keyed_router

router = keyed_router("Memory")


def memory_of(caller: Caller, body: Scoped) -> ScopedMemory:
    """The scope that the body names. A memory key can name only its user's threads."""
    given = body.scope
    if caller.key.role != "memory":
        return ScopedMemory(caller.client, given.resolve(caller.key.tenant))
    own = caller.own_scope(given.thread)
    if given.tenant not in (None, own.tenant) or given.user not in (None, own.user):
        raise Forbidden("this key is for another user's memory")
    return ScopedMemory(caller.client, own)


@router.post("/v1/memory/remember", status_code=201)
async def remember(
    caller: MemoryUser,
    body: bodies.Note,
    request: Request,
    idempotency_key: Annotated[str | None, Header(description="Makes a repeat safe.")] = None,
) -> MemoryRecord:
    """Write one record, which can be recalled at once."""
    keys = {*idempotency_keys(request), body.idempotency_key} - {None}
    if len(keys) > 1:
        raise InvalidInput("two different idempotency keys are given; give one")
    return await memory_of(caller, body).remember(
        body.text,
        origin=body.origin,
        source_id=body.source_id,
        idempotency_key=next(iter(keys), None),
        generation=body.generation,
    )


@router.post("/v1/memory/recall")
async def recall(caller: MemoryReader, body: bodies.Question) -> bodies.Recollection:
    """The records that bear on the query, best first. A user's recall takes in their threads."""
    memory = memory_of(caller, body)
    writer = await memory.writer()
    threads = body.threads and memory.scope.user is not None and memory.scope.thread is None
    found = await writer.recall(body.query, top_k=body.top_k, threads=threads)
    ref = cache(lambda thread, source_id: memory.source_ref(writer, thread, source_id))
    hits = [
        bodies.Hit(
            **hit.model_dump(exclude={"scope"}),
            thread=hit.scope.thread if hit.scope else None,
            source_ref=ref(hit.scope.thread, hit.source_id) if hit.scope else None,
        )
        for hit in found.hits
    ]
    return bodies.Recollection(
        known=found.known, hits=hits, scope_state=found.scope_state, fenced=found.fenced
    )


@router.post("/v1/memory/read")
async def read(caller: MemoryReader, body: bodies.Reading) -> bodies.ExactText:
    """The exact text behind a hit."""
    writer = await memory_of(caller, body).writer()
    return bodies.ExactText(text=await writer.read(body.token, whole_source=body.whole_source))


@router.post("/v1/memory/capture", status_code=202)
async def capture(caller: MemoryUser, body: bodies.Exchange) -> bodies.Captured:
    """Store the visible turns of an exchange with a model, for a worker to extract."""
    job = await memory_of(caller, body).capture(
        body.request, body.response, source_id=body.source_id, began_at=body.began_at
    )
    return bodies.Captured(job=job)


@router.post("/v1/memory/forget", status_code=204)
async def forget(caller: MemoryUser, body: bodies.Record) -> None:
    """Delete one record from the ledger, at once. It leaves a tombstone."""
    await (await memory_of(caller, body).writer()).forget(body.record_id)


@router.post("/v1/memory/sources")
async def list_sources(caller: MemoryReader, body: bodies.Paging) -> SourcePage:
    """The sources of exactly this scope, newest first."""
    return await memory_of(caller, body).sources(body.cursor, body.limit)


@router.post("/v1/memory/sources/delete", status_code=202)
async def delete_source(caller: MemoryUser, body: bodies.DoomedSource) -> bodies.SourceDeletion:
    """Request a source's deletion from every store. Repeat the call to see how it stands."""
    memory = memory_of(caller, body)
    if body.source_ref is not None and body.source_id is None:
        memory, source_id = await memory.open_source_ref(body.source_ref)
    elif body.source_id is not None and body.source_ref is None:
        source_id = body.source_id
    else:
        raise InvalidInput("give either source_id or source_ref")
    status = await memory.delete_source(source_id, wait_seconds=body.wait_seconds)
    return bodies.SourceDeletion(
        operation_id=status.operation_id,
        state=status.state,
        outcome=status.outcome,
        blocked_by=status.blocked.code if status.blocked else None,
    )


@router.post("/v1/memory/job")
async def get_job(caller: MemoryUser, body: bodies.Job) -> IngestJob:
    """How the extraction of a source stands."""
    return await (await memory_of(caller, body).writer()).job(body.job_id)


@router.post("/v1/memory/state")
async def get_memory_state(caller: MemoryUser, body: Scoped) -> MemoryState:
    """What the scope holds, its unfinished jobs, and the deletions under way."""
    return await memory_of(caller, body).state()


@router.get("/v1/providers")
async def list_providers(caller: MemoryUser, request: Request) -> list[str]:
    """The names that the proxy takes, as in `/proxy/NAME/v1/chat/completions`."""
    providers = await Providers(authenticator_of(request).client).in_force()
    return [provider.name for provider in providers]
