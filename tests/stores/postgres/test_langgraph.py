"""The real library, unmodified, with nodes that call no model."""

import asyncio
import operator
from contextlib import asynccontextmanager, suppress
from typing import Annotated, TypedDict

import psycopg
import pytest
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.store.postgres.aio import AsyncPostgresStore
from langgraph.types import interrupt
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from delenda.model.target import Target
from delenda.stores.postgres.discovery.config_draft import write_starter

PRESET = 'presets.langgraph.user = "user_id"'
TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


class State(TypedDict):
    said: Annotated[list[str], operator.add]


def build(saver, middle=None):
    async def pause(state):
        if middle:
            await middle(state)
        return {"said": ["middle"]}

    graph = StateGraph(State)
    graph.add_sequence([("first", reply), ("middle", pause), ("last", reply)])
    return graph.add_edge(START, "first").compile(checkpointer=saver)


async def reply(state):
    return {"said": [f"after {state['said'][0]}"]}


def config(user, thread):
    return {"configurable": {"thread_id": thread, "user_id": user, "checkpoint_ns": ""}}


@asynccontextmanager
async def saving(app, how="one connection"):
    options = {"autocommit": True, "row_factory": dict_row}
    if how == "pool":
        connection = AsyncConnectionPool(app.url, min_size=3, kwargs=options, open=False)
    else:
        connection = await psycopg.AsyncConnection.connect(app.url, **options)
    async with connection:
        saver = AsyncPostgresSaver(connection)
        await saver.setup()
        await app.configure(PRESET)
        yield saver


async def threads(app):
    return await app.values(" UNION ".join(f"SELECT thread_id FROM {t}" for t in TABLES))


def is_refusal(error):
    # Now and then psycopg reports the statement after the refused one in its pipeline instead.
    return error.sqlstate == "DL001" or isinstance(error, psycopg.errors.PipelineAborted)


def refused():
    return pytest.raises(psycopg.Error, check=is_refusal)


@pytest.mark.parametrize("how", ["one connection", "pool"])
@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
async def test_a_graph_deleted_mid_node_stays_deleted(host, how, durability):
    app = await host()
    inside, deleted = asyncio.Event(), asyncio.Event()

    async def middle(state):
        if state["said"][-2:] == ["again", "after u1"]:
            inside.set()
            await deleted.wait()
        if state["said"][0] == "ask":
            interrupt("are you sure?")

    async with saving(app, how) as saver:
        graph = build(saver, middle)

        async def run(user, thread, text=None):
            said = {"said": [text or user]}
            return await graph.ainvoke(said, config(user, thread), durability=durability)

        async def neighbours():
            count = 0
            while not deleted.is_set() or count < 3:
                assert len((await run("u2", f"other {count}"))["said"]) == 4
                count += 1
            return [f"other {n}" for n in range(count)]

        await run("u1", "old")
        running = asyncio.create_task(run("u1", "old", "again"))
        others = asyncio.create_task(neighbours())
        await inside.wait()
        assert (await app.delete("u1"))["checkpoints"]
        deleted.set()
        with refused():
            await running
        for number, text in enumerate(["hello", "ask"] * 2):
            # If its writes came first, a run's only checkpoint is dropped without an error.
            with suppress(psycopg.Error):
                await run("u1", f"new {number}", text)
        assert sorted(await others) == await threads(app)


