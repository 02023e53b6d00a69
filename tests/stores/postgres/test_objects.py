"""Objects that only a row names, in a bucket or as large objects."""

import tomllib
from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from delenda.model.target import Target
from delenda.stores.base import StoreBlocked, StoreContext
from delenda.stores.registry import build_store
from support.buckets import exists, put

pytestmark = pytest.mark.xdist_group("s3")

FILES = """
CREATE TABLE files (usr text, key text);
INSERT INTO files VALUES ('u1', 'hers'), ('u1', 'both'), ('u1', NULL), ('u2', 'both'), ('u2', 'his')
"""
RULE = 'tables.files = { user = "usr", objects = { column = "key", store = "bucket" } }'


@pytest.fixture
async def files(host, minio_server):
    """A host with its store, and a function that lists the objects that are left."""
    s3, bucket, keys = minio_server.client(), minio_server.new_bucket(), ("both", "hers", "his")
    for key in (*keys, "of/u3/photo"):
        put(s3, bucket, key)
    app, stores = await host(FILES), {}
    sections = {
        "bucket": {
            "kind": "s3",
            **minio_server.settings,
            "bucket": bucket,
            "prefixes": ["of/{user}/"],
        },
        "app": {"kind": "postgres", "url": app.url, **tomllib.loads(RULE)},
    }
    for name, section in sections.items():
        stores[name] = build_store(name, section, StoreContext(peers=stores))
    app.store = stores["app"]
    await app.store.setup()
    yield app, lambda: [key for key in keys if exists(s3, bucket, Key=key)]
    await stores["bucket"].close()
    s3.close()


async def test_an_object_goes_although_the_worker_dies_after_its_row(files, monkeypatch):
    app, left = files
    job = await app.drained("u1")

    def die(name):
        if name == "store_purge:after_commit":
            raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr("delenda.model.failpoints.listeners", [die])
        with pytest.raises(ConnectionError):
            await app.store.purge(job)
    assert await app.values("SELECT usr FROM files") == ["u2", "u2"]
    assert await app.store.readback(job) == {"files": 0, "files objects": 1}
    assert await app.delete(job) == {"files": 3, "files objects": 1}
    assert left() == ["both", "his"]
    assert await app.delete("u2") == {"files": 2, "files objects": 2}


async def test_an_object_that_stays_for_another_row_is_on_the_receipt(files):
    app, _ = files
    for user, kept in (("u1", ["files objects"]), ("u2", [])):
        await app.delete(job := app.job(user))
        assert [said.subject for said in job.statements if said.kind == "kept"] == kept


async def test_an_object_under_a_held_persons_prefix_waits_for_the_release(files):
    app, _ = files
    await app.admin.execute("INSERT INTO files VALUES ('u1', 'of/u3/photo')")
    held = AsyncMock(return_value=[Target.for_user("u3")])
    job = replace(app.job("u1"), held=held)
    assert (await app.blocked(job)).reason == "ROWS_HELD"
    assert await app.store.context.peers["bucket"].count_named(["of/u3/photo"]) == 1
    held.return_value = [Target.for_user("u30")]
    assert (await app.delete(job))["files objects"] == 2


async def test_a_name_that_is_not_the_buckets_blocks_before_the_purge(files):
    app, left = files
    await app.admin.execute("INSERT INTO files VALUES ('u1', 'https://elsewhere.test/x')")
    with pytest.raises(StoreBlocked):
        await app.drained("u1")
    assert left() == ["both", "hers", "his"]


async def test_a_store_that_holds_no_objects_blocks(host):
    app = await host(FILES, RULE)
    assert "no s3 store" in (await app.blocked("u1")).hint


@pytest.mark.parametrize("action", ["", ', clear = ["body"]'])
async def test_a_large_object_goes_unless_another_row_names_it(host, action):
    app = await host(
        """SELECT lo_create(n) FROM generate_series(90001, 90003) AS n;
        CREATE TABLE docs (usr text, body oid); CREATE TABLE templates (body oid);
        INSERT INTO docs VALUES ('u1', 90001), ('u1', 90002), ('u1', 90009), ('u2', 90003);
        INSERT INTO templates VALUES (90002)""",
        f'tables.docs = {{ user = "usr", objects = {{ column = "body" }}{action} }}',
    )
    assert (await app.store.preview(Target.for_user("u1"))).counts["docs objects"] == 2
    assert await app.delete("u1") == {"docs": 3, "docs objects": 1}
    left = "SELECT oid::int FROM pg_largeobject_metadata WHERE lo_unlink(oid) = 1"
    assert await app.values(left) == [90002, 90003]
