"""The proxy, hosted and local, between the real clients and a provider on loopback."""

import asyncio
import json
import os
import sys

import anthropic
import httpx
import openai
import pytest
from starlette.responses import JSONResponse, RedirectResponse

from delenda import MemoryScope, Target
from delenda.admin.api_keys import ApiKeys
from delenda.admin.providers import Providers
from delenda.admin.scoped_memory import ScopedMemory
from delenda.model.errors import InvalidInput
from delenda.service.local.process import free_port
from delenda.service.proxy import captures, relay
from support.provider import ANSWER, APIS
from support.servers import eventually

CHAT = "/v1/chat/completions"
U1 = Target.for_user("u1", "acme")


def asking(text="What is my code?"):
    return {"model": "m", "messages": [{"role": "user", "content": text}]}


async def ask(clients, api, text, stream):
    """What a real client makes of the reply."""
    gpt, claude = clients
    if api == "chat":
        reply = await gpt.chat.completions.create(**asking(text), stream=stream)
    elif api == "responses":
        reply = await gpt.responses.create(model="m", input=text, stream=stream)
    else:
        reply = await claude.messages.create(**asking(text), max_tokens=9, stream=stream)
    parts = [event async for event in reply] if stream else [reply]
    return [part.to_dict() for part in parts]


async def test_clients_and_provider_see_what_they_would_without_it(proxy, provider):
    options = {"api_key": proxy.provider_key, "max_retries": 0}
    expected = []
    async with (
        openai.AsyncOpenAI(base_url=f"{provider.url}/v1", **options) as gpt,
        anthropic.AsyncAnthropic(base_url=provider.url, **options) as claude,
    ):
        for api in ("chat", "responses", "messages"):
            for stream in (False, True):
                text = f"Ask {api}, streamed {stream}: 你好"
                direct = await ask((gpt, claude), api, text, stream)
                assert await ask((proxy.openai, proxy.anthropic), api, text, stream) == direct
                assert "secret-reasoning" in str(direct) and "secret-argument" in str(direct)
                first, second = provider.calls[-2:]
                for call in (first, second):
                    call.headers.pop("connection", None)
                    call.headers.pop("cookie", None)
                    assert "gzip" in call.headers.pop("accept-encoding")
                assert second == first
                assert await proxy.captured() == {"stored": 1}
                expected.append(f"user: {text}")

    stored = [turn for source in await proxy.stored() for turn in source]
    assert [turn for turn in stored if turn.startswith("user")] == expected
    assert {turn for turn in stored if not turn.startswith("user")} == {f"assistant: {ANSWER}"}
    dump = await proxy.served.dump()
    assert "secret-" not in dump and proxy.provider_key not in dump


async def test_errors_and_redirects_pass_as_they_are_and_store_nothing(proxy, provider):
    error = {"error": {"type": "rate_limit_error", "message": "Slow down"}}
    provider.instead = JSONResponse(error, 429, {"Retry-After": "17", "Cache-Control": "private"})
    for api, raised in [("chat", openai.RateLimitError), ("messages", anthropic.RateLimitError)]:
        with pytest.raises(raised) as caught:
            await ask((proxy.openai, proxy.anthropic), api, "Hello", stream=True)
        response = caught.value.response
        assert response.json() == error
        assert response.headers["retry-after"] == "17"
        assert response.headers["cache-control"] == "private"
        assert len(response.headers.get_list("date")) == 1
    provider.instead = RedirectResponse(f"{provider.url}/elsewhere", 307)
    assert (await proxy.http.post(CHAT + "?beta=true", json=asking())).status_code == 307
    assert [call.target for call in provider.calls[2:]] == [CHAT + "?beta=true"]

    provider.instead = None
    await proxy.http.post(CHAT, json=asking("At last"))
    assert await proxy.captured() == {"stored": 1}
    assert await proxy.stored() == [["user: At last", f"assistant: {ANSWER}"]]


async def test_header_sets_what_is_kept_and_history_brings_nothing_back(proxy, provider):
    history = []

    async def say(text, **headers):
        history.append({"role": "user", "content": text})
        await proxy.openai.chat.completions.create(
            model="m", messages=history, extra_headers=headers
        )
        history.append({"role": "assistant", "content": ANSWER})

    await say("Off the record", **{"X-Delenda-Memory": "OFF"})
    await say("Only my words", **{"Delenda-Memory": "user"})
    assert await proxy.captured() == {"stored": 1}
    await say("In a thread", **{"Delenda-Thread": "t1"})
    assert await proxy.captured() == {"stored": 1}
    for slip in ({"Delenda-Memory": "none"}, {"Delenda-Memroy": "off"}, {"Delenda-Thread": ""}):
        with pytest.raises(openai.UnprocessableEntityError):
            await say("Never sent", **slip)

    assert await proxy.stored() == [
        ["user: Only my words"],
        ["user: In a thread", f"assistant: {ANSWER}"],
    ]
    thread = ScopedMemory(proxy.served.system.client, MemoryScope("acme", "u1", "t1"))
    assert len((await thread.sources(None, 9)).items) == 1
    assert len(provider.calls) == 3
    assert not [name for call in provider.calls for name in call.headers if "delenda" in name]


