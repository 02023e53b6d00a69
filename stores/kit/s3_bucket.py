"""Listing and deleting in one bucket, on AWS or on a server that imitates it.

The imitations differ most in what a listing leaves out, which a readback would then miss too:

- MinIO lists nothing under `a/` while an object or a delete marker is named `a`. The caller asks
  `hidden_by` for that name, since nothing shows what lies beneath it.
- MinIO takes the prefix of a listing of uploads for a whole key, so all uploads are listed.
- SeaweedFS can skip names at the end of a page. They are listed again by themselves.

A server is known by its `Server` header, which a proxy may replace. So one that we do not know is
assumed to have all of these faults.
"""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from botocore import exceptions

from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked, StoreError, StoreUnavailable

PASSING = {"InternalError", "OperationAborted", "RequestTimeout", "ServiceUnavailable", "SlowDown"}
_GONE = {"NoSuchKey", "NoSuchUpload", "NoSuchVersion"}
# MinIO refuses to list names that it could never hold, such as those with `..` for a folder.
_IMPOSSIBLE = {"XMinioInvalidObjectName", "XMinioInvalidResourceName"}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_MAX_KEY_BYTES = 1024
_BEFORE_SLASH = " !\"#$%&'()*+,-."
_RETRY_SECONDS = (0.1, 0.5, 2)

Entry = Mapping[str, Any]


class Catalog(NamedTuple):
    """One of S3's listings, and the fields of its request and reply."""

    operation: str
    limit: str
    groups: Sequence[str]
    markers: Sequence[str]

    def entries(self, reply: Entry) -> list[Entry]:
        return [entry for group in self.groups for entry in reply.get(group, [])]


VERSIONS = Catalog(
    "list_object_versions",
    "MaxKeys",
    ["Versions", "DeleteMarkers"],
    ["KeyMarker", "VersionIdMarker"],
)
UPLOADS = Catalog(
    "list_multipart_uploads", "MaxUploads", ["Uploads"], ["KeyMarker", "UploadIdMarker"]
)
CURRENT = Catalog("list_objects_v2", "MaxKeys", ["Contents"], ["ContinuationToken"])


class _Busy(StoreUnavailable):
    """The server answered, and asks for the same call again."""


