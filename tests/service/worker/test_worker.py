"""`delenda worker` as a supervisor, a scraper and a collector meet it."""

import asyncio
import json
import signal
import sys
from contextlib import asynccontextmanager

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from delenda import Deletion, Target
from delenda.model.errors import ConfigError
from delenda.service.telemetry.tracing import ENDPOINT, tracing
from delenda.service.worker.startup import repeat
from support.chat import U1, Chat
from support.servers import eventually

MARKER = "marker-4f1c@example.com"

# The driver quotes the ID once from a store, and once from the ledger's own commit.
FAIL_QUOTING_THE_ID = f"""
CREATE SEQUENCE on_messages;
CREATE SEQUENCE on_receipts;
CREATE FUNCTION fail_twice() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF nextval('public.on_' || TG_TABLE_NAME) <= 2 THEN
        RAISE serialization_failure USING MESSAGE = 'trouble with {MARKER}';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER fail AFTER DELETE ON messages EXECUTE FUNCTION fail_twice();
CREATE TRIGGER fail AFTER INSERT ON delenda.receipts EXECUTE FUNCTION fail_twice();
"""


@pytest.fixture
async def chat(idle_system, connect):
    return await Chat.create(idle_system, await connect(idle_system.url))


@asynccontextmanager
async def worker(system, **environment):
    """Yields the process, a client of its probes, and a function that parses its log so far."""
    path = system.folder / "worker.log"
    with path.open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "delenda", "worker", "--metrics-port", "0"),
            env=system.environment() | environment,
            cwd=system.folder,
            stdout=log,
            stderr=log,
        )

    def lines():
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]]

    try:
        (serving,) = await eventually(lambda: [line for line in lines() if "port" in line])
        assert serving["host"] == "127.0.0.1"
        url = f"http://127.0.0.1:{serving['port']}"
        async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=30) as probes:
            yield process, probes, lines
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def test_spans_logs_and_metrics_report_a_failure_without_the_id_in_it(chat, endpoint):
    await chat.write("acme", MARKER)
    await chat.db.execute(FAIL_QUOTING_THE_ID)
    async with worker(chat.system, **{ENDPOINT: endpoint.url}) as (process, probes, lines):
        status = await chat.client.delete(Target.for_user(MARKER, tenant="acme"))
        await chat.system.until(status.operation_id, "completed")
        assert (await probes.get("/healthz")).status_code == 200
        assert (await probes.get("/other")).status_code == 404
        metrics = (await probes.get("/metrics")).text
        process.terminate()
        assert await process.wait() == 0

    assert {call.path for call in endpoint.calls} == {"/v1/traces"}
    spans = [
        span
        for call in endpoint.calls
        for resource in ExportTraceServiceRequest.FromString(call.body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    steps = {f"RunActivity:delenda.{step}" for step in ("fence", "drain", "purge", "reconcile")}
    assert steps <= {span.name for span in spans}
    assert any("SerializationError" in span.status.message for span in spans)
    assert any(line.get("code") == "SerializationError" for line in lines())
    assert all({"at", "level", "logger", "message"} <= set(line) for line in lines())
    assert 'delenda_step_seconds_count{step="purge"}' in metrics
    assert 'step="purge",store="app"}' in metrics
    assert "delenda_ledger_up 1" in metrics
    for output in (str(spans), str(lines()), metrics):
        assert "marker" not in output
        assert "acme" not in output


async def test_sigterm_lets_a_running_purge_finish(chat, connect):
    locker = await connect(chat.system.url)
    await locker.execute("BEGIN; SELECT FROM messages FOR UPDATE")
    waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = $1"

    async with worker(chat.system) as (process, probes, lines):
        # In a batch the purge has no first, short attempt that would be cut off anyway.
        await chat.client.delete_many([Deletion(target=U1, operation_id="op")])
        await eventually(lambda: chat.db.fetch(waiting, "transactionid"))
        process.send_signal(signal.SIGTERM)
        await eventually(lambda: "the worker is stopping" in str(lines()))
        with pytest.raises(httpx.TransportError):
            await probes.get("/healthz")
        await locker.execute("ROLLBACK")
        assert await process.wait() == 0

    assert [line for line in lines() if line["level"] != "info"] == []
    stores = (await chat.client.status("op")).stores
    assert [(store.state, store.deleted) for store in stores if store.name == "app"] == [
        ("purged", 3)
    ]
    await chat.system.start_worker()
    await chat.assert_deleted_once("op")


async def test_a_worker_that_cannot_start_says_why_in_one_line(idle_system, endpoint):
    taken = await idle_system.cli("worker", "--metrics-port", endpoint.server_port)
    assert taken.code == 1
    assert "check --metrics-host and --metrics-port" in taken.err.splitlines()[-1]

    section = f'[webhook]\nurl = "{endpoint.url}"\nsecret = "whsec_"\n'
    await idle_system.configure(section, setup=False)
    unsigned = await idle_system.cli("worker")
    assert (unsigned.code, unsigned.err.count("\n")) == (1, 1)
    assert "webhook.secret" in unsigned.err


def test_tracing_needs_its_extra_only_when_asked_for(monkeypatch, endpoint):
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    monkeypatch.delenv(ENDPOINT, raising=False)
    with tracing() as interceptors:
        assert interceptors == []
    monkeypatch.setenv(ENDPOINT, endpoint.url)
    with pytest.raises(ConfigError, match=r"\[otel\] extra"), tracing():
        pass


@pytest.mark.parametrize("instead", [None, OSError()])
async def test_chore_that_swallows_its_cancellation_does_not_hold_up_the_shutdown(instead):
    started, runs = asyncio.Event(), []

    async def chore():
        runs.append(1)
        started.set()
        try:
            await asyncio.Future()
        except asyncio.CancelledError:
            if instead:
                raise instead from None

    repeating = asyncio.create_task(repeat("chore", chore, 0))
    await started.wait()
    repeating.cancel()
    await asyncio.wait([repeating], timeout=30)
    assert (repeating.done(), runs) == (True, [1])