@pytest.mark.parametrize("reopen", [False, True])
async def test_deletion_in_the_middle_of_a_stream_leaves_nothing(proxy, provider, reopen):
    system = proxy.served.system
    await system.start_worker()
    await (await proxy.served.writer("u2")).remember("Bystander likes tea", source_id="s")
    await proxy.openai.chat.completions.create(**asking("My earlier words"))
    assert await proxy.captured() == {"stored": 1}

    provider.flowing.clear()
    stream = await proxy.openai.chat.completions.create(**asking("My later words"), stream=True)
    await anext(stream)
    assert (await system.delete(U1, reopen=reopen)).state == "completed"
    provider.flowing.set()
    assert "".join([chunk.choices[0].delta.content or "" async for chunk in stream]) == ANSWER

    assert await proxy.captured() == {"deleted": 1}
    dump = await proxy.served.dump()
    assert "Bystander likes tea" in dump
    assert not [text for text in ("earlier words", "later words", "locker") if text in dump]
    assert await proxy.served.fetch("SELECT scope FROM delenda.memory_captured") == []
    if reopen:
        await proxy.openai.chat.completions.create(**asking("A new start"))
        assert await proxy.captured() == {"stored": 1}


async def test_reply_that_may_quote_a_source_deleted_meanwhile_is_dropped(proxy, provider):
    client = proxy.served.system.client
    for user, outcome in [("u2", "stored"), ("u1", "deleted")]:
        provider.flowing.clear()
        async with proxy.http.stream("POST", CHAT, json=asking(user) | {"stream": True}) as reply:
            await client.delete(Target.for_source(MemoryScope("acme", user, "t1"), "doc"))
            provider.flowing.set()
            await reply.aread()
        assert await proxy.captured() == {outcome: 1}


