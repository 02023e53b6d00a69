"""Objects under prefixes of a bucket, with versions, delete markers and unfinished uploads."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from botocore import exceptions
from pydantic import Field, SecretStr, model_validator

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
    StoreUnavailable,
)
from delenda.stores.patterns import PatternSet, PatternSettings, Search
from delenda.stores.s3_client import make_client

_PASSING = {"InternalError", "OperationAborted", "RequestTimeout", "ServiceUnavailable", "SlowDown"}
_GONE = {"NoSuchKey", "NoSuchUpload", "NoSuchVersion"}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_MAX_KEY_BYTES = 1024
_BEFORE_SLASH = " !\"#$%&'()*+,-."


class _Listing(NamedTuple):
    operation: str
    limit: str
    groups: Sequence[str]
    markers: Sequence[str]


_VERSIONS = _Listing(
    "list_object_versions",
    "MaxKeys",
    ["Versions", "DeleteMarkers"],
    ["KeyMarker", "VersionIdMarker"],
)
_UPLOADS = _Listing(
    "list_multipart_uploads", "MaxUploads", ["Uploads"], ["KeyMarker", "UploadIdMarker"]
)
_CURRENT = _Listing("list_objects_v2", "MaxKeys", ["Contents"], ["ContinuationToken"])

Entry = Mapping[str, Any]


class S3Settings(PatternSettings):
    bucket: str = Field(pattern=r"^[A-Za-z0-9._-]{1,255}$")
    prefixes: list[str] = Field(min_length=1)
    # SeaweedFS stores a backslash as a slash, so such an ID's objects would be missed.
    ids_never_contain: str = "\\"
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
    page_size = 1000

    def __init__(
        self, name: str, settings: S3Settings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        self._client: Any = None
        self._making_client = threading.Lock()

    @cached_property
    def _patterns(self) -> PatternSet:
        return PatternSet(self.settings.prefixes, self.settings, prefix=True)

    def mappings(self) -> Mapping[str, Owners]:
        return self._patterns.mappings()

    def validate(self, target: Target) -> None:
        self._patterns.validate(target)

    async def fence(self, job: Job) -> None:
        for search in self._patterns.searches(job.target):
            await self._call(_VERSIONS.operation, Prefix=_prefix(search), MaxKeys=1)

    async def purge(self, job: Job) -> Purged:
        counts: Counts = {}
        refusals: list[str] = []
        refused = 0
        for search in self._patterns.searches(job.target):
            deleted = 0
            # Uploads first, so that none is completed behind the listing of versions.
            async for page in self._owned(_UPLOADS, search, job.target):
                for upload in page:
                    await job.confirm()
                    await self._call(
                        "abort_multipart_upload", Key=upload["Key"], UploadId=upload["UploadId"]
                    )
                deleted += len(page)
            async for page in self._owned(_VERSIONS, search, job.target):
                await job.confirm()
                codes = await self._delete(page)
                deleted += len(page) - len(codes)
                refused += len(codes)
                refusals = sorted({*refusals, *codes})
            counts[search.pattern.text] = deleted
        if set(refusals) - _PASSING:
            raise StoreBlocked(
                "S3_DELETE_REFUSED",
                f"S3 would not delete {refused} of the objects ({', '.join(refusals)}); lift "
                "their legal hold or retention, or allow s3:DeleteObjectVersion",
            )
        if refusals:
            raise StoreUnavailable(f"S3 could not delete {refused} of the objects just now")
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        counts = {}
        for search in self._patterns.searches(job.target):
            found = {_UPLOADS.operation: 0, _VERSIONS.operation: 0, _CURRENT.operation: 0}
            for listing in (_UPLOADS, _VERSIONS, _CURRENT):
                # The plain listing is a second opinion, which the purge does not share.
                if listing is not _CURRENT or not found[_VERSIONS.operation]:
                    async for page in self._owned(listing, search, job.target):
                        found[listing.operation] += len(page)
            counts[search.pattern.text] = sum(found.values())
        return counts

    async def check(self) -> list[Finding]:
        findings = []
        for search in self._patterns.everyone():
            await self._call(_UPLOADS.operation, Prefix=_prefix(search), MaxUploads=1)
            await self._call(_CURRENT.operation, Prefix=_prefix(search), MaxKeys=1)
            reply = await self._call(_VERSIONS.operation, Prefix=_prefix(search))
            sample = [entry["Key"] for entry in _entries(_VERSIONS, reply)]
            findings += self._patterns.findings(self.name, search, sample)
        lock = await self._bucket_setting("get_object_lock_configuration")
        if lock.get("ObjectLockConfiguration", {}).get("ObjectLockEnabled"):
            message = "the bucket has Object Lock; a locked object will block its owner's deletion"
            findings.append(self._warning("S3_OBJECT_LOCK", message))
        replication = await self._bucket_setting("get_bucket_replication")
        if replication.get("ReplicationConfiguration", {}).get("Rules"):
            message = "S3 does not replicate these deletions; add each destination as a store"
            findings.append(self._warning("S3_REPLICATED", message))
        return findings

    async def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _warning(self, code: str, message: str) -> Finding:
        return Finding(level="warning", code=code, store=self.name, message=message)

    async def _bucket_setting(self, operation: str) -> Entry:
        try:
            return await self._call(operation)
        except StoreBlocked:
            return {}  # It is not set, or not ours to read. A deletion needs neither.

    async def _owned(
        self, listing: _Listing, search: Search, target: Target
    ) -> AsyncIterator[list[Entry]]:
        prefixes = [_prefix(search)]
        while prefixes:
            prefix, passed_over = prefixes.pop(), set[str]()
            async for reply in self._pages(listing, prefix):
                entries = _entries(listing, reply)
                owned = self._patterns.owned(search, target, (entry["Key"] for entry in entries))
                if owned:
                    yield [entry for entry in entries if entry["Key"] in owned]
                if listing is _VERSIONS:
                    passed_over |= _passed_over(prefix, reply)
            prefixes += passed_over

    async def _pages(self, listing: _Listing, prefix: str) -> AsyncIterator[Entry]:
        request: dict[str, Any] = {"Prefix": prefix, listing.limit: self.page_size}
        markers: dict[str, str] = {}
        reply: Entry | None = await self._call(listing.operation, **request)
        while reply is not None:
            page = reply
            if reply.get("IsTruncated"):
                earlier = markers
                markers = {m: reply[f"Next{m}"] for m in listing.markers if reply.get(f"Next{m}")}
                if not markers or markers == earlier:
                    raise StoreBlocked(
                        "S3_UNSUPPORTED", f"the server does not page through {listing.operation}"
                    )
                # Ask now: once this page is deleted, its marker names a version that is gone.
                reply = await self._call(listing.operation, **request, **markers)
            else:
                reply = None
            yield page

    async def _delete(self, entries: Sequence[Entry]) -> list[str]:
        """An error code for each entry that is still there. They arrive inside a 200."""
        batch = []
        # A folder's marker last: SeaweedFS keeps it while the folder holds anything.
        for entry in sorted(entries, key=lambda entry: entry["Key"], reverse=True):
            version = {"Key": entry["Key"], "VersionId": entry.get("VersionId") or "null"}
            if _NOT_IN_XML.search(entry["Key"]):
                await self._call("delete_object", **version)
            else:
                batch.append(version)
        if not batch:
            return []
        reply = await self._call("delete_objects", Delete={"Objects": batch, "Quiet": True})
        return [code for error in reply.get("Errors", []) if (code := _code(error)) not in _GONE]

    async def _call(self, operation: str, **request: Any) -> Entry:
        return await asyncio.to_thread(self._call_blocking, operation, request)

    def _call_blocking(self, operation: str, request: Entry) -> Entry:
        settings = self.settings
        try:
            with self._making_client:
                self._client = self._client or make_client(
                    endpoint_url=settings.endpoint_url,
                    region=settings.region,
                    access_key_id=settings.access_key_id,
                    secret_access_key=settings.secret_access_key,
                    timeout_seconds=settings.timeout_seconds,
                )
            reply: Entry = getattr(self._client, operation)(Bucket=settings.bucket, **request)
        except exceptions.ClientError as error:
            code = _code(error.response.get("Error", {}))
            if code in _GONE and operation in ("abort_multipart_upload", "delete_object"):
                return {}
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
            raise _explain(operation, status, code) from None
        except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
            raise StoreBlocked(
                "ACCESS_DENIED", "no credentials were found; set access_key_id and its secret"
            ) from None
        except exceptions.BotoCoreError as error:
            hint = f"S3 did not answer ({type(error).__name__}); is it up?"
            raise StoreUnavailable(hint) from None
        return reply


def _prefix(search: Search) -> str:
    # No key is longer, and a longer prefix is an error rather than an empty listing.
    return search.runs[0].encode()[:_MAX_KEY_BYTES].decode(errors="ignore")


def _passed_over(prefix: str, reply: Entry) -> set[str]:
    """Prefixes of the versions that the next page may leave out, to be listed by themselves.

    SeaweedFS reaches the folder `a/` before `a.b`, which sorts first. So when a page ends inside
    `a/`, it takes `a.b` as already listed.
    """
    server = reply["ResponseMetadata"]["HTTPHeaders"].get("server")
    if not reply.get("IsTruncated") or server == "AmazonS3":
        return set()
    marker = reply.get("NextKeyMarker", "")
    folders = (marker[:end] for end in range(len(prefix), len(marker)) if marker[end] == "/")
    return {folder + letter for folder in folders for letter in _BEFORE_SLASH}


def _entries(listing: _Listing, reply: Entry) -> list[Entry]:
    return [entry for group in listing.groups for entry in reply.get(group, [])]


def _code(error: Entry) -> str:
    """Only a code is safe to show: the message may quote the key."""
    code = str(error.get("Code"))
    return code if re.fullmatch(r"[A-Za-z]{1,64}", code) else "Unknown"


def _explain(operation: str, status: int, code: str) -> StoreError:
    if code == "NoSuchBucket":
        return StoreBlocked("S3_BUCKET_MISSING", "there is no such bucket; correct its name")
    if status in (401, 403):
        return StoreBlocked(
            "ACCESS_DENIED", f"S3 refused {operation} ({code}); check the credentials and policy"
        )
    if status == 501:
        return StoreBlocked("S3_UNSUPPORTED", f"the server does not implement {operation}")
    if status >= 500 or status in (408, 429) or code in _PASSING:
        return StoreUnavailable(f"S3 answered {operation} with {status} ({code})")
    return StoreBlocked(
        "S3_REJECTED", f"S3 answered {operation} with {status} ({code}); check region and endpoint"
    )
