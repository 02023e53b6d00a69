"""Servers that imitate S3. MinIO is real; a relay before it stands in for those we cannot run."""

import http.client
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from botocore.exceptions import ClientError

from delenda.model.target import Target
from delenda.service.local.process import LOOPBACK
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.stores.kit.named_objects import NamedObjects
from delenda.testing import StoreConformance
from delenda.testing.steps import delete, new_job
from support.buckets import NESTED, NO_SLASHES, Objects, exists, put
from support.store_servers import Relay

pytestmark = pytest.mark.xdist_group("s3")

ANN = Target.for_user("ann")


@pytest.fixture(scope="module")
def server(minio_server):
    return minio_server


@pytest.fixture(scope="module")
def s3(server):
    with closing(server.client()) as client:
        yield client


@pytest.fixture
def store_for(make_store, server):
    def make(bucket, prefixes=("users/{user}/",), **section):
        section = server.settings | NO_SLASHES | section
        return make_store("s3", bucket=bucket, prefixes=prefixes, **section)

    return make


class TestMinio(StoreConformance):
    @pytest.fixture
    def harness(self, store_for, s3, server):
        with Relay(server) as relay:
            bucket = server.new_bucket(versioned=True)
            store = store_for(bucket, NESTED, encoding="percent", endpoint_url=relay.url)
            yield Objects(store, s3, relay)


@pytest.mark.parametrize("marker", [False, True], ids=["object", "marker"])
@pytest.mark.parametrize(
    ("prefix", "file", "namesake"),
    [
        ("users/{user}/", "users/ann/photo", "users/ann"),
        ("users/{user}/{thread}/", "users/ann/t1/photo", "users/ann/t1"),
        ("users/{user}/*/{thread}/", "users/ann/bot/t1/photo", "users/ann/bot"),
        ("*/users/{user}/", "eu/users/ann/photo", "eu/users/ann"),
        ("*/users/{user}/", "eu/users/ann/photo", "eu/users"),
    ],
)
async def test_a_folder_that_its_namesake_hides_blocks_until_that_is_gone(
    store_for, s3, server, prefix, file, namesake, marker
):
    bucket = server.new_bucket(versioned=True)
    own, theirs = put(s3, bucket, file), put(s3, bucket, file.replace("ann", "anne"))
    versions = [put(s3, bucket, namesake)["VersionId"]]
    if marker:
        versions.append(s3.delete_object(Bucket=bucket, Key=namesake)["VersionId"])
        s3.delete_object(Bucket=bucket, Key=namesake, VersionId=versions.pop(0))
    store = store_for(bucket, [prefix], lists_nested_keys=True)  # Of MinIO we know better.
    for step in (store.purge, store.readback):
        with pytest.raises(StoreBlocked, match="lists nothing beneath") as blocked:
            await step(new_job(ANN))
        assert "ann" not in blocked.value.hint
    s3.delete_object(Bucket=bucket, Key=namesake, VersionId=versions[0])
    assert await delete(store, new_job(ANN)) == 1
    assert (exists(s3, bucket, **own), exists(s3, bucket, **theirs)) == (False, True)


async def test_what_the_targets_own_object_hid_goes_in_the_next_round(store_for, s3, server):
    bucket = server.new_bucket()
    own = [put(s3, bucket, key) for key in ("users/ann/threads/t1/a", "users/ann/threads")]
    theirs = [put(s3, bucket, key) for key in ("users/anne/a", "users/anne")]
    store = store_for(bucket, ["users/{user}/threads/{thread}/", "users/{user}/"])
    await store.purge(new_job(ANN))
    assert sum((await store.readback(new_job(ANN))).values()) == 1
    assert await delete(store, new_job(ANN)) == 1
    assert not any(exists(s3, bucket, **which) for which in own)
    assert all(exists(s3, bucket, **which) for which in theirs)