async def test_stuck_or_failed_capture_is_counted_and_the_reply_is_whole(
    proxy, provider, connect, monkeypatch
):
    async def answered():
        reply = await proxy.openai.chat.completions.create(**asking())
        assert reply.choices[0].message.content == ANSWER

    db = await connect(proxy.served.system.url)
    await db.execute("BEGIN; LOCK delenda.memory_sources")
    monkeypatch.setattr(captures, "MAX_PENDING", 25)  # more than the server has connections
    for _ in range(25):
        await answered()
    await eventually(lambda: db.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"))
    await answered()
    assert await proxy.captured() == {"overloaded": 1}
    await db.execute("ALTER TABLE delenda.memory_sources ADD CHECK (false); COMMIT")
    assert await proxy.captured(25) == {"failed": 25}

    provider.instead = JSONResponse({"not": "a reply"})
    assert (await proxy.http.post(CHAT, json=asking())).json() == {"not": "a reply"}
    assert await proxy.captured() == {"unreadable": 1}
    provider.instead = None
    monkeypatch.setattr(relay, "MAX_COPY_BYTES", 100)
    await answered()
    assert await proxy.captured() == {"too_large": 1}
    monkeypatch.setattr(captures, "CAPTURE_SECONDS", 0)
    await answered()
    assert await proxy.captured() == {"slow": 1}


async def test_either_side_going_away_ends_the_other_and_keeps_no_half_reply(proxy, provider):
    provider.flowing.clear()
    async with proxy.http.stream("POST", CHAT, json=asking("I left") | {"stream": True}):
        pass
    await provider.ended.wait()
    assert await proxy.captured() == {"stored": 1}

    provider.breaks = True
    provider.flowing.set()
    with pytest.raises(httpx.RemoteProtocolError):
        await proxy.http.post(CHAT, json=asking("It broke") | {"stream": True})
    assert await proxy.captured() == {"stored": 1}
    assert await proxy.stored() == [["user: I left"], ["user: It broke"]]


async def test_hosted_proxy_goes_only_where_the_operator_said(start, provider, monkeypatch):
    proxy = await start("hosted")
    client, served = proxy.served.system.client, proxy.served

    async def code(path=CHAT, method="POST", **headers):
        response = await proxy.http.request(method, path, json=asking(), headers=headers)
        return response.status_code, response.json().get("code")

    host_key = (await ApiKeys(client).create("shop", "host"))[1]
    assert await code(Authorization=f"Bearer {host_key}") == (403, "FORBIDDEN")
    assert await code(Authorization="Bearer nonsense") == (401, "UNAUTHENTICATED")
    for path in ("/v1/files", "/v1/responses/r1", "/v1/%2e%2e/messages", "/v1/x/messages"):
        assert await code(path) == (404, "NOT_FOUND")
    assert await code(method="GET") == (404, "NOT_FOUND")
    with monkeypatch.context() as patch:
        patch.setattr(relay, "MAX_REQUEST_BYTES", 10)
        assert await code() == (413, "BODY_TOO_LARGE")
    assert provider.calls == []

    sent = {"Host": "localhost:1", "Cookie": "c=d", "OpenAI-Project": "other"}
    for _ in range(2):
        reply = await proxy.http.post(CHAT, json=asking(), headers=sent)
        assert "set-cookie" not in reply.headers and reply.headers["x-request-id"] == "req-7"
        arrived = provider.calls[-1].headers
        assert arrived["host"] == provider.url.removeprefix("http://")
        assert not arrived.keys() & {"cookie", "openai-project"}
        assert proxy.memory_key not in str(arrived)
    await proxy.http.post(
        CHAT, json=asking(), headers={"Authorization": "", "X-Api-Key": proxy.memory_key}
    )
    assert provider.calls[-1].headers["x-api-key"] == proxy.provider_key

    providers = Providers(client)
    await providers.add("down", f"http://127.0.0.1:{free_port()}", "k")
    assert await code(f"{served.url}/proxy/down{CHAT}") == (502, "UPSTREAM_UNAVAILABLE")
    for name, url, key in [
        ("llm", provider.url, "k"),
        ("a/b", provider.url, "k"),
        ("new", "127.0.0.1", "k"),
        ("new", "http://me:pw@127.0.0.1", "k"),
        ("new", provider.url + "?key=1", "k"),
        ("new", provider.url, "two\nlines"),
        ("new", provider.url, ""),
    ]:
        with pytest.raises(InvalidInput):
            await providers.add(name, url, key)
    await providers.revoke("llm")
    assert (await proxy.http.get(f"{served.url}/v1/providers")).json() == ["down"]
    assert await code() == (404, "NOT_FOUND")
    assert await served.fetch("SELECT name FROM delenda.providers WHERE sealed_key IS NULL") == [
        "llm"
    ]
    assert len(provider.calls) == 3

    await providers.add("llm", provider.url, "k")
    await served.system.configure("[api]\nrequests_per_minute = 1", setup=False)
    assert (429, "RATE_LIMITED") in [await code(**{"Delenda-Memory": "off"}) for _ in range(3)]


async def test_local_proxy_tells_the_server_the_turns_and_nothing_else(start, monkeypatch):
    proxy, sent, send = await start("local"), [], httpx.AsyncClient.send

    async def recording(self, request, **options):
        if str(request.url).startswith(proxy.served.url):
            sent.append(f"{request.headers.raw} {request.content}")
        return await send(self, request, **options)

    monkeypatch.setattr(httpx.AsyncClient, "send", recording)
    await proxy.anthropic.messages.create(**asking(), system="secret-prompt", max_tokens=9)
    assert await proxy.captured() == {"stored": 1}
    assert "What is my code?" in str(sent)
    assert "secret-" not in str(sent) and proxy.provider_key not in str(sent)
    assert proxy.memory_key not in str(proxy.provider.calls)

    for origin, status in [("https://example.test", 403), ("http://localhost:3000", 200)]:
        reply = await proxy.http.post(CHAT, json=asking(), headers={"Origin": origin})
        assert reply.status_code == status
    assert (await proxy.http.get("/v1/%2e%2e/admin")).status_code == 422
    assert len(proxy.provider.calls) == 2


async def test_commands_add_a_provider_and_run_a_local_proxy(start, provider):
    hosted = await start("hosted")
    system, url = hosted.served.system, hosted.served.url

    def delenda(*arguments, env):
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
        command = (sys.executable, "-m", "delenda", *arguments, "--json")
        return asyncio.create_subprocess_exec(*command, env=env, cwd=system.folder, **pipes)

    adding = await delenda(
        "providers", "add", "two", "--url", provider.url, env=system.environment()
    )
    assert b"sk-" not in (await adding.communicate(b"\xef\xbb\xbfsk-two\r\n"))[0]
    await hosted.http.post(f"{url}/proxy/two{CHAT}", json=asking("Hosted"))
    assert provider.calls[-1].headers["authorization"] == "Bearer sk-two"
    await hosted.captured()

    env = os.environ | {"DELENDA_URL": url + "/", "DELENDA_API_KEY": hosted.memory_key}
    process = await delenda("proxy", "--upstream", provider.url, "--port", "0", env=env)
    try:
        local = json.loads(await process.stdout.readuntil(b"}"))["proxy"]
        async with httpx.AsyncClient(base_url=local) as http:
            assert (await http.post(CHAT, json=asking("Local"))).json() == APIS[CHAT]()[0]
            assert "delenda_proxy_captures_total" in (await http.get("/delenda/metrics")).text
    finally:
        process.terminate()
    assert await process.wait() == 0
    assert [source[0] for source in await hosted.stored()] == ["user: Hosted", "user: Local"]