class S3Bucket:
    """Call `open` before anything else: it learns which server this is."""

    def __init__(
        self, name: str, connect: Callable[[], Any], *, versions: bool, lists_nested_keys: bool
    ) -> None:
        self.objects = VERSIONS if versions else CURRENT
        """The listing that shows all there is to delete, uploads aside."""
        self._name = name
        self._connect = connect
        self._lists_nested_keys = lists_nested_keys
        self._is_directory_bucket = name.endswith("--x-s3")
        self._server: str | None = None
        self._client: Any = None
        self._making_client = threading.Lock()

    @property
    def hides_nested_keys(self) -> bool:
        return self._server == "MinIO" or not (self._is_faithful or self._lists_nested_keys)

    @property
    def forgets_uploads(self) -> bool:
        """MinIO lists a bucket's uploads from memory, which a restart empties."""
        return self._server == "MinIO"

    @property
    def _is_faithful(self) -> bool:
        return self._server in ("AmazonS3", "SeaweedFS")

    async def open(self, prefix: str) -> None:
        """Block unless the bucket can be listed as it is configured. A policy may need a prefix."""
        reply = await self.first_page(self.objects, prefix, 1)
        self._server = _server(reply)
        if self._server == "UploadServer":
            raise StoreBlocked(
                Code.S3_UNSUPPORTED,
                "Google Cloud Storage keeps generations and soft-deleted objects that its S3 API "
                "does not reach; use an http or manual store for it",
            )
        if self.objects is VERSIONS or self._is_directory_bucket:
            return
        try:
            await self.first_page(VERSIONS, prefix, 1)
        except StoreBlocked as refusal:
            if refusal.reason != Code.S3_UNSUPPORTED:
                raise
        else:
            raise StoreBlocked(
                Code.CONFIG_INVALID,
                "this server does list versions, which would be left; remove versions = false",
            )

    async def first_page(self, catalog: Catalog, prefix: str, size: int) -> Entry:
        return await self._list(catalog, Prefix=self._listable(prefix), **{catalog.limit: size})

    async def under(
        self, catalog: Catalog, prefix: str, size: int
    ) -> AsyncGenerator[list[Entry], None]:
        """Yield pages that hold every entry under the prefix, and maybe others."""
        prefixes = ["" if catalog is UPLOADS and self.hides_nested_keys else prefix]
        while prefixes:
            prefix, passed_over = self._listable(prefixes.pop()), set[str]()
            async for reply in self._pages(catalog, prefix, size):
                yield catalog.entries(reply)
                if catalog is VERSIONS and self._server not in ("AmazonS3", "MinIO"):
                    passed_over |= _passed_over(prefix, reply)
            prefixes += passed_over

    async def named(self, catalog: Catalog, key: str, size: int) -> list[Entry]:
        """Return the entries with exactly this key. They come before all that it is a prefix of."""
        found: list[Entry] = []
        async with aclosing(self._pages(catalog, self._listable(key), size)) as pages:
            async for reply in pages:
                entries = catalog.entries(reply)
                found += (exact := [entry for entry in entries if entry["Key"] == key])
                if (
                    len(exact) < len(entries) and not self._is_directory_bucket
                ):  # Those are unsorted.
                    break
        return found

    async def hidden_by(self, prefix: str) -> str | None:
        """Return the key of an object that may make a listing of this prefix look empty."""
        folder = prefix.rpartition("/")[0]
        if not folder or not self.hides_nested_keys:
            return None
        try:
            reply = await self.first_page(self.objects, folder, 1)
        except StoreBlocked as refusal:
            if refusal.reason != Code.ACCESS_DENIED:
                raise
            raise StoreBlocked(
                Code.ACCESS_DENIED,
                "S3 refused to list a prefix without its last /, which would show an object that "
                "hides the folder; allow that in the policy",
            ) from None
        return folder if any(e["Key"] == folder for e in self.objects.entries(reply)) else None

    async def abort(self, upload: Entry) -> None:
        await self._call("abort_multipart_upload", Key=upload["Key"], UploadId=upload["UploadId"])

    async def delete(self, entries: Sequence[Entry]) -> list[str]:
        """Return an error code for each entry that is still there. They arrive inside a 200."""
        batch = []
        # A folder's marker last: SeaweedFS keeps it while the folder holds anything.
        for entry in sorted(entries, key=lambda entry: entry["Key"], reverse=True):
            which = {"Key": entry["Key"]}
            if self.objects is VERSIONS:
                which["VersionId"] = entry.get("VersionId") or "null"
            if _NOT_IN_XML.search(entry["Key"]):
                await self._call("delete_object", **which)
            else:
                batch.append(which)
        if not batch:
            return []
        reply = await self._call("delete_objects", Delete={"Objects": batch, "Quiet": True})
        return [code for error in reply.get("Errors", []) if (code := _code(error)) not in _GONE]

    async def setting(self, operation: str) -> Entry:
        try:
            return await self._call(operation)
        except StoreBlocked:
            return {}  # It is not set, or not ours to read. A deletion needs neither.

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _listable(self, prefix: str) -> str:
        # No key is longer, and a longer prefix is an error rather than an empty listing.
        prefix = prefix.encode()[:_MAX_KEY_BYTES].decode(errors="ignore")
        return prefix[: prefix.rfind("/") + 1] if self._is_directory_bucket else prefix

    async def _pages(self, catalog: Catalog, prefix: str, size: int) -> AsyncGenerator[Entry, None]:
        request: dict[str, Any] = {"Prefix": prefix, catalog.limit: size}
        markers: dict[str, str] = {}
        reply: Entry | None = await self._list(catalog, **request)
        while reply is not None:
            page = reply
            if reply.get("IsTruncated"):
                earlier = markers
                markers = {m: reply[f"Next{m}"] for m in catalog.markers if reply.get(f"Next{m}")}
                if not markers or markers == earlier:
                    raise StoreBlocked(
                        Code.S3_UNSUPPORTED, f"the server does not page through {catalog.operation}"
                    )
                # Ask now: once this page is deleted, its marker names a version that is gone.
                reply = await self._list(catalog, **request, **markers)
            else:
                reply = None
            yield page

    async def _list(self, catalog: Catalog, **request: Any) -> Entry:
        """Repeat a page that was refused for now. Unlike a deletion, it needs no confirming."""
        for seconds in _RETRY_SECONDS:
            try:
                return await self._call(catalog.operation, **request)
            except _Busy:
                await asyncio.sleep(seconds)
        return await self._call(catalog.operation, **request)

    async def _call(self, operation: str, **request: Any) -> Entry:
        return await asyncio.to_thread(self._call_blocking, operation, request)

    def _call_blocking(self, operation: str, request: Entry) -> Entry:
        try:
            with self._making_client:
                self._client = self._client or self._connect()
            reply: Entry = getattr(self._client, operation)(Bucket=self._name, **request)
        except exceptions.ClientError as error:
            code = _code(error.response.get("Error", {}))
            gone = code in _GONE and operation in ("abort_multipart_upload", "delete_object")
            if gone or (code in _IMPOSSIBLE and operation.startswith("list_")):
                return {"ResponseMetadata": error.response["ResponseMetadata"]}
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
            raise _explain(operation, status, code) from None
        except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
            raise StoreBlocked(
                Code.ACCESS_DENIED, "no credentials were found; set access_key_id and its secret"
            ) from None
        except exceptions.BotoCoreError as error:
            hint = f"S3 did not answer ({type(error).__name__}); is it up?"
            raise StoreUnavailable(hint) from None
        return reply


