import asyncio

import pytest

from delenda.stores.postgres.store import PostgresStore
from support.chat import U1


@pytest.mark.parametrize("method", ["recall", "readback_many"])
async def test_a_store_that_hangs_is_reported_and_holds_up_no_command(chat, monkeypatch, method):
    async def hang(*_):
        await asyncio.Event().wait()

    await chat.system.delete(U1, operation_id="op")
    await chat.system.stop_worker()
    hasty = chat.toml.replace("[retry]\n", "[retry]\nstore_timeout_seconds = 0.5\n")
    await chat.system.configure(hasty, setup=False)
    monkeypatch.setattr(PostgresStore, method, hang)
    async with asyncio.timeout(30):
        findings = {(f.store, f.code) for f in await chat.client.check()}
        assert ("app", "NOT_READ_BACK") in findings
        assert "did not answer" in (await chat.client.recheck()).unchecked["app"]
        await chat.client.reopen(U1)
        assert await chat.is_fenced("acme", "u1")
        monkeypatch.setattr(PostgresStore, "recall", hang)
        assert "did not answer" in (await chat.client.replay()).unchecked["app"]
        monkeypatch.setattr(PostgresStore, "check", hang)
        findings = {(f.store, f.code) for f in await chat.client.check()}
        assert ("app", "STORE_UNAVAILABLE") in findings
