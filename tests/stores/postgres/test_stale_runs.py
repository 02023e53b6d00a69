"""A LangGraph turn that is still running when its user is deleted and reopened."""

import asyncio
import operator
from contextlib import suppress
from typing import Annotated, TypedDict

import psycopg
import pytest
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

TRACES = """
SELECT thread_id FROM checkpoints AS c WHERE c::text LIKE '%secret%'
UNION SELECT thread_id FROM checkpoint_blobs WHERE position('secret' IN blob) > 0
UNION SELECT thread_id FROM checkpoint_writes WHERE position('secret' IN blob) > 0
"""


class State(TypedDict):
    said: Annotated[list[str], operator.add]


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
async def test_no_deleted_message_returns_and_a_fresh_run_works(host, durability, nested):
    app = await host()
    inside, reopened = asyncio.Event(), asyncio.Event()

    async def pause(state):
        if state["said"][-1] == "slowly":
            inside.set()
            await reopened.wait()
        if state["said"][-1] == "ask":
            interrupt("are you sure?")
        return {"said": [f"about {state['said'][0]}"]}

    async def quote(state):
        return {"said": [f"you said {state['said'][0]}"]}

    inner = StateGraph(State).add_sequence([("quote", quote)]).add_edge(START, "quote").compile()
    steps = [("pause", pause), ("quote", inner if nested else quote), ("last", quote)]
    options = {"autocommit": True, "row_factory": dict_row}
    async with AsyncConnectionPool(app.url, min_size=3, kwargs=options, open=False) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        await app.configure('presets.langgraph.user = "user_id"')
        graph = StateGraph(State).add_sequence(steps).add_edge(START, "pause").compile(saver)

        async def run(user, given):
            config = {"configurable": {"thread_id": f"of {user}", "user_id": user}}
            given = {"said": [given]} if isinstance(given, str) else given
            return (await graph.ainvoke(given, config, durability=durability))["said"]

        await run("u1", "secret")
        await run("u2", "secret")
        running = asyncio.create_task(run("u1", "slowly"))
        await inside.wait()
        job = app.job("u1")
        await app.delete(job)
        await app.store.lift(job)
        reopened.set()
        with suppress(psycopg.Error):
            await running
        assert await app.values(TRACES) == ["of u2"]

        first = await run("u1", "hello")
        assert first[:2] == ["hello", "about hello"]
        await run("u1", "ask")
        resumed = await run("u1", Command(resume="yes"))
        assert resumed[: len(first) + 2] == [*first, "ask", "about hello"]
        assert (await run("u2", "more"))[0] == "secret"