def _server(reply: Entry) -> str:
    headers = reply["ResponseMetadata"]["HTTPHeaders"]
    # Behind a proxy MinIO still shows by this one, the SHA-256 of its node's name.
    if re.fullmatch(r"[0-9a-f]{64}", headers.get("x-amz-id-2", "")):
        return "MinIO"
    return re.split(r"[ /]", headers.get("server", ""))[0]


def _passed_over(prefix: str, reply: Entry) -> set[str]:
    """Prefixes of the versions that the next page may leave out, to be listed by themselves.

    SeaweedFS reaches the folder `a/` before `a.b`, which sorts first. So when a page ends inside
    `a/`, it takes `a.b` as already listed.
    """
    if not reply.get("IsTruncated"):
        return set()
    marker = reply.get("NextKeyMarker", "")
    folders = (marker[:end] for end in range(len(prefix), len(marker)) if marker[end] == "/")
    return {folder + letter for folder in folders for letter in _BEFORE_SLASH}


def _code(error: Entry) -> str:
    """Only a code is safe to show: the message may quote the key."""
    code = str(error.get("Code"))
    return code if re.fullmatch(r"[A-Za-z][A-Za-z0-9]{0,63}", code) else "Unknown"


def _explain(operation: str, status: int, code: str) -> StoreError:
    if code == "NoSuchBucket":
        return StoreBlocked(Code.S3_BUCKET_MISSING, "there is no such bucket; correct its name")
    if status in (401, 403):
        return StoreBlocked(
            Code.ACCESS_DENIED, f"S3 refused {operation} ({code}); check the credentials and policy"
        )
    if status in (405, 501):
        hint = f"the server does not implement {operation}"
        if operation == VERSIONS.operation:
            hint += "; if it keeps no versions, set versions = false"
        return StoreBlocked(Code.S3_UNSUPPORTED, hint)
    if status >= 500 or status in (408, 429) or code in PASSING:
        return _Busy(f"S3 answered {operation} with {status} ({code})")
    return StoreBlocked(
        Code.S3_REJECTED,
        f"S3 answered {operation} with {status} ({code}); check region and endpoint",
    )
