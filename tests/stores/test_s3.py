import asyncio
import logging
import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing import StoreConformance
from delenda.testing.conformance import LOOK_ALIKES
from delenda.testing.steps import delete, new_job
from support.buckets import NESTED, NO_SLASHES, Objects, exists, put
from support.store_servers import Relay

pytestmark = pytest.mark.xdist_group("s3")

ANN = Target.for_user("ann")


@pytest.fixture(scope="module")
def s3(s3_server):
    with closing(s3_server.client()) as client:
        yield client


@pytest.fixture
def store_for(make_store, s3_server):
    def make(bucket, prefixes=("users/{user}/",), **section):
        return make_store("s3", bucket=bucket, prefixes=prefixes, **s3_server.settings | section)

    return make


class TestVersionedBucket(StoreConformance):
    @pytest.fixture
    def harness(self, store_for, s3, s3_server):
        with Relay(s3_server) as relay:
            bucket = s3_server.new_bucket(versioned=True)
            store = store_for(bucket, NESTED, encoding="percent", endpoint_url=relay.url)
            yield Objects(store, s3, relay)


@pytest.mark.parametrize("family", LOOK_ALIKES)
async def test_look_alikes_survive_unencoded_in_a_plain_bucket(store_for, s3, s3_server, family):
    harness = Objects(store_for(s3_server.new_bucket(), NESTED, **NO_SLASHES), s3, relay=None)
    await StoreConformance().test_look_alike_users_survive(harness, family)


@pytest.mark.parametrize("prefix", ["users/{user}", "users/{user}*", "/users/{user}/", "users/"])
async def test_a_prefix_that_could_mislead_is_refused_on_loading(store_for, prefix):
    with pytest.raises(ConfigError, match=r"stores\.s3"):
        store_for("bucket", [prefix])


async def test_no_version_marker_or_upload_is_left(store_for, s3, s3_server):
    bucket = s3_server.new_bucket()
    left = {}
    for user in ("ann", "anne"):
        put(s3, bucket, f"users/{user}/old")
        left[user] = [{"Key": f"users/{user}/old", "VersionId": "null"}]
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    for user in ("ann", "anne"):
        left[user] += [put(s3, bucket, f"users/{user}/{name}") for name in ("old", "a/b", "a/b")]
        s3.delete_object(Bucket=bucket, Key=f"users/{user}/a/b")
        for number in range(3):
            key = {"Bucket": bucket, "Key": f"users/{user}/big{number}"}
            upload = s3.create_multipart_upload(**key)["UploadId"]
            s3.upload_part(**key, UploadId=upload, PartNumber=1, Body=b"content")
    store = store_for(bucket, **NO_SLASHES)
    store.page_size = 2
    assert (await store.preview(ANN)).counts == {"users/{user}/": 8}

    assert await delete(store, new_job(ANN)) == 8

    assert not any(exists(s3, bucket, **which) for which in left["ann"])
    assert all(exists(s3, bucket, **which) for which in left["anne"])
    markers = s3.list_object_versions(Bucket=bucket)["DeleteMarkers"]
    assert [marker["Key"] for marker in markers] == ["users/anne/a/b"]
    uploads = s3.list_multipart_uploads(Bucket=bucket)["Uploads"]
    assert sorted(upload["Key"] for upload in uploads) == [f"users/anne/big{n}" for n in range(3)]


async def test_more_objects_than_one_call_takes_all_go(store_for, s3, s3_server):
    bucket = s3_server.new_bucket()
    keys = [f"users/ann/{number}" for number in range(1001)] + ["users/anne/1"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: s3.put_object(Bucket=bucket, Key=key), keys))
    assert await delete(store_for(bucket), new_job(ANN)) == 1001
    assert [entry["Key"] for entry in s3.list_objects_v2(Bucket=bucket)["Contents"]] == keys[-1:]


@pytest.mark.parametrize("user", ["ann.lee", "ann-lee", "ann+x@example.org", "ann lee", "ann"])
async def test_versions_beside_a_folder_that_fills_a_page_are_found(store_for, s3, s3_server, user):
    bucket = s3_server.new_bucket(versioned=True)
    names = ["cv/1", "cv/2", "cv/3", "cv/4", "cv.pdf", "cv-old/1"]
    written = {
        owner: [put(s3, bucket, f"eu/users/{owner}/{name}", b"") for name in names]
        for owner in {"ann", "ann.lee", user}
    }
    own = written.pop(user)
    # Deleted in the usual way, they are in no listing but that of versions.
    for which in own:
        s3.delete_object(Bucket=bucket, Key=which["Key"])
    store = store_for(bucket, ["*/users/{user}/"], **NO_SLASHES)
    store.page_size = 3

    assert await delete(store, new_job(Target.for_user(user))) == 12

    assert not any(exists(s3, bucket, **which) for which in own)
    assert all(exists(s3, bucket, **which) for theirs in written.values() for which in theirs)


async def test_keys_that_need_escaping_go_too(store_for, s3, s3_server):
    bucket = s3_server.new_bucket()
    names = ["a b+c", "<&>", "100%", "%41", "zo\u00eb", "line\rbreak"]
    written = [put(s3, bucket, f"users/ann/{name}") for name in names]
    bystander = put(s3, bucket, "users/anne/a b+c")
    await delete(store_for(bucket), new_job(ANN))
    assert not any(exists(s3, bucket, **which) for which in written)
    assert exists(s3, bucket, **bystander)


