"""After a replay, `held` means that the whole fence is back, since hosts then write again."""

import asyncpg
import pytest

from support.chat import OWNERS, U1

FILES = '[stores.app.tables.files]\nvia = { table = "folders", on = { folder = "id" } }\n'
FOLDERS = '[stores.app.tables.folders]\ntenant = "tenant_id"\nuser = "user_id"\n'


def has_stage(wanted):
    return lambda status: {store.name: store.state for store in status.stores}["app"] == wanted


@pytest.fixture
async def folders(chat):
    """Files are fenced by their folder's key, and so only in the drain. Folder 1 is u1's."""
    await chat.db.execute("""
        CREATE TABLE folders (id int PRIMARY KEY, tenant_id text, user_id text);
        CREATE TABLE files (folder int);
        INSERT INTO folders VALUES (1, 'acme', 'u1'), (2, 'acme', 'u10')
    """)
    await chat.system.configure(chat.toml + FOLDERS + FILES)
    await chat.client.hold(U1)

    async def assert_fenced():
        with pytest.raises(asyncpg.PostgresError) as refusal:
            await chat.db.execute("INSERT INTO files VALUES (1)")
        assert refusal.value.sqlstate == "DL001"
        await chat.db.execute("INSERT INTO files VALUES (2)")
        assert await chat.db.fetchval("SELECT count(*) FROM messages") >= len(OWNERS)

    return assert_fenced


@pytest.fixture
def begin_a_write(chat, connect):
    async def begin():
        writer = await connect(chat.url)
        await writer.execute("BEGIN")
        await chat.write("acme", "u1", db=writer)
        return writer

    return begin


async def test_it_waits_for_the_drain(chat, folders, back_up, begin_a_write):
    app_back = await back_up(chat.url)
    assert (await chat.system.delete(U1, operation_id="op")).state == "held"
    await chat.system.stop_worker()
    await app_back()
    writer = await begin_a_write()
    await chat.client.replay()
    await chat.system.start_worker()
    await chat.system.until("op", has_stage("waiting"))

    await chat.client.hold(U1)
    assert (await chat.client.status("op")).state != "held"
    await writer.execute("COMMIT")
    await chat.system.until("op", "held")
    await folders()


async def test_backup_from_the_middle_of_the_drain(chat, folders, back_up, begin_a_write):
    writer = await begin_a_write()
    await chat.client.delete(U1, operation_id="op")
    await chat.system.until("op", has_stage("waiting"))
    app_back = await back_up(chat.url)
    await writer.execute("COMMIT")
    await chat.system.until("op", has_stage("drained"))
    await chat.system.stop_worker()
    await app_back()

    await chat.client.replay()
    await chat.system.start_worker()
    await chat.system.until("op", "held")
    await folders()


async def test_worker_that_drains_between_the_restore_and_the_replay(
    chat, folders, back_up, begin_a_write
):
    app_back = await back_up(chat.url)
    writer = await begin_a_write()
    await chat.client.delete(U1, operation_id="op")
    await chat.system.until("op", has_stage("waiting"))
    await chat.system.stop_worker()
    await writer.execute("ROLLBACK")
    await app_back()
    await chat.system.start_worker()
    await chat.system.until("op", has_stage("drained"))

    await chat.client.replay()
    await chat.system.until("op", "held")
    assert await chat.is_fenced("acme", "u1")
    await folders()
