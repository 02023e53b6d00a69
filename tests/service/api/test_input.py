"""Bad input, and too much of it, is refused, changes nothing, and is repeated nowhere."""

import asyncio
import json
import logging
import sys

import httpx
import pytest

from delenda import Delenda, Target
from delenda.ledger import api_keys
from delenda.model.errors import ConfigError
from delenda.service.api import limits
from delenda.service.api.problems import Refusal
from delenda.service.api.server import serving

MARKER = "marker-zq7@example.org"
OWNER = {"tenant": MARKER, "user": MARKER}
JSON = {"Content-Type": "application/json", "Idempotency-Key": "op"}
INVALID = (422, "INVALID_INPUT")

NOT_IDS = [None, "", " ", 7, False, [], {}, f"{MARKER}\n", "\0", "\ud800", MARKER * 30]
BAD_OWNERS = [
    *(OWNER | {field: bad} for field in ("tenant", "user", "thread") for bad in NOT_IDS),
    *(OWNER | {name: MARKER} for name in ("thread_id", "Thread", "thread ", MARKER)),
    {"tenant": MARKER, "user_id": MARKER},
    {"tenant": MARKER, "thread": MARKER},
    {},
    None,
    MARKER,
]
BAD_TARGETS = [
    *BAD_OWNERS,
    *(OWNER | {"source": bad} for bad in NOT_IDS),
    *(OWNER | {"exact": bad} for bad in (None, "", 0)),
    *({"tenant": MARKER, "whole_tenant": bad} for bad in (False, None, "false", "true", 1)),
    OWNER | {"whole_tenant": True},
    {"tenant": MARKER, "user": None, "whole_tenant": True},
    {"tenant": MARKER},
    {"whole_tenant": True},
    {"exact": True},
]


async def test_blank_null_misspelt_or_extra_field_never_widens_a_target(api, refusal):
    before = await api.contents()
    unbound, bound = await api.caller("operator"), await api.caller("operator", tenant=MARKER)
    good = json.dumps({"target": OWNER})
    slips = [
        *(json.dumps({"target": target}) for target in BAD_TARGETS),
        json.dumps({"target": OWNER, "thread": MARKER}),
        good.replace('"user"', '"thread": "t1", "thread": "t2", "user"'),
        good[:-1],
        "[" * 50_000,
    ]

    async def refused(caller, path, content, headers=JSON):
        response = await caller.post(path, content=content, headers=headers)
        assert refusal(response) == INVALID, (path, content)
        assert MARKER not in response.text

    for slip in slips:
        await refused(bound, "/v1/deletions", slip)
        for path in ("/v1/deletions", "/v1/holds", "/v1/reopen"):
            await refused(unbound, path, slip)
    for owner in BAD_OWNERS:
        await refused(bound, "/v1/leases", json.dumps({"scope": owner}))
    for field in ("not_before", "received_at"):
        for bad in ("", "2030-01-31", "2030-01-31T09:00:00", "20300131", 1893456000):
            await refused(unbound, "/v1/deletions", json.dumps({"target": OWNER, field: bad}))
    await refused(unbound, f"/v1/deletions?thread={MARKER}", good)
    await refused(unbound, "/v1/deletions", good, {"Content-Type": "application/json"})
    await refused(unbound, "/v1/deletions", json.dumps({"target": OWNER, "operation_id": "other"}))
    await refused(unbound, "/v1/deletions/op/cancel", good)
    for body in ('{"store": null}', '{"store": ""}', '{"stores": "app"}', ""):
        await refused(unbound, "/v1/retry", body)
    for query in (f"user={MARKER}", "state=done", "state=held&state=open", "limit=501", "cursor=x"):
        assert refusal(await unbound.get(f"/v1/deletions?{query}")) == INVALID
    as_form = await unbound.post("/v1/deletions", data=OWNER)
    assert refusal(as_form) == (415, "UNSUPPORTED_MEDIA_TYPE")

    assert await api.contents() == before
    assert (await bound.post("/v1/deletions", content=good, headers=JSON)).status_code == 202