async def test_a_new_thread_leaves_no_row_in_whichever_order_its_writes_come(host):
    app = await host()
    async with saving(app) as saver:

        async def put(user, thread):
            checkpoint = {**empty_checkpoint(), "channel_values": {"said": [user]}}
            await saver.aput(config(user, thread), checkpoint, {}, {"said": "1"})

        async def write(thread):
            where = {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": "1"}
            await saver.aput_writes({"configurable": where}, [("said", ["hello"])], "task")

        job = app.job("u1")
        await app.delete(job)
        await write("writes first")
        await put("u1", "writes first")
        with refused():
            await put("u1", "checkpoint first")
        for number in range(40):  # More than there are slots.
            with suppress(psycopg.Error):
                await put("u1", f"flood {number}")
        names = ("writes first", "checkpoint first", "flood 0", "flood 39")
        for thread in names:
            with refused():
                await write(thread)
        await write("bystander")
        await put("u2", "bystander")
        with refused():
            await put("u1", "bystander")
        await write("bystander")
        assert await threads(app) == ["bystander"]
        await app.store.lift(job)
        for thread in names:
            await write(thread)
            await put("u1", thread)
        assert await app.values("SELECT thread_id FROM checkpoints") == sorted(
            [*names, "bystander"]
        )


async def test_a_write_that_races_its_threads_refused_checkpoint_leaves_no_row(host, postgres15):
    app = await host(server=postgres15)
    async with saving(app) as one, saving(app) as other:
        await app.delete("u1")
        for number in range(60):
            where = config("u1", f"new {number}")
            where["configurable"]["checkpoint_id"] = "1"
            for result in await asyncio.gather(
                one.aput(where, empty_checkpoint(), {}, {}),
                other.aput_writes(where, [("said", ["hello"])], "task"),
                return_exceptions=True,
            ):
                assert not isinstance(result, Exception) or is_refusal(result)
    assert await threads(app) == []


async def test_a_thread_goes_whole_although_it_was_resumed_without_the_user(host):
    app = await host()
    async with saving(app) as saver:
        graph = build(saver)
        for thread in ("one", "two"):
            await graph.ainvoke({"said": ["hello"]}, config("u1", thread))
        await graph.ainvoke({"said": ["more"]}, {"configurable": {"thread_id": "one"}})
        assert (await write_starter(app.url, "")).presets == ["langgraph"]
        assert [finding.code for finding in await app.store.check()] == ["INDEX_MISSING"]
        await app.delete(Target.for_thread("u1", "one"))
        assert await threads(app) == ["two"]
        await graph.ainvoke({"said": ["more"]}, config("u1", "two"))


async def test_a_thread_id_that_two_users_chose_blocks_and_both_keep_their_rows(host):
    app = await host()
    async with saving(app) as saver:
        graph = build(saver)
        for user in ("u1", "u2"):
            await graph.ainvoke({"said": [user]}, config(user, "1"))
        assert (await app.blocked("u1")).reason == "KEY_SHARED"
        assert len((await graph.ainvoke({"said": ["u2"]}, config("u2", "1")))["said"]) == 12


async def test_the_long_term_store_loses_one_users_namespaces_with_their_vectors(host):
    app = await host()
    index = {"dims": 2, "embed": lambda texts: [[1.0, len(text) / 2] for text in texts]}
    own = [("memories", "u1"), ("memories", "u1", "x"), ("agents", "a", "u1")]
    others = [("memories", user) for user in ("u10", "u_1", "U1", "%")]
    others += [("memories",), ("memories", "u2", "u1"), ("agents", "u1", "u2"), ("docs", "u1")]
    async with AsyncPostgresStore.from_conn_string(app.url, index=index) as store:
        await store.setup()
        await app.configure('presets.langgraph.namespaces = ["memories.{user}", "agents.*.{user}"]')
        for namespace in own + others:
            await store.aput(namespace, "key", {"text": "hello"})
        assert await app.delete("u1.y") == {}
        assert (await app.blocked("u1.x")).reason == "ID_AMBIGUOUS"
        assert sum((await app.delete("u1")).values()) == len(own)
        with refused():
            await store.aput(("memories", "u1", "new"), "key", {"text": "hello"})
        await store.aput(("memories", "u10"), "another", {"text": "hello"})
    left = await app.values("SELECT DISTINCT prefix FROM store_vectors")
    assert left == sorted(".".join(namespace) for namespace in others)


async def test_an_address_that_batch_let_through_as_a_label_is_neither_missed_nor_taken(host):
    app = await host()
    dotted = ["m.a.jane.doe@x.test", "m.a.b+b@x.test.facts"]
    async with AsyncPostgresStore.from_conn_string(app.url) as store:
        await store.setup()
        await app.configure('presets.langgraph.namespaces = ["m.{tenant}.{user}"]')
        for namespace in [("a", "jane"), ("a", "jan", "x"), ("a", "eve@x_test", "facts"), ("z",)]:
            await store.aput(("m", *namespace), "key", {"text": "hello"})
    # As an earlier version stored them: the labels joined with dots, unchecked.
    await app.admin.executemany("INSERT INTO store VALUES ($1, 'key', '{}')", [[p] for p in dotted])
    for user in ("jane.doe@x.test", "jane", "b+b@x.test"):
        assert (await app.blocked(Target.for_user(user, "a"))).reason == "ID_AMBIGUOUS"
    for user, count in [("jan", 1), ("eve@x_test", 1), ("bb@x.test", 0), ("b+b@x.tes", 0)]:
        assert sum((await app.delete(Target.for_user(user, "a"))).values()) == count
    assert await app.delete(Target.for_user("jane.doe@x.test", "z")) == {}
    assert set(await app.values("SELECT prefix FROM store")) == {*dotted, "m.a.jane", "m.z"}


@pytest.mark.parametrize("known_by", ["users", "checkpoints"])
async def test_a_dotted_id_that_another_table_knows_is_not_taken_for_a_namespace(host, known_by):
    app = await host("CREATE TABLE users (id text); CREATE TABLE orders (usr bigint)")
    async with saving(app) as saver, AsyncPostgresStore.from_conn_string(app.url) as store:
        await store.setup()
        await app.configure("""
            presets.langgraph = { user = "user_id", namespaces = ["m.{user}"] }
            tables = { users.user = "id", orders.user = "usr" }
        """)
        for user in ("jane.doe", "jan.other"):
            if known_by == "users":
                await app.admin.execute("INSERT INTO users VALUES ($1)", user)
            else:
                await build(saver).ainvoke({"said": [user]}, config(user, user))
    left = ["m.jane", "m.jane.doe.facts"]
    rows = [[prefix] for prefix in (*left, "m.jan", "m.jan.doe.other")]
    await app.admin.executemany("INSERT INTO store VALUES ($1, 'key', '{}')", rows)
    assert (await app.blocked("jane")).reason == "ID_AMBIGUOUS"
    job = app.job("jan")
    assert await app.delete(job) == {"store m.{user}": 2}
    assert [said.subject for said in job.statements if said.kind == "weaker"] == ["store m.{user}"]
    assert await app.values("SELECT prefix FROM store") == left


async def test_a_namespace_that_ends_early_belongs_to_the_owner_that_it_does_name(host):
    app = await host()
    namespaces = [("a",), ("a", "u1"), ("a", "u1", "t1"), ("a", "u1", "t2", "x"), ("a", "u10")]
    async with AsyncPostgresStore.from_conn_string(app.url) as store:
        await store.setup()
        await app.configure('presets.langgraph.namespaces = ["m.{tenant}.{user}.{thread}"]')
        for namespace in [*namespaces, ("ab",), ("ab", "u1")]:
            await store.aput(("m", *namespace), "key", {"text": "hello"})
        for target, count in [
            (Target.for_thread("u1", "t1", tenant="a"), 1),
            (Target.for_user("u1", tenant="a"), 2),
            (Target.for_tenant("a"), 2),
        ]:
            assert sum((await app.delete(target)).values()) == count
        with refused():
            await store.aput(("m", "a"), "another", {"text": "hello"})
    assert await app.values("SELECT prefix FROM store") == ["m.ab", "m.ab.u1"]
