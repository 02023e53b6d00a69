"""A scripted service on loopback, and the real mem0 with no model behind it."""

import asyncio
import json
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from standardwebhooks.webhooks import Webhook

SECRET = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="


@dataclass
class Service:
    """Each action's answer is `(status, body, headers)`, or a coroutine that writes it."""

    url: str = ""
    secret: str = SECRET
    calls: list = field(default_factory=list)
    answers: dict = field(
        default_factory=lambda: {
            "purge": (200, '{"deleted": 2}', {}),
            "readback": (200, '{"remaining": 0}', {}),
        }
    )

    def answer(self, action, status, body="", headers=None):
        self.answers[action] = (status, body, headers or {})

    def received(self, action):
        return [call for call in self.calls if call.action == action]

    def section(self, extra=""):
        return (
            f'[stores.billing]\nkind = "http"\nurl = "{self.url}"\nsecret = "{SECRET}"\n{extra}\n'
        )

    async def handle(self, reader, writer):
        try:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {k.lower(): v for k, v in (line.split(": ", 1) for line in lines)}
            raw = await reader.readexactly(int(headers.get("content-length", 0)))
            action = first.split()[1].removeprefix("/erasure/")
            call = SimpleNamespace(action=action, headers=headers, body=None)
            self.calls.append(call)
            call.body = Webhook(SECRET).verify(raw, headers)
            answer = self.answers.get(action, (404, "", {}))
            if callable(answer):
                return await answer(writer)
            status, body, extra = answer
            head = {"content-length": len(body.encode()), **extra}
            fields = "".join(f"{name}: {value}\r\n" for name, value in head.items())
            writer.write(f"HTTP/1.1 {status} X\r\n{fields}\r\n{body}".encode())
            await writer.drain()
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()


@pytest.fixture
async def service():
    service = Service()
    server = await asyncio.start_server(service.handle, "127.0.0.1", 0)
    service.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/erasure"
    yield service
    server.close()


class Model:
    """An embedder, and an LLM that extracts whatever it was last given as `fact`."""

    fact = None

    def embed(self, text, memory_action=None):
        return [1.0, len(text) % 7.0, sum(text.encode()) % 11.0]

    def embed_batch(self, texts, memory_action=None):
        return [self.embed(text) for text in texts]

    def generate_response(self, **_):
        return json.dumps({"memory": [{"text": self.fact}]})


@pytest.fixture(scope="session")
def mem0(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Importing mem0 makes its home folder.
        patch.setenv("MEM0_DIR", str(tmp_path_factory.mktemp("mem0")))
        import mem0.memory.main

        yield mem0


@pytest.fixture
def open_mem0(mem0, monkeypatch, tmp_path):
    """`open_mem0(provider, **config)` gives a Memory whose history is in `history.db`."""
    model, opened = Model(), []
    monkeypatch.setattr(mem0.memory.main.EmbedderFactory, "create", lambda *_: model)
    monkeypatch.setattr(mem0.memory.main.LlmFactory, "create", lambda *_: model)

    def open_one(provider, **config):
        config |= {"collection_name": "mem0", "embedding_model_dims": 3}
        memory = mem0.Memory.from_config(
            {
                "vector_store": {"provider": provider, "config": config},
                "history_db_path": str(tmp_path / "history.db"),
            }
        )

        def tell(text, **owner):
            model.fact = text
            (added,) = memory.add(text, **owner)["results"]
            return added["id"]

        memory.tell = tell
        opened.append(memory)
        return memory

    yield open_one
    for memory in opened:
        memory.close()
        if pool := getattr(memory.vector_store, "connection_pool", None):
            pool.close()
