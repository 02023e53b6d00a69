"""Delete a user in the middle of their agent's run, on throw-away servers."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import psycopg
from agent import build
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres.aio import AsyncPostgresStore

from delenda import Delenda, Target
from delenda.service.local.stack import LocalStack


async def command(*arguments):
    return await asyncio.create_subprocess_exec(sys.executable, "-m", "delenda", *arguments)


async def story(checkpointer, store, client):
    thinking, deleted = asyncio.Event(), asyncio.Event()

    async def think(question):
        if question == "take your time":
            thinking.set()
            await deleted.wait()
        return f"you said: {question}"

    graph = build(checkpointer, store, think)

    async def chat(user, text):
        config = {"configurable": {"thread_id": f"chat-of-{user}", "user_id": user}}
        await graph.ainvoke({"messages": [text]}, config)

    async def held(user):
        checkpoints = [c async for c in checkpointer.alist(None, filter={"user_id": user})]
        memories = await store.asearch(("memories", user))
        print(f"  {user}: {len(checkpoints)} checkpoints, {len(memories)} memories")
        return len(checkpoints) + len(memories)

    await chat("u1", "I like tea")
    await chat("u2", "I like coffee")
    print("Before:")
    before = [await held(user) for user in ("u1", "u2")]

    running = asyncio.create_task(chat("u1", "take your time"))
    await thinking.wait()
    await client.delete(Target.for_user("u1"), operation_id="example")
    status = await client.wait("example", timeout=120)
    print(f"u1 was deleted in the middle of a run: {status.state}, {status.outcome}.")
    deleted.set()
    try:
        await running
    except psycopg.Error as error:
        print(f"The run's next write was refused with SQLSTATE {error.sqlstate}.")

    print("After:")
    return [await held(user) for user in ("u1", "u2")] == [0, before[1]]


async def main(url):
    async with (
        AsyncPostgresSaver.from_conn_string(url) as checkpointer,
        AsyncPostgresStore.from_conn_string(url) as store,
    ):
        await checkpointer.setup()
        await store.setup()
        if await (await command("setup")).wait():
            return False
        worker = await command("worker")
        try:
            async with Delenda.connect() as client:
                return await story(checkpointer, store, client)
        finally:
            worker.terminate()
            await worker.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, LocalStack(folder) as stack:
        config = Path(__file__).with_name("delenda.toml")
        os.environ.update(stack.environment(), DELENDA_CONFIG=str(config))
        sys.exit(0 if asyncio.run(main(stack.database_url)) else 1)
