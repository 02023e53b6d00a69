"""Documents in OpenSearch, found by exact filters on keyword fields."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Annotated, Any, Self

# Without this, opensearch-py imports but has no async client, and the extra would go unnamed.
import aiohttp  # noqa: F401
from opensearchpy import AsyncOpenSearch, exceptions
from pydantic import Field, SecretStr, field_validator, model_validator

from delenda.model.codes import Code
from delenda.model.owners import Owners
from delenda.model.status import Finding
from delenda.model.target import MAX_ID_LENGTH, Target
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Store,
    StoreBlocked,
    StoreError,
    StoreSettings,
    StoreUnavailable,
)
from delenda.stores.kit.owner_fields import (
    AnyCase,
    OwnerFields,
    Wanted,
    require_not_held,
    require_sole_owner,
)

Json = Mapping[str, Any]

# Closed and hidden indexes hold data too, and a name that matches nothing proves nothing.
_EVERY_INDEX = {"expand_wildcards": "all", "allow_no_indices": "false"}
_SAMPLE = 100
_OLDEST = (2, 8)


class OpenSearchSettings(StoreSettings):
    url: SecretStr
    # One name each: in a list, a name that matches nothing could hide behind one that does.
    indexes: dict[Annotated[str, Field(pattern=r"^[^\s,/_-][^\s,/]*$")], OwnerFields] = Field(
        min_length=1
    )
    username: str | None = None
    password: SecretStr | None = None
    ca_file: str | None = None
    timeout_seconds: float = Field(default=30, gt=0, le=3600)

    @field_validator("url")
    @classmethod
    def _usable_url(cls, url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("give an http:// or https:// address")
        return url

    @model_validator(mode="after")
    def _whole_login(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("give both username and password, or neither")
        return self


class OpenSearchStore(Store[OpenSearchSettings]):
    Settings = OpenSearchSettings
    spans_tenants = True
    page_size = 1000

    @cached_property
    def _client(self) -> AsyncOpenSearch:
        settings = self.settings
        password = settings.password
        return AsyncOpenSearch(
            [settings.url.get_secret_value()],
            http_auth=(settings.username, password.get_secret_value()) if password else None,
            verify_certs=True,
            ca_certs=str(self.context.base_dir / settings.ca_file) if settings.ca_file else None,
            timeout=settings.timeout_seconds,
            max_retries=0,
        )

    def mappings(self) -> Mapping[str, Owners]:
        return {name: fields.owners for name, fields in self.settings.indexes.items()}

    async def fence(self, job: Job) -> None:
        for name, wanted in self._wanted(job.target):
            with _explained(name):
                await self._query(name, wanted)

    async def drain(self, job: Job) -> None:
        async def count(name: str, wanted: Wanted) -> int:
            with _explained(name):
                return await self._count(name, await self._query(name, wanted))

        for name, fields in self.settings.indexes.items():
            await require_not_held(name, fields, job, partial(count, name))

    async def purge(self, job: Job) -> Purged:
        await self.drain(job)
        counts: Counter[str] = Counter()
        for name, wanted in self._wanted(job.target):
            with _explained(name):
                counts[name] += await self._purge(name, wanted, job)
        return Purged(dict(counts))

    async def readback(self, job: Job) -> Counts:
        queries: dict[str, list[Json]] = {}
        for name, wanted in self._wanted(job.target):
            with _explained(name):
                queries.setdefault(name, []).append(await self._query(name, wanted))
        counts = {}
        for name, ways in queries.items():
            with _explained(name):
                counts[name] = await self._count(name, {"bool": {"should": ways}})
        return counts

    async def check(self) -> list[Finding]:
        findings = []
        for name, fields in self.settings.indexes.items():
            try:
                with _explained(name):
                    paths = [*fields.paths.values(), *fields.identifiers.values()]
                    query = await self._query(name, dict.fromkeys(paths, "x"))
                    await self._count(name, query)
            except StoreBlocked as blocked:
                findings.append(
                    Finding(
                        level="error", code=blocked.reason, store=self.name, message=blocked.hint
                    )
                )
        return findings

    async def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            await client.close()

    def _wanted(self, target: Target) -> list[tuple[str, Wanted]]:
        indexes = self.settings.indexes.items()
        return [(name, wanted) for name, fields in indexes for wanted in fields.wanted(target)]

    async def _purge(self, name: str, wanted: Wanted, job: Job) -> int:
        """Each deletion names the very write that was listed, so a later one is never taken.

        Delete-by-query would choose its documents only after `job.confirm` had answered.
        """
        query = await self._query(name, wanted)
        deleted = 0
        # Bounded, so that a writer without a lease cannot keep one round going for ever.
        for _ in range(math.ceil(await self._count(name, query) / self.page_size)):
            hits = await self._search(
                name,
                query=query,
                size=self.page_size,
                sort=["_doc"],
                _source=False,
                seq_no_primary_term=True,
                docvalue_fields=list(wanted),
            )
            if not hits["hits"]:
                break
            for hit in hits["hits"]:
                for path, value in wanted.items():
                    require_sole_owner(name, path, hit.get("fields", {}).get(path, []), value)
            # A document that seems to have no user or thread may have one that is not indexed.
            listed = {"ids": {"values": [hit["_id"] for hit in hits["hits"]]}}
            for path in (path for path, value in wanted.items() if value is None):
                page = {"bool": {"filter": [query, listed]}}
                await self._require_indexed(name, path, page, self.page_size)
            await job.confirm()
            reply = await self._client.bulk(body=[_deletion(hit) for hit in hits["hits"]])
            for item in reply["items"]:
                status = item["delete"]["status"]
                deleted += status == 200
                # Gone already, or rewritten since it was listed: the readback decides.
                if status not in (200, 404, 409):
                    raise _explain(name, status, item["delete"].get("error", {}).get("type"))
            await self._refresh(name)
        return deleted

    async def _count(self, name: str, query: Json) -> int:
        hits = await self._search(name, query=query, size=0, track_total_hits=True)
        return int(hits["total"]["value"])

    async def _refresh(self, name: str) -> None:
        reply = await self._client.indices.refresh(index=name, params=dict(_EVERY_INDEX))
        if reply["_shards"]["failed"]:
            raise _partial(name)

    async def _search(self, name: str, **body: Any) -> Json:
        whole = {
            **_EVERY_INDEX,
            "allow_partial_search_results": "false",
            "request_cache": "false",
            # Under segment replication, a replica can lag behind a refresh.
            "preference": "_primary",
            # An index's default search pipeline can filter the query, or rewrite the hits.
            "search_pipeline": "_none",
        }
        try:
            reply = await self._client.search(index=name, body=body, params=whole)
        except exceptions.RequestError as error:
            if error.error == "illegal_argument_exception":
                await self._require_version()
            raise
        shards = reply["_shards"]
        if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
            raise _partial(name)
        if not shards["total"]:
            raise _missing(name)
        hits: Json = reply["hits"]
        return hits

    async def _require_version(self) -> None:
        """Asked only after a refusal: AWS's compatibility mode makes any version say 7.10."""
        try:
            version = (await self._client.info())["version"]
        except exceptions.TransportError:
            return  # It takes a right that a deletion does not.
        number = tuple(map(int, re.findall(r"\d+", version["number"])[:2]))
        ours = version.get("distribution") == "opensearch"
        if not ours or number < _OLDEST:
            raise StoreBlocked(
                Code.OPENSEARCH_REJECTED,
                f"this server refused a search, and says that it is "
                f"{'OpenSearch' if ours else 'Elasticsearch'} {'.'.join(map(str, number))}; "
                f"Delenda needs OpenSearch {'.'.join(map(str, _OLDEST))} or later",
            )

    async def _indexes(self, name: str) -> Json:
        reply = await self._client.indices.get_mapping(index=name, params=dict(_EVERY_INDEX))
        if not reply:
            raise _missing(name)
        return {index: definition["mappings"] for index, definition in reply.items()}

    async def _require_indexed(self, name: str, path: str, among: Json, size: int) -> None:
        """No filter sees a value that was written before its field was mapped; `_source` has it."""
        sourceless = [
            index
            for index, mapping in (await self._indexes(name)).items()
            if mapping.get("_source", {}).get("enabled") is False
        ]
        query = {"bool": {"filter": among, "must_not": {"terms": {"_index": sourceless}}}}
        hits = await self._search(
            name,
            query=query,
            size=size,
            sort=["_doc"],
            _source=False,
            fields=[path],
            track_total_hits=False,
        )
        if any(value for hit in hits["hits"] for value in hit.get("fields", {}).get(path, [])):
            raise StoreBlocked(
                Code.OPENSEARCH_FIELD_NOT_EXACT,
                f"in {name}, some documents' {path} is not indexed, as when a field is mapped "
                "after they were written; reindex them",
            )

    async def _query(self, name: str, wanted: Wanted) -> Json:
        """The filter, once every index behind the name is refreshed and known to match exactly."""
        indexes = await self._indexes(name)
        # A search reports a closed index or a lost shard at once, where a refresh would wait.
        await self._search(name, size=0, track_total_hits=False)
        await self._refresh(name)
        filters: list[Json] = []
        for path, value in wanted.items():
            presence, unmapped = {path}, []
            for index, mapping in indexes.items():
                field, parent = _field(mapping, path)
                if field is None:
                    unmapped.append(index)
                    continue
                if fault := _fault(field, parent, value):
                    raise StoreBlocked(
                        Code.OPENSEARCH_FIELD_NOT_EXACT, f"in {name}, {path} {fault}"
                    )
                presence.add(parent or path)
            # An index gets its dynamic mapping with its first document.
            if unmapped and await self._count(name, {"terms": {"_index": unmapped}}):
                raise StoreBlocked(
                    Code.OWNER_FIELD_MISSING,
                    f"an index of {name} has documents but no field {path}; correct the field's "
                    "name, or map it as a keyword and reindex",
                )
            for parent in presence - {path}:
                if value and await self._count(name, _only_in(parent, path, value)):
                    raise StoreBlocked(
                        Code.OPENSEARCH_FIELD_NOT_EXACT,
                        f"in {name}, documents that may be the target's have {parent} but not "
                        f"{path}, as when a field is mapped after they were written; reindex them",
                    )
            exact = _equals(path, value or "")
            absent = {"bool": {"must_not": [{"exists": {"field": p}} for p in sorted(presence)]}}
            await self._require_indexed(name, path, absent, _SAMPLE)
            filters.append(exact if value else {"bool": {"should": [exact, absent]}})
        return {"bool": {"filter": filters}}


