"""Objects under prefixes of a bucket, with versions, delete markers and unfinished uploads."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Self

from pydantic import Field, SecretStr, model_validator

from delenda.model.codes import Code
from delenda.model.owners import Owners
from delenda.model.statement import Statement
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import Counts, Job, Purged, Store, StoreBlocked, StoreUnavailable
from delenda.stores.kit.key_patterns import KeySearch, PatternSet, PatternSettings
from delenda.stores.kit.s3_bucket import CURRENT, PASSING, UPLOADS, Catalog, Entry, S3Bucket
from delenda.stores.kit.s3_client import make_client

_KEYS_AT_ONCE = 8
_NAMED_PAGE = 20
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")


class S3Settings(PatternSettings):
    bucket: str = Field(pattern=r"^[A-Za-z0-9._-]{1,255}$")
    prefixes: list[str]
    """Empty for a bucket whose objects are found only by the rows that name them."""
    # SeaweedFS stores a backslash as a slash, so such an ID's objects would be missed.
    ids_never_contain: str = "\\"
    versions: bool = True
    """False for a server that keeps no versions, and so cannot list them."""
    lists_nested_keys: bool = False
    """The operator's word that this server lists `a/b` even while an object is named `a`."""
    endpoint_url: str | None = Field(default=None, pattern=r"^https?://")
    region: str | None = None
    access_key_id: str | None = None
    secret_access_key: SecretStr | None = None
    timeout_seconds: float = Field(default=30, gt=0, le=3600)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if (self.access_key_id is None) != (self.secret_access_key is None):
            raise ValueError("give both access_key_id and secret_access_key, or neither")
        if any(prefix.startswith(("/", "s3://")) for prefix in self.prefixes):
            raise ValueError("a prefix begins as the keys do, with no / or s3:// before it")
        PatternSet(self.prefixes, self, prefix=True)
        return self


