"""Objects in a bucket, written and looked for by their exact versions."""

import uuid
from contextlib import asynccontextmanager
from urllib.parse import quote

from botocore.exceptions import ClientError

from delenda.testing import StoreHarness

NESTED = ["{tenant}/users/{user}/", "{tenant}/users/{user}/threads/{thread}/"]
NO_SLASHES = {"ids_never_contain": "/\\"}


def exists(s3, bucket, **which):
    try:
        s3.head_object(Bucket=bucket, **which)
    except ClientError as error:
        assert error.response["ResponseMetadata"]["HTTPStatusCode"] == 404
        return False
    return True


def put(s3, bucket, key, body=b"content"):
    """Returns the arguments that fetch this very version."""
    version = s3.put_object(Bucket=bucket, Key=key, Body=body).get("VersionId")
    return {"Key": key, "VersionId": version} if version else {"Key": key}


class Objects(StoreHarness):
    page_size = 10

    def __init__(self, store, s3, relay):
        self.store, self.s3, self.relay = store, s3, relay
        store.page_size = self.page_size
        self.bucket = store.settings.bucket
        self.percent = store.settings.encoding == "percent"
        self.written = {}

    async def write(self, scope, n):
        spell = (lambda id_: quote(id_, safe="")) if self.percent else str
        folder = f"{spell(scope.tenant)}/users/{spell(scope.user)}"
        folder += f"/threads/{spell(scope.thread)}" if scope.thread else "/files"
        keys = [f"{folder}/{uuid.uuid4()}" for _ in range(n)]
        if self.percent:
            keys = [keys[number // 3] for number in range(n)]  # Versions that straddle pages.
        versions = [put(self.s3, self.bucket, key, b"") for key in keys]
        self.written.setdefault(scope, []).extend(versions)

    async def count(self, scope):
        return sum(exists(self.s3, self.bucket, **which) for which in self.written[scope])

    @asynccontextmanager
    async def outage(self):
        with self.relay.down():
            yield

    def can_hold(self, scope):
        return self.percent or not set(scope.user) & set("/\\")
