"""Points in Qdrant, found by exact filters on their payload."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, SecretStr, model_validator
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from delenda.model.codes import Code
from delenda.model.owners import Owners
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import (
    Counts,
    Job,
    Listing,
    Purged,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    StoreSettings,
    StoreUnavailable,
)
from delenda.stores.kit.owner_fields import (
    AnyCase,
    OwnerFields,
    Wanted,
    matches,
    require_not_held,
    require_sole_owner,
)
from delenda.stores.kit.qdrant_collection import Collection, empty

T = TypeVar("T")

_PAGE = 1000
# Each call in local mode loads the whole folder, so small pages would save nothing and cost much.
_LOCAL_PAGE = 20_000
# The server's text may quote a filter, so only these words of it are looked for.
_STRICT_MODE = {
    b"Index required": "it needs a payload index on each owner field",
    b"Filter condition limit": "raise its filter_max_conditions",
    b"tenant": "it needs a filter on its tenant key, which this target or mapping lacks",
}


class CollectionSettings(OwnerFields):
    optional: bool = False
    """The host creates it on first use, so its absence means that it is empty."""


class QdrantSettings(StoreSettings):
    url: str | None = Field(default=None, pattern=r"^https?://")
    api_key: SecretStr | None = None
    path: str | None = Field(default=None, min_length=1)
    collections: dict[Annotated[str, Field(pattern=r"^[^/?#%*]+$")], CollectionSettings] = Field(
        min_length=1
    )
    timeout_seconds: int = Field(default=30, gt=0, le=3600)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if (self.url is None) == (self.path is None):
            raise ValueError("give either url, for a server, or path, for local mode")
        if all(collection.optional for collection in self.collections.values()):
            raise ValueError("leave one collection required, or a wrong address would look empty")
        return self


@dataclass(frozen=True)
class _Query:
    collection: Collection
    wanted: Wanted
    filter: models.Filter
    for_deleting: models.Filter
    """The same, less any spelling that strict mode allows in a read alone."""


class QdrantStore(Store[QdrantSettings]):
    Settings = QdrantSettings
    spans_tenants = True

    def __init__(
        self, name: str, settings: QdrantSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        self.page_size = _LOCAL_PAGE if settings.path else _PAGE
        self._remote: QdrantClient | None = None
        self._lock = threading.Lock()

    def mappings(self) -> Mapping[str, Owners]:
        return {name: fields.owners for name, fields in self.settings.collections.items()}

    async def fence(self, job: Job) -> None:
        # Payloads have no schema, so a misspelt key would read back as empty.
        for name, fields in self.settings.collections.items():
            used = {path for way in fields.wanted(job.target) for path, id_ in way.items() if id_}
            if used and (collection := await self._describe(name)):
                for filtered in {path for way in fields.wanted(job.target) for path in way}:
                    collection.require_index(filtered)
                for path in (fields.tenant, fields.user, *fields.identifiers.values()):
                    if path and path in used and await self._lacks(name, path):
                        raise StoreBlocked(Code.OWNER_FIELD_MISSING, _no_such_key(name, path))

    async def drain(self, job: Job) -> None:
        async def count(name: str, wanted: Wanted) -> int:
            collection = await self._describe(name)
            return await self._count([await self._query(collection, wanted)]) if collection else 0

        for name, fields in self.settings.collections.items():
            await require_not_held(name, fields, job, partial(count, name))

    async def purge(self, job: Job) -> Purged:
        await self.drain(job)
        counts = self._zeros(job.target)
        for query in [query for name in counts for query in await self._queries(name, job.target)]:
            async for points in self._pages(query):
                for shard_key in {point.shard_key for point in points}:
                    await job.confirm()
                    ids = [point.id for point in points if point.shard_key == shard_key]
                    await self._delete(query, ids, shard_key)
                counts[query.collection.name] += len(points)
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        counts = self._zeros(job.target)
        for name in counts:
            if queries := await self._queries(name, job.target):
                counts[name] = await self._count(queries)
                if not counts[name]:
                    queries[0].collection.require_all_visible()
            for query in queries:
                for path, id_ in query.wanted.items():
                    job.statements.extend(query.collection.unmatched(path, id_))
        return counts

    async def check(self) -> list[Finding]:
        findings = []
        for name in self.settings.collections:
            try:
                findings += await self._check(name)
            except StoreBlocked as blocked:
                findings.append(
                    Finding(
                        level="error", code=blocked.reason, store=self.name, message=blocked.hint
                    )
                )
        return findings

    async def close(self) -> None:
        def close_when_idle() -> None:
            with self._lock:
                if self._remote is not None:
                    self._remote.close()
                    self._remote = None

        await asyncio.to_thread(close_when_idle)

    def listings(self) -> Mapping[str, Listing]:
        return {
            name: Listing(fields.owners, fields.paths, partial(self._ids, name))
            for name, fields in self.settings.collections.items()
            if not fields.identifiers
        }

    async def _ids(self, collection: str, target: Target) -> AsyncIterator[list[str]]:
        for query in await self._queries(collection, target):
            query.collection.require_all_visible()
            async for points in self._pages(query):
                for start in range(0, len(points), _PAGE):
                    yield [str(point.id) for point in points[start : start + _PAGE]]

    def _zeros(self, target: Target) -> Counts:
        return {name: 0 for name, owners in self.mappings().items() if owners.applies(target)}

    async def _queries(self, name: str, target: Target) -> list[_Query]:
        ways = self.settings.collections[name].wanted(target)
        if not ways or not (collection := await self._describe(name)):
            return []
        return [await self._query(collection, wanted) for wanted in ways]

    async def _query(self, collection: Collection, wanted: Wanted) -> _Query:
        exact = {path: id_ for path, id_ in wanted.items() if not isinstance(id_, AnyCase)}
        reading = [collection.condition(path, id_) for path, id_ in exact.items()]
        deleting = [collection.condition(path, id_, deleting=True) for path, id_ in exact.items()]
        for path, value in wanted.items():
            if isinstance(value, AnyCase):
                casings = await self._casings(collection, path, value, models.Filter(must=reading))
                for must in (reading, deleting):
                    either = [
                        collection.condition(path, c, deleting=must is deleting) for c in casings
                    ]
                    must.append(models.Filter(should=either))
        return _Query(collection, wanted, models.Filter(must=reading), models.Filter(must=deleting))

    async def _casings(
        self, collection: Collection, path: str, value: AnyCase, among: models.Filter
    ) -> set[str]:
        """Qdrant matches only exact text, so the field is read to learn how points spell this."""
        found = {str(value)}
        async for points in self._scroll(collection, among, [path]):
            spelled = (each for point in points for each in _values(point.payload, path))
            found.update(str(each) for each in spelled if matches(each, value))
        return found

    async def _describe(self, name: str) -> Collection | None:
        info = await self._call(
            lambda client: client.get_collection(name) if client.collection_exists(name) else None
        )
        if info is None and not self.settings.collections[name].optional:
            raise StoreBlocked(
                Code.QDRANT_COLLECTION_MISSING,
                f"there is no collection {name}; correct the name, or set optional = true "
                "if the host creates it on first use",
            )
        return Collection(name, info) if info else None

    async def _check(self, name: str) -> list[Finding]:
        if not (collection := await self._describe(name)):
            return []
        findings = []
        fields = self.settings.collections[name]
        for field, path in [*fields.paths.items(), *fields.identifiers.items()]:
            collection.require_index(path)
            if await self._lacks(name, path):
                findings.append(
                    Finding(
                        level="warning" if field in ("thread", "source") else "error",
                        code=Code.OWNER_FIELD_MISSING,
                        store=self.name,
                        message=_no_such_key(name, path),
                    )
                )
        return findings

    async def _lacks(self, name: str, path: str) -> bool:
        """Whether the collection has points, but none with this key, and no index on it."""

        def lacks(client: QdrantClient) -> bool:
            def any_point(among: models.Filter | None) -> bool:
                return bool(client.scroll(name, among, limit=1, with_payload=False)[0])

            return (
                path not in client.get_collection(name).payload_schema
                and any_point(None)
                and not any_point(models.Filter(must_not=[empty(path)]))
            )

        return await self._call(lacks)

    async def _count(self, queries: Sequence[_Query]) -> int:
        collection, ways = queries[0].collection, [query.filter for query in queries]
        among = ways[0] if len(ways) == 1 else models.Filter(should=[*ways])
        if not collection.counts_exactly:
            return sum([len(points) async for points in self._scroll(collection, among, [])])
        return (await self._call(lambda c: c.count(collection.name, among, exact=True))).count

    async def _pages(self, query: _Query) -> AsyncIterator[list[models.Record]]:
        name = query.collection.name
        async for points in self._scroll(query.collection, query.filter, list(query.wanted)):
            for point in points:
                for path, id_ in query.wanted.items():
                    require_sole_owner(name, path, _values(point.payload, path), id_)
            yield points

    async def _scroll(
        self, collection: Collection, among: models.Filter, paths: list[str]
    ) -> AsyncIterator[list[models.Record]]:
        offset: Any = None
        limit = collection.page(self.page_size)

        def scroll(client: QdrantClient) -> tuple[list[models.Record], Any]:
            return client.scroll(
                collection.name, among, limit=limit, offset=offset, with_payload=paths or False
            )

        while True:
            points, offset = await self._call(scroll)
            if points:
                yield points
            if offset is None:
                return

    async def _delete(self, query: _Query, ids: list[Any], shard_key: str | int | None) -> None:
        # By ID, so that points written since the listing stay; by owner, in case an ID was reused.
        listed = models.Filter(must=[models.HasIdCondition(has_id=ids), query.for_deleting])
        result = await self._call(
            lambda client: client.delete(
                query.collection.name,
                models.FilterSelector(filter=listed),
                wait=True,
                ordering=models.WriteOrdering.STRONG,
                shard_key_selector=shard_key,
            )
        )
        if result.status != models.UpdateStatus.COMPLETED:
            raise StoreUnavailable("Qdrant accepted a deletion, but did not apply it in time")

    async def _call(self, call: Callable[[QdrantClient], T]) -> T:
        def blocking() -> T:
            path = self.settings.path
            try:
                if path is None:
                    return call(self._server())
                with self._folder(path) as client:
                    return call(client)
            except UnexpectedResponse as error:
                raise _explain(error.status_code or 500, error.content) from None
            except ResourceExhaustedResponse as error:
                hint = "Qdrant is limiting our rate"
                raise StoreUnavailable(hint, retry_after=error.retry_after_s) from None
            except ResponseHandlingException as error:
                hint = f"Qdrant did not answer ({type(error.source).__name__}); is it up?"
                raise StoreUnavailable(hint) from None

        return await asyncio.to_thread(blocking)

    def _server(self) -> QdrantClient:
        key = self.settings.api_key
        with self._lock:
            self._remote = self._remote or QdrantClient(
                url=self.settings.url,
                api_key=key.get_secret_value() if key else None,
                timeout=self.settings.timeout_seconds,
                check_compatibility=False,
            )
            return self._remote

    @contextmanager
    def _folder(self, path: str) -> Iterator[QdrantClient]:
        """Local mode admits one client at a time, so hold the folder no longer than one call."""
        folder = self.context.base_dir / Path(path).expanduser()
        # The client would create an empty database here, which would read back as empty.
        if not (folder / "meta.json").is_file():
            raise StoreBlocked(Code.QDRANT_FOLDER_MISSING, "path holds no Qdrant data; correct it")
        busy = StoreUnavailable(
            "another client has the folder open; close it, or move to a Qdrant server",
            reason=Code.QDRANT_FOLDER_IN_USE,
        )
        if not self._lock.acquire(timeout=self.settings.timeout_seconds):
            raise busy
        try:
            try:
                client = QdrantClient(path=str(folder))
            except RuntimeError:
                raise busy from None
            with closing(client):
                yield client
        finally:
            self._lock.release()


def _no_such_key(name: str, path: str) -> str:
    return (
        f"no point in {name} has the key {path}; correct its spelling or, if it is right, "
        "give it a payload index"
    )


def _values(payload: object, path: str) -> Sequence[object]:
    for step in path.split("."):
        payload = payload.get(step) if isinstance(payload, dict) else None
    return payload if isinstance(payload, list) else [payload]


def _explain(status: int, body: bytes) -> StoreError:
    if status in (401, 403):
        return StoreBlocked(Code.ACCESS_DENIED, "Qdrant refused us; give an api_key that may write")
    if status >= 500 or status in (408, 429):
        return StoreUnavailable(f"Qdrant answered {status}; see its log")
    cause = next((hint for words, hint in _STRICT_MODE.items() if words in body), None)
    if status == 400 and cause:
        return StoreBlocked(Code.QDRANT_REJECTED, f"a collection's strict mode refused us; {cause}")
    return StoreBlocked(Code.QDRANT_REJECTED, f"Qdrant answered {status}; check url, and its log")