class S3Store(Store[S3Settings]):
    Settings = S3Settings
    spans_tenants = True
    page_size = 1000

    @cached_property
    def _patterns(self) -> PatternSet:
        return PatternSet(self.settings.prefixes, self.settings, prefix=True)

    @cached_property
    def _bucket(self) -> S3Bucket:
        settings = self.settings
        connect = partial(
            make_client,
            endpoint_url=settings.endpoint_url,
            region=settings.region,
            access_key_id=settings.access_key_id,
            secret_access_key=settings.secret_access_key,
            timeout_seconds=settings.timeout_seconds,
        )
        return S3Bucket(
            settings.bucket,
            connect,
            versions=settings.versions,
            lists_nested_keys=settings.lists_nested_keys,
        )

    def mappings(self) -> Mapping[str, Owners]:
        return self._patterns.mappings()

    def applies(self, target: Target) -> bool:
        return bool(self.settings.prefixes) and super().applies(target)

    def validate(self, target: Target) -> None:
        self._patterns.validate(target)

    async def fence(self, job: Job) -> None:
        await self._searches(job.target)

    async def purge(self, job: Job) -> Purged:
        counts: Counts = {}
        refusals: Counter[str] = Counter()
        for search in await self._searches(job.target):
            deleted = 0
            # Uploads first, so that none is completed behind the listing of versions.
            async for page in self._owned(UPLOADS, search, job.target):
                await self._abort(page, job)
                deleted += len(page)
            async for page in self._owned(self._bucket.objects, search, job.target):
                await job.confirm()
                codes = await self._bucket.delete(page)
                deleted += len(page) - len(codes)
                refusals.update(codes)
            counts[search.pattern.text] = counts.get(search.pattern.text, 0) + deleted
        _raise_for(refusals)
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        async def count(catalog: Catalog, search: KeySearch) -> int:
            return sum([len(page) async for page in self._owned(catalog, search, job.target)])

        counts: Counts = {}
        searches, objects = await self._searches(job.target), self._bucket.objects
        for search in searches:
            uploads, found = await count(UPLOADS, search), await count(objects, search)
            if not found and objects is not CURRENT:
                # The plain listing is a second opinion, which the purge does not share.
                found = await count(CURRENT, search)
            counts[search.pattern.text] = counts.get(search.pattern.text, 0) + uploads + found
        job.statements.extend(self._blind_spots(searches))
        return counts

    async def delete_named(self, keys: Sequence[str], job: Job) -> int:
        if self._patterns.any_held(keys, job.target, await job.held()):
            raise StoreBlocked(
                Code.ROWS_HELD,
                f"a row names an object in {self.name} that is under someone else's legal hold; "
                "the request goes on once that is released",
            )
        found = 0
        refusals: Counter[str] = Counter()
        async for uploads, objects in self._named(keys):
            await self._abort(uploads, job)
            for start in range(0, len(objects), self.page_size):
                await job.confirm()
                refusals.update(await self._bucket.delete(objects[start : start + self.page_size]))
            found += len({entry["Key"] for entry in (*uploads, *objects)})
        _raise_for(refusals)
        return found

    async def count_named(self, keys: Sequence[str]) -> int:
        pages = self._named(keys)
        return sum(
            [len({e["Key"] for e in (*uploads, *objects)}) async for uploads, objects in pages]
        )

    async def check(self) -> list[Finding]:
        findings, bucket = [], self._bucket
        await bucket.open(self._any_prefix())
        for search in self._patterns.everyone():
            prefix = search.runs[0]
            await bucket.first_page(UPLOADS, "" if bucket.hides_nested_keys else prefix, 1)
            await bucket.first_page(CURRENT, prefix, 1)
            reply = await bucket.first_page(bucket.objects, prefix, self.page_size)
            sample = [entry["Key"] for entry in bucket.objects.entries(reply)]
            findings += self._patterns.findings(self.name, search, sample)
        lock = await bucket.setting("get_object_lock_configuration")
        if lock.get("ObjectLockConfiguration", {}).get("ObjectLockEnabled"):
            message = "the bucket has Object Lock; a locked object will block its owner's deletion"
            findings.append(self._warning("S3_OBJECT_LOCK", message))
        if (await bucket.setting("get_bucket_versioning")).get("MFADelete") == "Enabled":
            message = "the bucket has MFA Delete, so no version can be deleted; turn that off"
            findings.append(self._warning("S3_MFA_DELETE", message))
        replication = await bucket.setting("get_bucket_replication")
        if replication.get("ReplicationConfiguration", {}).get("Rules"):
            message = "S3 does not replicate these deletions; add each destination as a store"
            findings.append(self._warning("S3_REPLICATED", message))
        return findings

    async def close(self) -> None:
        self._bucket.close()

    def _warning(self, code: str, message: str) -> Finding:
        return Finding(level="warning", code=code, store=self.name, message=message)

    def _any_prefix(self) -> str:
        return next((search.runs[0] for search in self._patterns.everyone()), "")

    async def _searches(self, target: Target) -> list[KeySearch]:
        """Return the target's searches, once it is clear that their listings can be believed."""
        searches = self._patterns.searches(target)
        if searches:
            await self._bucket.open(searches[0].runs[0])
        for search in searches:
            key = await self._bucket.hidden_by(search.runs[0])
            if key and self._not_owned(searches, target, [key]):
                raise _hidden(f"a folder of {search.pattern.text!r}")
        return searches

    def _not_owned(
        self, searches: Iterable[KeySearch], target: Target, keys: Sequence[str]
    ) -> set[str]:
        """One that is the target's does no harm: it goes, and the readback sees what it hid."""
        return set(keys).difference(*(self._patterns.owned(s, target, keys) for s in searches))

    async def _owned(
        self, catalog: Catalog, search: KeySearch, target: Target
    ) -> AsyncIterator[list[Entry]]:
        async for entries in self._bucket.under(catalog, search.runs[0], self.page_size):
            keys = [entry["Key"] for entry in entries]
            owned = self._patterns.owned(search, target, keys)
            if catalog is not UPLOADS and self._bucket.hides_nested_keys:
                others = [key for key in keys if key not in owned]
                others = [*self._not_owned(self._patterns.searches(target), target, others)]
                if self._patterns.owned(search, target, _keys_beneath(others, search)):
                    raise _hidden(f"a folder of {search.pattern.text!r}")
            if owned:
                yield [entry for entry in entries if entry["Key"] in owned]

    def _blind_spots(self, searches: Sequence[KeySearch]) -> Iterator[Statement]:
        if searches and self._bucket.forgets_uploads:
            text = "MinIO lists none begun before its last restart, and expires those by itself"
            yield Statement(kind="not_searched", subject="unfinished uploads", text=text)
        for search in searches:
            if self._bucket.hides_nested_keys and "".join(search.runs[1:]).strip("/"):
                text = "a wildcard's folder, if an object has that folder's very name and hides it"
                yield Statement(kind="not_searched", subject=search.pattern.text, text=text)

    async def _abort(self, uploads: Iterable[Entry], job: Job) -> None:
        for upload in uploads:
            await job.confirm()
            await self._bucket.abort(upload)

    async def _named(self, names: Sequence[str]) -> AsyncIterator[tuple[list[Entry], list[Entry]]]:
        """Yield the uploads and the objects of these keys, a few keys at a time."""
        keys, bucket = sorted({self._key(name) for name in names} - {""}), self._bucket
        await bucket.open(keys[0] if keys else self._any_prefix())
        for key in {key.rpartition("/")[0]: key for key in keys}.values():
            if await bucket.hidden_by(key) not in (None, *keys):
                raise _hidden("the folder of an object that a row names")

        async def look(key: str) -> tuple[list[Entry], list[Entry]]:
            if key.startswith("/") and await bucket.named(bucket.objects, key[1:], _NAMED_PAGE):
                raise _not_a_key("a key with a / before it")
            uploads = await bucket.named(UPLOADS, key, _NAMED_PAGE)
            return uploads, await bucket.named(bucket.objects, key, _NAMED_PAGE)

        for start in range(0, len(keys), _KEYS_AT_ONCE):
            found = await asyncio.gather(*map(look, keys[start : start + _KEYS_AT_ONCE]))
            yield [e for uploads, _ in found for e in uploads], [e for _, own in found for e in own]

    def _key(self, name: str) -> str:
        key = name.removeprefix(f"s3://{self.settings.bucket}/")
        if _URL.match(key):
            raise _not_a_key("a URL")
        return key


