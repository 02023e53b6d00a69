"""An S3 bucket as the journal's storage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError

from delenda.model.config_file import JournalSettings
from delenda.stores.kit.s3_client import make_client

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


class Bucket:
    def __init__(self, settings: JournalSettings) -> None:
        self._settings = settings
        self._bucket, _, prefix = settings.url.removeprefix("s3://").partition("/")
        self._prefix = prefix.rstrip("/") + "/" if prefix else ""

    @cached_property
    def _client(self) -> S3Client:
        return make_client(
            endpoint_url=self._settings.endpoint_url,
            region=self._settings.region,
            access_key_id=self._settings.access_key_id,
            secret_access_key=self._settings.secret_access_key,
            timeout_seconds=10,
        )

    def read(self, name: str) -> bytes | None:
        with _as_os_errors():
            try:
                found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            except self._client.exceptions.NoSuchKey:
                return None
            return found["Body"].read()

    def write(self, name: str, data: bytes) -> None:
        with _as_os_errors():
            self._client.put_object(
                Bucket=self._bucket, Key=self._prefix + name, Body=data, IfNoneMatch="*"
            )

    def names(self) -> Iterable[str]:
        with _as_os_errors():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix):
                for item in page.get("Contents", []):
                    yield item["Key"].removeprefix(self._prefix)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code", "ClientError")
        kind = FileExistsError if code == "PreconditionFailed" else OSError
        raise kind(0, code) from None
    except (BotoCoreError, ValueError) as error:
        raise OSError(0, type(error).__name__) from None