async def test_an_unfinished_upload_is_found_and_cannot_be_completed(store_for, s3, server):
    bucket, complete = server.new_bucket(), {}
    for user in ("ann", "anne"):
        key = {"Bucket": bucket, "Key": f"users/{user}/big"}
        key["UploadId"] = s3.create_multipart_upload(**key)["UploadId"]
        tag = s3.upload_part(**key, PartNumber=1, Body=b"content")["ETag"]
        complete[user] = key | {"MultipartUpload": {"Parts": [{"ETag": tag, "PartNumber": 1}]}}
    store, job = store_for(bucket), new_job(ANN)
    assert await store.readback(job) == {"users/{user}/": 1}
    assert [(s.kind, s.subject) for s in job.statements] == [("not_searched", "unfinished uploads")]
    assert await delete(store, job) == 1
    with pytest.raises(ClientError, match="NoSuchUpload"):
        s3.complete_multipart_upload(**complete["ann"])
    s3.complete_multipart_upload(**complete["anne"])


@pytest.mark.parametrize("user", [".", ".."])
async def test_an_id_that_minio_cannot_hold_takes_nothing(store_for, s3, server, user):
    bucket = server.new_bucket()
    written = [put(s3, bucket, key) for key in ("users/ann/photo", "logo")]
    assert await delete(store_for(bucket), new_job(Target.for_user(user))) == 0
    assert all(exists(s3, bucket, **which) for which in written)


@pytest.mark.parametrize("kind", ["minio_server", "s3_server"])
async def test_named_objects_go_whole_and_their_neighbours_stay(make_store, request, kind):
    server = request.getfixturevalue(kind)
    bucket = server.new_bucket(versioned=True)
    store = make_store("s3", bucket=bucket, prefixes=[], **server.settings)
    assert isinstance(store, NamedObjects) and not store.applies(ANN)
    with closing(server.client()) as s3:
        own = [put(s3, bucket, key, b"") for key in ["f/a"] * 25 + ["f/b c", "f/hidden"]]
        theirs = [put(s3, bucket, key, b"") for key in ("f/a.txt", "f/ab", "f/b", "g/a")]
        s3.delete_object(Bucket=bucket, Key="f/hidden")
        for key in ("f/big", "f/bigger"):
            s3.create_multipart_upload(Bucket=bucket, Key=key)
        names = ["f/a", f"s3://{bucket}/f/b c", "f/hidden", "f/big", "f/never", "f/", "", "f/a"]
        assert await store.count_named(names) == 4
        assert await store.delete_named(names, new_job(ANN)) == 4
        assert await store.count_named(names) == await store.count_named([]) == 0
        assert not any(exists(s3, bucket, **which) for which in own)
        assert all(exists(s3, bucket, **which) for which in theirs)
        assert [u["Key"] for u in s3.list_multipart_uploads(Bucket=bucket)["Uploads"]] == [
            "f/bigger"
        ]


@pytest.mark.parametrize("name", ["https://files.test/f/a", "s3://other/f/a", "/f/a", "g/a"])
async def test_a_name_that_would_falsely_count_as_gone_blocks(store_for, s3, server, name):
    bucket = server.new_bucket()
    for key in ("f/a", "g/a", "g"):
        put(s3, bucket, key)
    with pytest.raises(StoreBlocked):
        await store_for(bucket, []).count_named([name])


