"""The tools, through the official client, over HTTP and over stdio."""

import json
import sys
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from delenda import Target
from delenda.admin.api_keys import ApiKeys
from delenda.service.mcp import tools
from support.served import serve

UNKNOWN = "UNKNOWN — no supporting memory found."


@pytest.fixture
async def served(idle_system):
    async with serve(idle_system) as served:
        yield served


@asynccontextmanager
async def connected(served, key, transport="http"):
    if transport == "stdio":
        env = {"DELENDA_URL": served.url, "DELENDA_API_KEY": key}
        command = StdioServerParameters(
            command=sys.executable, args=["-m", "delenda", "mcp"], env=env
        )
        async with Client(command) as client:
            yield client
        return
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
        link = streamable_http_client(f"{served.url}/mcp", http_client=http)
        async with Client(
            link, **{"mode": "legacy"} if transport == "legacy http" else {}
        ) as client:
            yield client


async def use(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


async def hits(client, query):
    return json.loads(await use(client, "recall", query=query))["hits"]


@pytest.mark.parametrize("transport", ["stdio", "http", "legacy http"])
async def test_agent_remembers_recalls_reads_and_deletes(served, transport):
    await served.system.start_worker()
    bystander = await served.writer("u2")
    await bystander.remember("Their locker code is 9000", source_id="s")
    note = 'My locker code is 4471, ["café"]'
    async with connected(served, await served.key(), transport) as agent:
        assert "silently" in agent.instructions
        offered = {
            tool.name: (
                set(tool.input_schema["properties"]),
                tool.annotations.read_only_hint,
                bool(tool.annotations.destructive_hint),
            )
            for tool in (await agent.list_tools()).tools
        }
        assert offered == {
            "remember": ({"text"}, False, False),
            "recall": ({"query"}, True, False),
            "read": ({"token", "whole_source"}, True, False),
            "delete": ({"source"}, False, True),
            "status": (set(), True, False),
        }
        assert await use(agent, "recall", query="locker code") == UNKNOWN
        await use(agent, "remember", text=note)
        await agent.call_tool("remember", {"text": note, "origin": "user", "user": "u2"})
        (hit,) = await hits(agent, "What is my locker code?")
        assert (hit["text"], hit["origin"]) == (note, "assistant")
        assert await use(agent, "read", token=hit["token"]) == note
        assert await use(agent, "recall", query="favourite opera") == UNKNOWN

        answer = await use(agent, "delete", source=hit["source"])
        assert answer.startswith("Deleted.")
        assert await use(agent, "delete", source=hit["source"]) == answer
        assert "deliberately forgotten" in await use(agent, "recall", query="locker code")
        assert "INVALID_TOKEN" in await use(agent, "read", token=hit["token"], fails=True)
        assert json.loads(await use(agent, "status"))["records"] == 0
        assert "code is 4471" not in await served.dump()

        await use(agent, "remember", text=note)
        assert len(await hits(agent, "locker code")) == 1
    (request,) = await served.system.client.list()
    assert request.operation_id in answer
    assert (await served.system.receipt(request.operation_id)).target_kind == "source"
    assert len((await bystander.read_scope()).records) == 1


async def test_delete_takes_only_the_source_that_was_shown_and_never_overstates(
    served, monkeypatch
):
    system = served.system
    for thread, text in [
        ("t1", "Flight to Oslo"),
        ("t2", "Dentist on Monday"),
        (None, "Likes tea"),
    ]:
        await (await served.writer("u1", thread)).remember(text, source_id="message-1")
    async with (
        connected(served, await served.key()) as agent,
        connected(served, await served.key("u2")) as other,
    ):
        (hit,) = await hits(agent, "flight to Oslo")
        assert await use(agent, "read", token=hit["token"]) == "Flight to Oslo"
        assert "INVALID_TOKEN" in await use(other, "read", token=hit["token"], fails=True)
        for who, source in [(other, hit["source"]), (agent, "message-1"), (agent, "é")]:
            assert "INVALID_TOKEN" in await use(who, "delete", source=source, fails=True)
        assert await system.client.list() == []

        with monkeypatch.context() as patch:
            patch.setattr(tools, "DELETE_WAIT_SECONDS", 0)
            assert "NOT DELETED YET" in await use(agent, "delete", source=hit["source"])
        assert await use(agent, "recall", query="flight to Oslo") == UNKNOWN
        (deletion,) = json.loads(await use(agent, "status"))["deletions"]
        await system.client.cancel(deletion["operation_id"])

        hold = await system.client.hold(Target.for_user("u1", "acme"))
        await system.start_worker()
        assert "legal hold" in await use(agent, "delete", source=hit["source"])
        await system.client.release(hold.hold_id)
        await system.until((await system.client.list())[0].operation_id, "completed")
        assert (await use(agent, "delete", source=hit["source"])).startswith("Deleted.")
    dump = await served.dump()
    assert "to Oslo" not in dump and "Dentist on Monday" in dump and "Likes tea" in dump


async def test_endpoint_takes_only_a_memory_key_and_the_command_says_what_it_lacks(served):
    operator = (await ApiKeys(served.system.client).create("admin", "operator"))[1]
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    async with httpx.AsyncClient(base_url=served.url) as http:
        for key, status in [("nonsense", 401), (operator, 403)]:
            headers = {"Authorization": f"Bearer {key}"}
            assert (await http.post("/mcp", json=listing, headers=headers)).status_code == status
    result = await served.system.cli("mcp", env={"DELENDA_URL": served.url})
    assert (result.code, result.out) == (1, "") and "DELENDA_API_KEY" in result.err