@pytest.mark.parametrize("versioned", [False, True])
async def test_folder_markers_go_with_what_they_hold(store_for, s3, s3_server, versioned):
    bucket = s3_server.new_bucket(versioned=versioned)
    names = ["", "photos/", "photos/1", "empty/"]
    own, theirs = (
        [put(s3, bucket, f"users/{user}/{name}", b"") for name in names] for user in ("ann", "anne")
    )
    assert await delete(store_for(bucket, **NO_SLASHES), new_job(ANN)) == 4
    assert not any(exists(s3, bucket, **which) for which in own)
    assert all(exists(s3, bucket, **which) for which in theirs)


async def test_one_locked_object_blocks_until_it_is_released(store_for, s3, s3_server):
    bucket = s3_server.new_bucket(ObjectLockEnabledForBucket=True)
    locked, *others = (put(s3, bucket, f"users/ann/{number}") for number in range(5))
    bystander = put(s3, bucket, "users/anne/0")
    s3.put_object_legal_hold(Bucket=bucket, **locked, LegalHold={"Status": "ON"})
    store, job = store_for(bucket), new_job(ANN)
    store.page_size = 2
    assert [finding.code for finding in await store.check()] == ["S3_OBJECT_LOCK"]

    with pytest.raises(StoreBlocked, match="1 of the objects") as blocked:
        await delete(store, job)
    assert blocked.value.reason == "S3_DELETE_REFUSED"
    assert "ann" not in blocked.value.hint
    assert await store.readback(job) == {"users/{user}/": 1}
    assert not any(exists(s3, bucket, **which) for which in others)

    s3.put_object_legal_hold(Bucket=bucket, **locked, LegalHold={"Status": "OFF"})
    assert await delete(store, job) == 1
    assert exists(s3, bucket, **bystander)


async def test_a_folder_that_may_be_another_user_is_never_deleted_on_a_guess(
    store_for, s3, s3_server
):
    bucket = s3_server.new_bucket()
    theirs = put(s3, bucket, "users/a/b/photo")
    for user in ("a/b", "a\\b"):
        with pytest.raises(TargetRefused):
            store_for(bucket).validate(Target.for_user(user))
    with pytest.raises(StoreBlocked) as blocked:
        await delete(store_for(bucket), new_job(Target.for_user("a")))
    assert blocked.value.reason == "AMBIGUOUS_KEY"
    assert exists(s3, bucket, **theirs)
    assert tomllib.loads(re.search("set (.*?);", blocked.value.hint)[1]) == NO_SLASHES


@pytest.mark.parametrize("user", [".", "..", "\u00eb" * 512], ids=["dot", "dots", "long"])
async def test_an_id_that_is_no_folders_name_takes_nothing(store_for, s3, s3_server, user):
    bucket = s3_server.new_bucket()
    written = [put(s3, bucket, key) for key in ("users/ann/photo", "logo")]
    assert await delete(store_for(bucket), new_job(Target.for_user(user))) == 0
    assert all(exists(s3, bucket, **which) for which in written)


@pytest.mark.parametrize(
    ("change", "code"),
    [({"bucket": "absent"}, "S3_BUCKET_MISSING"), ({"secret_access_key": "no"}, "ACCESS_DENIED")],
)
async def test_a_bucket_that_cannot_be_listed_blocks(store_for, s3_server, change, code):
    store = store_for(**{"bucket": s3_server.new_bucket()} | change)
    for step in (store.fence, store.purge, store.readback, lambda _: store.check()):
        with pytest.raises(StoreBlocked) as blocked:
            await step(new_job(ANN))
        assert blocked.value.reason == code


async def test_a_server_that_hangs_times_out_off_the_event_loop(store_for, s3_server):
    store = store_for(s3_server.new_bucket(), timeout_seconds=0.5)
    with s3_server.frozen():
        readback = asyncio.create_task(store.readback(new_job(ANN)))
        await asyncio.sleep(0)
        assert not readback.done()
        with pytest.raises(StoreUnavailable):
            await readback


async def test_check_warns_of_a_prefix_that_matches_nothing(store_for, s3, s3_server):
    bucket = s3_server.new_bucket()
    put(s3, bucket, "users/ann/photos/1")
    (finding,) = await store_for(bucket, ["users/{user}/", "exprots/{user}/"], **NO_SLASHES).check()
    assert finding.code == "NOTHING_MATCHES"
    assert "exprots" in finding.message


async def test_the_client_logs_no_id_above_debug(store_for, s3, s3_server, caplog):
    bucket = s3_server.new_bucket()
    put(s3, bucket, "users/ann-7f3a/photo")
    with caplog.at_level(logging.DEBUG):
        await delete(store_for(bucket), new_job(Target.for_user("ann-7f3a")))
    assert {r.levelname for r in caplog.records if "ann-7f3a" in r.getMessage()} == {"DEBUG"}


async def test_prefix_takes_an_email_in_any_case(store_for, s3, s3_server):
    bucket = s3_server.new_bucket()
    names = ("ann@x.test", "ANN@X.test", "annie@x.test")
    objects = [put(s3, bucket, f"exports/{name}/1") for name in names]
    store = store_for(bucket, ["exports/{email}/"])
    assert await delete(store, new_job(Target.for_identifier("email", "Ann@x.test"))) == 2
    assert [exists(s3, bucket, **each) for each in objects] == [False, False, True]
