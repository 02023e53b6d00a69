"""The proxy's time to first byte, against a bare pass-through on uvicorn and httpx.

    python benchmarks/proxy.py [CALLS]

The provider, the pass-through, `delenda serve` and `delenda proxy` are processes of their own. The
provider answers at once, which is the worst case for the ratio. One caller takes the three ways in
turn, in shuffled order, and times the first byte of each streamed reply's body. Every exchange is
captured, and the next call waits for that. Each figure is a median.
"""

import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import asyncpg
import httpx
from figures import report, row

from delenda import Delenda
from delenda.admin.api_keys import ApiKeys
from delenda.admin.providers import Providers
from delenda.engine.setup import set_up
from delenda.model.environment import find_environment
from delenda.service.api import asgi
from delenda.service.local.stack import LocalStack

CALLS = 300
WARM_UP = 20
PATH = "/v1/chat/completions"
HISTORY = [
    {"role": role, "content": "Some earlier words. " * 20} for role in ("user", "assistant") * 5
]


async def read_body(receive):
    body = b""
    while True:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            return body


async def provider(scope, receive, send):
    await read_body(receive)
    headers = [(b"content-type", b"text/event-stream")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    for delta, finish in [({"content": "An answer."}, None), ({}, "stop")]:
        event = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        body = f"data: {json.dumps(event)}\n\n".encode()
        await send({"type": "http.response.body", "body": body, "more_body": True})
        await asyncio.sleep(0.005)
    await send({"type": "http.response.body"})


def pass_through(upstream):
    client = httpx.AsyncClient()

    async def app(scope, receive, send):
        headers = [header for header in scope["headers"] if header[0] != b"host"]
        async with client.stream(
            "POST", upstream + scope["path"], headers=headers, content=await read_body(receive)
        ) as reply:
            start = {"status": reply.status_code, "headers": reply.headers.raw}
            await send({"type": "http.response.start", **start})
            async for chunk in reply.aiter_raw():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})

    return app


async def serve_forever(app):
    async with asgi.serving(app, "127.0.0.1", 0) as url:
        print(json.dumps({"url": url}), flush=True)
        await asyncio.Event().wait()


async def start(stack, *arguments, env=None):
    """Start a server, and return the first URL that it prints."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdout=asyncio.subprocess.PIPE, env=os.environ | (env or {})
    )
    stack.push_async_callback(process.wait)
    stack.callback(process.terminate)
    return next(iter(json.loads(await process.stdout.readuntil(b"}")).values()))


async def first_byte(http, url, key, text):
    body = {"model": "m", "stream": True, "messages": [*HISTORY, {"role": "user", "content": text}]}
    request = http.build_request(
        "POST", url + PATH, json=body, headers={"Authorization": f"Bearer {key}"}
    )
    began = time.perf_counter()
    reply = await http.send(request, stream=True)
    arrivals = [time.perf_counter() async for _ in reply.aiter_raw()]
    reply.raise_for_status()
    return (arrivals[0] - began) * 1000


async def measure(calls=CALLS):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        local = stack.enter_context(LocalStack(folder / "stack"))
        (config := folder / "delenda.toml").write_text("")
        places = {"database_url": local.database_url, "keys_dir": folder / "keys", "config": config}
        await set_up(find_environment(**places))
        client = await stack.enter_async_context(Delenda.connect(**places))
        db = await asyncpg.connect(local.database_url)
        stack.push_async_callback(db.close)

        upstream = await start(stack, __file__, "provider")
        await Providers(client).add("llm", upstream, "test-key")
        _, key = await ApiKeys(client).create("benchmark", "memory", user="u1")
        env = {f"DELENDA_{name.upper()}": str(place) for name, place in places.items()}
        env["TEMPORAL_ADDRESS"] = local.temporal.address
        options = ("--port", "0", "--json")
        server = await start(stack, "-m", "delenda", "serve", *options, env=env)
        env = {"DELENDA_URL": server, "DELENDA_API_KEY": key}
        ways = {
            "bare": await start(stack, __file__, "pass-through", upstream),
            "hosted": f"{server}/proxy/llm",
            "local": await start(
                stack, "-m", "delenda", "proxy", "--upstream", upstream, *options, env=env
            ),
        }

        http = await stack.enter_async_context(httpx.AsyncClient())
        times, captured, rng = {way: [] for way in ways}, 0, random.Random(1)
        for call in range(WARM_UP + calls):
            for way in rng.sample(list(ways), len(ways)):
                times[way].append(await first_byte(http, ways[way], key, f"{way} {call}"))
                captured += way != "bare"
                async with asyncio.timeout(30):
                    while await db.fetchval("SELECT count(*) FROM delenda.memory_jobs") < captured:
                        await asyncio.sleep(0.005)
                await asyncio.sleep(0.02)  # for the job's workflow to be started
    medians = {way: statistics.median(taken[WARM_UP:]) for way, taken in times.items()}
    return [
        row(f"Time to first byte, {way} proxy", medians["bare"], medians[way], "ms")
        for way in ("hosted", "local")
    ]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["provider"]:
            asyncio.run(serve_forever(provider))
        case ["pass-through", url]:
            asyncio.run(serve_forever(pass_through(url)))
        case given:
            report(asyncio.run(measure(*map(int, given))))
