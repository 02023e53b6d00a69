from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field
from typing import get_args

import anthropic
import httpx
import openai
import pytest
from prometheus_client import REGISTRY

from delenda.admin.providers import Providers
from delenda.service.api import asgi
from delenda.service.proxy.captures import Outcome
from delenda.service.proxy.local import LocalProxy
from delenda.service.remote import RemoteMemory
from support.provider import Provider
from support.served import serve
from support.servers import eventually

PROVIDER_KEY = "sk-test-provider-key"


def counts():
    read = REGISTRY.get_sample_value
    return {o: read("delenda_proxy_captures_total", {"outcome": o}) for o in get_args(Outcome)}


@dataclass
class Proxied:
    """A proxy for the user u1, with the real clients pointed at it."""

    served: object
    provider: Provider
    url: str
    memory_key: str
    openai: object
    anthropic: object
    http: httpx.AsyncClient
    provider_key: str = PROVIDER_KEY
    seen: dict = field(default_factory=counts)

    async def captured(self, number=1):
        """Wait for this many more captures to end, and return how they did."""

        def news():
            found = {o: int(n - self.seen[o]) for o, n in counts().items() if n > self.seen[o]}
            return sum(found.values()) >= number and found

        found = await eventually(news)
        self.seen = counts()
        return found

    async def stored(self):
        """Each source's turns, oldest source first."""
        return await self.served.fetch(
            "SELECT ARRAY(SELECT (turn ->> 0) || ': ' || (turn ->> 1) "
            "             FROM jsonb_array_elements(spans) AS turn) "
            "FROM delenda.memory_sources JOIN delenda.memory_jobs USING (scope, source_key) "
            "ORDER BY created_at"
        )


@pytest.fixture
async def provider():
    provider = Provider()
    async with asgi.serving(provider, "127.0.0.1", 0) as provider.url:
        yield provider
        provider.flowing.set()


@pytest.fixture
async def start(idle_system, provider):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context

        async def start(where):
            served = await enter(serve(idle_system))
            memory_key = await served.key()
            if where == "hosted":
                await Providers(idle_system.client).add("llm", f"{provider.url}/v1/", PROVIDER_KEY)
                url, key = f"{served.url}/proxy/llm", memory_key
            else:
                memory = await enter(aclosing(RemoteMemory(served.url, memory_key)))
                app = await enter(aclosing(LocalProxy(provider.url, memory)))
                url, key = await enter(asgi.serving(app, "127.0.0.1", 0)), PROVIDER_KEY
            options = {"api_key": key, "max_retries": 0}
            headers = {"Authorization": f"Bearer {key}"}
            return Proxied(
                served,
                provider,
                url,
                memory_key,
                await enter(openai.AsyncOpenAI(base_url=f"{url}/v1", **options)),
                await enter(anthropic.AsyncAnthropic(base_url=url, **options)),
                await enter(httpx.AsyncClient(base_url=url, headers=headers, timeout=60)),
            )

        yield start
        provider.flowing.set()


@pytest.fixture(params=["hosted", "local"])
async def proxy(request, start):
    return await start(request.param)
