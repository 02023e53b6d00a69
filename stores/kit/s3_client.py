"""The one way that Delenda makes an S3 client."""

from __future__ import annotations

import base64
import hashlib
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from pydantic import SecretStr

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


def make_client(
    *,
    endpoint_url: str | None,
    region: str | None,
    access_key_id: str | None,
    secret_access_key: SecretStr | None,
    timeout_seconds: float = 30,
) -> S3Client:
    """Blocks, so call it in a thread. What is not given is looked up in AWS's usual places.

    The client never repeats a call: its caller knows whether that is still wanted.
    """
    session = boto3.Session(
        aws_access_key_id=access_key_id,
        aws_secret_access_key=secret_access_key.get_secret_value() if secret_access_key else None,
        region_name=region,
    )
    config = Config(
        connect_timeout=timeout_seconds,
        read_timeout=timeout_seconds,
        retries={"total_max_attempts": 1},
    )
    client = session.client("s3", endpoint_url=endpoint_url, config=config)
    if ".amazonaws.com" not in client.meta.endpoint_url:
        client.meta.events.register("before-sign.s3.DeleteObjects", _checksum_by_md5)
    return client


def _checksum_by_md5(request: Any, **_: Any) -> None:
    """Since 1.36 boto3 sends a CRC in place of Content-MD5, which older imitations insist on."""
    for name in [name for name in request.headers if "checksum" in name.lower()]:
        del request.headers[name]
    digest = hashlib.md5(request.body, usedforsecurity=False).digest()
    request.headers["Content-MD5"] = base64.b64encode(digest).decode()