class Imitation(BaseHTTPRequestHandler):
    """Passes each call on to MinIO under another name, unless `server.instead` answers it."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        query = parse_qs(urlsplit(self.path).query, keep_blank_values=True)
        self.server.queries.append(query)
        if made_up := self.server.instead(query, self.headers, body):
            status, text = made_up
            reply = (text if status == 200 else f"<Error><Code>{text}</Code></Error>").encode()
        else:
            with closing(http.client.HTTPConnection(LOOPBACK, self.server.far)) as far:
                far.request(self.command, self.path, body, dict(self.headers))
                response = far.getresponse()
                status, reply = response.status, response.read()
        self.send_response(status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_DELETE = answer

    def version_string(self):
        return self.server.name

    def log_message(self, *_):
        return


@pytest.fixture
def imitation(server, s3, store_for):
    with ThreadingHTTPServer((LOOPBACK, 0), Imitation) as relay:
        relay.far, relay.name, relay.queries = server.port, "nginx", []
        relay.instead = lambda *_: None
        relay.bucket = server.new_bucket()
        relay.own = [put(s3, relay.bucket, f"users/ann/{n}") for n in range(5)]
        theirs = put(s3, relay.bucket, "users/anne/0")
        url = f"http://{LOOPBACK}:{relay.server_port}"
        relay.store = lambda **more: store_for(relay.bucket, endpoint_url=url, **more)
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        yield relay
        relay.shutdown()
    assert exists(s3, relay.bucket, **theirs)


async def test_an_unknown_server_is_doubted_until_the_operator_vouches_for_it(imitation, s3):
    put(s3, imitation.bucket, "users/ann")
    with pytest.raises(StoreBlocked, match="lists_nested_keys"):
        await imitation.store().fence(new_job(ANN))
    await imitation.store(lists_nested_keys=True).fence(new_job(ANN))


async def test_a_server_that_insists_on_content_md5_gets_it(imitation):
    imitation.instead = lambda query, headers, _: (
        "delete" in query and "content-md5" not in headers and (400, "MissingContentMD5")
    )
    assert await delete(imitation.store(), new_job(ANN)) == 5


async def test_an_error_code_with_digits_is_shown(imitation):
    imitation.instead = lambda *_: (400, "MissingContentMD5")
    with pytest.raises(StoreBlocked, match="MissingContentMD5"):
        await imitation.store().fence(new_job(ANN))


async def test_a_server_without_versions_works_once_that_is_said(imitation, s3):
    with pytest.raises(StoreBlocked, match="remove versions = false"):
        await imitation.store(versions=False).purge(new_job(ANN))
    imitation.instead = lambda query, _, body: (
        ("versions" in query or b"VersionId" in body) and (501, "NotImplemented")
    )
    with pytest.raises(StoreBlocked, match="set versions = false"):
        await imitation.store().fence(new_job(ANN))
    assert await imitation.store(versions=False).check() == []
    assert await delete(imitation.store(versions=False), new_job(ANN)) == 5
    assert not any(exists(s3, imitation.bucket, **which) for which in imitation.own)


async def test_a_directory_bucket_is_listed_by_whole_folders(imitation):
    listed = "<ListBucketResult><Contents><Key>u/ann-1</Key></Contents>"
    listed += "<Contents><Key>u/anne-1</Key></Contents></ListBucketResult>"
    imitation.name = "AmazonS3"
    imitation.instead = lambda query, *_: (
        (200, listed) if query["prefix"] == ["u/"] and "versions" not in query else (400, "Invalid")
    )
    store = imitation.store(prefixes=["u/{user}-"], versions=False)
    store._bucket._is_directory_bucket = True  # Under its real name, boto3 would open a session.
    assert await store.readback(new_job(ANN)) == {"u/{user}-": 1}


async def test_google_cloud_storage_is_refused_by_name(imitation):
    imitation.name = "UploadServer"
    with pytest.raises(StoreBlocked, match="Google"):
        await imitation.store().fence(new_job(ANN))


async def test_check_warns_of_mfa_delete(imitation):
    on = "<VersioningConfiguration><MfaDelete>Enabled</MfaDelete></VersioningConfiguration>"
    imitation.instead = lambda query, *_: "versioning" in query and (200, on)
    assert [finding.code for finding in await imitation.store().check()] == ["S3_MFA_DELETE"]


async def test_a_page_is_asked_for_again_but_a_deletion_is_not(imitation):
    failures = [(503, "SlowDown")]
    imitation.instead = lambda query, *_: "key-marker" in query and failures and failures.pop()
    store = imitation.store()
    store.page_size = 3
    assert await store.readback(new_job(ANN)) == {"users/{user}/": 5}
    assert not failures
    imitation.instead = lambda query, *_: "delete" in query and (503, "SlowDown")
    with pytest.raises(StoreUnavailable):
        await store.purge(new_job(ANN))
    assert sum("delete" in query for query in imitation.queries) == 1
