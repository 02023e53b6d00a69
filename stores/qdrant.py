"""Points in Qdrant, found by exact filters on their payload."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, SecretStr, model_validator
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from delenda.model.owners import Owners
from delenda.model.scope import Target
from delenda.model.status import Finding
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    StoreSettings,
    StoreUnavailable,
)
from delenda.stores.fields import OwnerFields, Wanted, require_sole_owner

T = TypeVar("T")

_PAGE = 1000
# Each call in local mode loads the whole folder, so small pages would save nothing and cost much.
_LOCAL_PAGE = 20_000
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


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
    collection: str
    wanted: Wanted
    filter: models.Filter


class QdrantStore(Store[QdrantSettings]):
    Settings = QdrantSettings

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
        for query in await self._queries(job.target):
            fields = self.settings.collections[query.collection]
            for path in (fields.tenant, fields.user):
                if path and query.wanted.get(path) and await self._lacks(query.collection, path):
                    raise StoreBlocked("OWNER_FIELD_MISSING", _no_such_key(query.collection, path))

    async def purge(self, job: Job) -> Purged:
        counts = self._zeros(job.target)
        for query in await self._queries(job.target):
            async for ids in self._pages(query):
                await job.confirm()
                await self._delete(query, ids)
                counts[query.collection] += len(ids)
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        counts = self._zeros(job.target)
        for query in await self._queries(job.target):
            counts[query.collection] = await self._count(query.collection, query.filter)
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

    def mem0_owners(self) -> Owners | None:
        """What mem0's memories here are kept by, or None if the collections disagree."""
        kinds = {o for name, o in self.mappings().items() if not name.endswith("_entities")}
        return kinds.pop() if len(kinds) == 1 else None

    async def mem0_memory_ids(self, target: Target) -> AsyncIterator[list[str]]:
        """Pages of the target's point IDs, which are mem0's memory IDs."""
        for query in await self._queries(target):
            async for ids in self._pages(query):
                for start in range(0, len(ids), _PAGE):
                    yield [str(id_) for id_ in ids[start : start + _PAGE]]

    def _zeros(self, target: Target) -> Counts:
        return {name: 0 for name, owners in self.mappings().items() if owners.select(target)}

    async def _queries(self, target: Target) -> list[_Query]:
        queries = []
        for name, fields in self.settings.collections.items():
            if (wanted := fields.wanted(target)) and (info := await self._describe(name)):
                must: list[Any] = [_condition(path, id_, info) for path, id_ in wanted.items()]
                queries.append(_Query(name, wanted, models.Filter(must=must)))
        return queries

    async def _describe(self, name: str) -> models.CollectionInfo | None:
        info = await self._call(
            lambda client: client.get_collection(name) if client.collection_exists(name) else None
        )
        if info is None and not self.settings.collections[name].optional:
            raise StoreBlocked(
                "QDRANT_COLLECTION_MISSING",
                f"there is no collection {name}; correct the name, or set optional = true "
                "if the host creates it on first use",
            )
        return info

    async def _check(self, name: str) -> list[Finding]:
        if not await self._describe(name):
            return []
        findings = []
        for field, path in self.settings.collections[name].paths.items():
            if await self._lacks(name, path):
                findings.append(
                    Finding(
                        level="error" if field in ("tenant", "user") else "warning",
                        code="OWNER_FIELD_MISSING",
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
                and not any_point(models.Filter(must_not=[_empty(path)]))
            )

        return await self._call(lacks)

    async def _count(self, name: str, among: models.Filter) -> int:
        return (await self._call(lambda client: client.count(name, among, exact=True))).count

    async def _pages(self, query: _Query) -> AsyncIterator[list[Any]]:
        offset: Any = None

        def scroll(client: QdrantClient) -> tuple[list[models.Record], Any]:
            return client.scroll(
                query.collection,
                query.filter,
                limit=self.page_size,
                offset=offset,
                with_payload=list(query.wanted),
            )

        while True:
            points, offset = await self._call(scroll)
            for point in points:
                for path, id_ in query.wanted.items():
                    require_sole_owner(query.collection, path, _values(point.payload, path), id_)
            if points:
                yield [point.id for point in points]
            if offset is None:
                return

    async def _delete(self, query: _Query, ids: list[Any]) -> None:
        # By ID, so that points written since the listing stay; by owner, in case an ID was reused.
        listed = models.Filter(must=[models.HasIdCondition(has_id=ids), query.filter])
        result = await self._call(
            lambda client: client.delete(
                query.collection,
                models.FilterSelector(filter=listed),
                wait=True,
                ordering=models.WriteOrdering.STRONG,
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
                raise _explain(error.status_code or 500) from None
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
            raise StoreBlocked("QDRANT_FOLDER_MISSING", "path holds no Qdrant data; correct it")
        busy = StoreUnavailable(
            "another client has the folder open; close it, or move to a Qdrant server",
            reason="QDRANT_FOLDER_IN_USE",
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


def _empty(path: str) -> models.IsEmptyCondition:
    return models.IsEmptyCondition(is_empty=models.PayloadField(key=path))


def _condition(path: str, id_: str | None, info: models.CollectionInfo) -> models.Filter:
    spellings: list[str | int] = [id_ or ""]
    # Qdrant tells 7 from "7", and the host may have stored either. "007" is only ever text.
    if id_ and _INTEGER.fullmatch(id_) and -(2**63) <= int(id_) < 2**63:
        spellings.append(int(id_))
        strict, index = info.config.strict_mode_config, info.payload_schema.get(path)
        if index and strict and strict.enabled and strict.unindexed_filtering_retrieve is False:
            # Such a collection rejects a filter of any type but its index's.
            spellings = [int(id_) if index.data_type == models.PayloadSchemaType.INTEGER else id_]
    either: list[Any] = [
        models.FieldCondition(key=path, match=models.MatchValue(value=value)) for value in spellings
    ]
    return models.Filter(should=either if id_ else [*either, _empty(path)])


def _values(payload: object, path: str) -> Sequence[object]:
    for step in path.split("."):
        payload = payload.get(step) if isinstance(payload, dict) else None
    return payload if isinstance(payload, list) else [payload]


def _explain(status: int) -> StoreError:
    if status in (401, 403):
        return StoreBlocked("ACCESS_DENIED", "Qdrant refused us; give an api_key that may write")
    if status >= 500 or status in (408, 429):
        return StoreUnavailable(f"Qdrant answered {status}; see its log")
    return StoreBlocked(
        "QDRANT_REJECTED",
        f"Qdrant answered {status}; check url, and in strict mode index each owner field",
    )