def _keys_beneath(keys: Iterable[str], search: KeySearch) -> Iterator[str]:
    """Make up keys that these objects would hide, where their names fit part of the search.

    Under `*/users/u1/`, the object `eu/users` gives `eu/users/x` and `eu/users/u1/x`.
    """
    endings = [
        (run[:end], "x".join([run[end:], *search.runs[number + 1 :]]))
        for number, run in enumerate(search.runs)
        for end in range(1, len(run))
        if number and run[end] == "/"
    ]
    rest = "".join(search.runs[1:])
    # Where only folders of any name are left, as in `acme/*/*/`, an object may stand for any.
    depths = range(1, 2 if rest.strip("/") else max(len(rest), 1) + 1)
    for key in keys:
        if not key.endswith("/"):
            yield from (key + "/x" * depth for depth in depths)
            yield from (f"{key}{more}x" for begun, more in endings if key.endswith(begun))


def _hidden(folder: str) -> StoreBlocked:
    return StoreBlocked(
        Code.S3_UNSUPPORTED,
        f"an object or delete marker has the very name of {folder}, and MinIO lists nothing "
        "beneath such a name; delete or rename it with all its versions or, if this server is "
        "not MinIO, set lists_nested_keys = true",
    )


def _not_a_key(what: str) -> StoreBlocked:
    """Taken as a key it would find nothing, and the object would be reported gone."""
    return StoreBlocked(
        Code.S3_REJECTED, f"a row names an object by {what}; map a column that holds its key"
    )


def _raise_for(refusals: Counter[str]) -> None:
    if set(refusals) - PASSING:
        raise StoreBlocked(
            Code.S3_DELETE_REFUSED,
            f"S3 would not delete {refusals.total()} of the objects "
            f"({', '.join(sorted(refusals))}); lift their legal hold or retention, or allow "
            "s3:DeleteObjectVersion",
        )
    if refusals:
        raise StoreUnavailable(f"S3 could not delete {refusals.total()} of the objects just now")