async def test_large_body_is_refused_before_the_rest_is_read(api, refusal):
    host, read = await api.caller("host"), []

    async def endless():
        while True:
            read.append(chunk := b" " * 1024)
            yield chunk

    for path, limit in [("/v1/deletions", 64 * 1024), ("/v1/sources", 8 * 1024 * 1024)]:
        for declared, most in [({"Content-Length": str(limit + 1)}, 0), ({}, limit + 1024)]:
            read.clear()
            response = await host.post(path, content=endless(), headers=JSON | declared)
            assert refusal(response) == (413, "BODY_TOO_LARGE")
            assert sum(map(len, read)) == most
    read.clear()
    assert (await api.calling_with(None).post("/v1/sources", content=endless())).status_code == 401
    assert not read

    full = json.dumps({"target": {"user": "u1"}}).ljust(64 * 1024)
    assert (await host.post("/v1/deletions", content=full, headers=JSON)).status_code == 202
    for length, status in [(1_000_000, 202), (1_000_001, 422)]:
        source = {"scope": OWNER, "text": "é" * length}
        assert (await host.post("/v1/sources", json=source)).status_code == status


async def test_one_callers_flood_is_turned_away_and_others_are_served(api, refusal):
    await api.system.configure("[api]\nrequests_per_minute = 1", setup=False)
    eager, calm = await api.caller("host"), await api.caller("host")
    assert (await eager.get("/v1/holds")).status_code == 200
    turned_away = await eager.get("/v1/holds")
    assert refusal(turned_away) == (429, "RATE_LIMITED")
    assert 1 <= int(turned_away.headers["retry-after"]) <= 60

    mistyped = api.calling_with("mistyped")
    answers = [(await mistyped.get("/v1/holds")).status_code for _ in range(40)]
    assert answers[:20] == [401] * 20 and 429 in answers
    assert (await calm.get("/v1/holds")).status_code == 200


def test_allowance_returns_with_time_and_memory_is_bounded():
    moment = 0
    limit = limits.RateLimit("calls", callers=3, clock=lambda: moment)
    for allowed, pause in [(60, 5), (5, 3600), (60, 0)]:
        for _ in range(allowed):
            limit.spend("key", 60)
        with pytest.raises(Refusal):
            limit.spend("key", 60)
        moment += pause
    for caller in range(10):
        limit.spend(caller, 60)
    assert len(limit) == 3


async def test_call_that_hangs_is_answered(api, connect, monkeypatch, refusal):
    host, db = await api.caller("host"), await connect(api.system.url)
    monkeypatch.setattr(limits, "MAX_CALL_SECONDS", 0.1)
    await db.execute("BEGIN; LOCK delenda.holds")
    assert refusal(await host.get("/v1/holds")) == (503, "UNAVAILABLE")


async def test_no_id_or_key_reaches_the_log_an_error_or_the_metrics(api, caplog, monkeypatch):
    async def fail(self, target):
        raise RuntimeError(f"cannot read {target.user}")

    monkeypatch.setattr(Delenda, "preview", fail)
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.WARNING, "httpx")  # the caller's own log
    caplog.handler.setLevel(logging.INFO)
    _, secret = await api_keys.create(api.ledger, "admin", "operator", by="tester")
    headers = JSON | {"Authorization": f"Bearer {secret}"}
    async with (
        serving(api.system.settings, port=0) as url,
        httpx.AsyncClient(base_url=url, headers=headers) as caller,
    ):
        answers = [
            await caller.post("/v1/deletions", json={"target": OWNER}),
            await caller.post("/v1/search", json=OWNER),
            await caller.post("/v1/reopen", json={"target": OWNER}),
            await caller.post("/v1/preview", json={"target": OWNER}),
            await caller.get(f"/v1/deletions?user={MARKER}"),
            await caller.get(f"/v1/users/{MARKER}"),
            await caller.get("/metrics"),
        ]
        with pytest.raises(ConfigError, match="is taken"):
            await serving(api.system.settings, port=httpx.URL(url).port).__aenter__()

    assert [answer.status_code for answer in answers] == [202, 200, 409, 500, 422, 404, 200]
    assert 'delenda_requests_open{state="accepted"} 1' in answers[-1].text
    written = repr([vars(record) for record in caplog.records])
    assert "RuntimeError" in written
    for text in (written, *(f"{answer.headers}{answer.text}" for answer in answers)):
        assert "zq7" not in text and secret not in text


async def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(api, tmp_path):
    system = api.system
    await system.configure('[api]\nrequests_per_minute = 1000000\n[stores.crm]\nkind = "manual"')
    await system.client.delete(Target.for_user("u1"), operation_id="0")
    _, secret = await api_keys.create(api.ledger, "fuzzer", "operator", by="tester")
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    async with serving(system.settings, port=0) as url:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"),
            *("--header", f"Authorization: Bearer {secret}", "--checks", checks),
            *("--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1"),
            *("--generation-database", "none", "--suppress-health-check", "all"),
            cwd=tmp_path,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        report, _ = await process.communicate()
    assert process.returncode == 0, report.decode()
    assert len(await system.client.list()) > 1, "not even the document's example was accepted"