def _equals(path: str, value: str) -> Json:
    """OpenSearch ignores the case of ASCII letters only, so others are spelled out: `(é|É)`."""
    if not isinstance(value, AnyCase):
        return {"term": {path: value}}
    if value.isascii():
        return {"term": {path: {"value": value, "case_insensitive": True}}}
    letters = ([s if s[0].isalnum() else f"\\{s}" for s in each] for each in value.letters())
    pattern = "".join(f"({'|'.join(each)})" for each in letters)
    return {"regexp": {path: {"value": pattern, "flags": "NONE"}}}


def _field(mapping: Json, path: str) -> tuple[Json | None, str | None]:
    """A field's definition, and the field that it is a second indexing of, if it is one."""
    node, parent = mapping, None
    steps = path.split(".")
    for depth, step in enumerate(steps):
        if node.get("type") in ("nested", "flat_object") or node.get("enabled") is False:
            return node, None
        if step in node.get("fields", {}):
            node, parent = node["fields"][step], ".".join(steps[:depth])
        elif step in node.get("properties", {}):
            node = node["properties"][step]
        else:
            return None, None
    return node, parent


def _fault(field: Json, parent: str | None, value: str | None) -> str | None:
    """Why a term query here could miss the target's documents, or find someone else's."""
    if field.get("enabled") is False:
        return "is inside an object that is not enabled; name a field that is indexed"
    if field.get("type") != "keyword":
        return f"is of type {field.get('type', 'object')}; name a keyword field, such as ….keyword"
    if field.get("normalizer"):
        return "has a normalizer, so different IDs could match; name a field without one"
    if field.get("null_value") is not None:
        return "has a null_value, which could pass for an ID; name a field without one"
    if field.get("index") is False or field.get("doc_values") is False:
        return "has index or doc_values switched off; name a field with both"
    # A value too long to index also looks absent, unless a parent field shows it.
    length = len(value.encode("utf-16-le")) // 2 if value else 0 if parent else MAX_ID_LENGTH
    if length > field.get("ignore_above", length):
        return "leaves out IDs longer than its ignore_above; raise that and reindex"
    return None


