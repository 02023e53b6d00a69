from contextlib import aclosing
from uuid import uuid4

import httpx
import pytest

from delenda.engine.runtime import Runtime
from delenda.ledger import api_keys
from delenda.service.api.app import create_app


class Api:
    """The application, called in this process."""

    def __init__(self, system, runtime):
        self.system = system
        self.ledger = runtime.ledger
        self.app = create_app(runtime)

    def calling_with(self, secret):
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(self.app),
            base_url="http://127.0.0.1",
            headers={"Authorization": f"Bearer {secret}"} if secret else {},
        )

    async def caller(self, role, name=None, **limits):
        """An HTTP client with a new key."""
        _, secret = await api_keys.create(
            self.ledger, name or uuid4().hex, role, by="tester", **limits
        )
        return self.calling_with(secret)

    async def contents(self):
        """All that a call could change."""
        async with self.ledger.database.connection() as db:
            return [
                sorted(row[0] for row in await db.fetch(f"SELECT t::text FROM delenda.{table} t"))
                for table in ("requests", "events", "holds", "leases", "memory_sources")
            ]


@pytest.fixture
async def api(idle_system):
    """With no worker yet."""
    async with aclosing(await Runtime.open(idle_system.settings)) as runtime:
        yield Api(idle_system, runtime)


@pytest.fixture
def refusal():
    """`refusal(response)` checks that it is an RFC 9457 problem, and gives its status and code."""

    def read(response):
        assert response.headers["content-type"] == "application/problem+json", response.text
        problem = response.json()
        assert problem.keys() == {"type", "title", "status", "code", "detail"}
        assert problem["status"] == response.status_code
        return problem["status"], problem["code"]

    return read