def _only_in(parent: str, path: str, value: str) -> Json:
    """Documents that seem to have the ID in a field, but are not in its second indexing."""
    like = {"query": value, "operator": "and", "zero_terms_query": "all", "lenient": True}
    return {
        "bool": {
            "filter": [{"exists": {"field": parent}}, {"match": {parent: like}}],
            "must_not": {"exists": {"field": path}},
        }
    }


def _deletion(hit: Json) -> Json:
    return {
        "delete": {
            "_index": hit["_index"],
            "_id": hit["_id"],
            "if_seq_no": hit["_seq_no"],
            "if_primary_term": hit["_primary_term"],
            **({"routing": hit["_routing"]} if "_routing" in hit else {}),
        }
    }


def _missing(name: str) -> StoreBlocked:
    return StoreBlocked(
        Code.OPENSEARCH_INDEX_MISSING, f"no index matches {name}; correct the name, or create it"
    )


def _partial(name: str) -> StoreUnavailable:
    return StoreUnavailable(f"some shards of {name} did not answer; see the cluster's health")


def _explain(name: str, status: int | str, kind: object) -> StoreError:
    if kind == "index_not_found_exception":
        return _missing(name)
    if kind in ("index_closed_exception", "cluster_block_exception") and status != 503:
        return StoreBlocked(
            Code.OPENSEARCH_INDEX_LOCKED,
            f"an index of {name} is closed or read-only; open it, or lift its block",
        )
    if status in (401, 403):
        return StoreBlocked(
            Code.ACCESS_DENIED,
            f"OpenSearch refused our user on {name}; check the login and its role",
        )
    if not isinstance(status, int):
        return StoreUnavailable("OpenSearch did not answer; is it up, and its certificate trusted?")
    if status >= 500 or status in (408, 429):
        return StoreUnavailable(f"OpenSearch answered {status} for {name}; see its health")
    return StoreBlocked(
        Code.OPENSEARCH_REJECTED, f"OpenSearch answered {status} for {name}; see its log"
    )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except exceptions.TransportError as error:
        raise _explain(name, error.status_code, error.error) from None
    except exceptions.ImproperlyConfigured:
        raise StoreBlocked(
            Code.CONFIG_INVALID, "ca_file cannot be read; correct its path"
        ) from None
