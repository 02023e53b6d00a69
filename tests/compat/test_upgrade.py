"""Restore what a release left, run `setup`, and carry on.

A failure here means that an upgrade would break someone. Mend the code: the fixtures are what the
release made, and are never edited.
"""

import asyncio
import hashlib
import re
from datetime import datetime

import pytest
from pydantic_core import to_jsonable_python

from compat import internals
from compat.installation import as_released, fields
from delenda import (
    OnHold,
    OperationConflict,
    ScopeFenced,
    SourceIdPurged,
    verify_receipt,
)
from support.servers import eventually

each_scenario = pytest.mark.parametrize("scenario", ["tenants", "plain"])


@pytest.fixture
def upgrade(restore):
    async def build(scenario, **options):
        site = await restore(scenario, **options)
        await site.must("setup")
        return site

    return build


def assert_as_released(value, released):
    assert as_released(to_jsonable_python(value), released) == released


def requests_in(site, *states):
    requests = site.facts["requests"].items()
    return {name: request for name, request in requests if request["status"]["state"] in states}


def options_of(request):
    options = dict(request["options"])
    if "not_before" in options:
        options["not_before"] = datetime.fromisoformat(options["not_before"])
    return options


async def assert_fences_stand(site, personas=None):
    """Exactly the rows that the release refused are refused."""
    # Another ICU may fold an ID or a key differently, as the docs allow.
    same_icu = await site.collation_version() == site.facts["collation_version"]

    def comparable(tables):
        return [table for table in tables if same_icu or not table.startswith("collated")]

    refused = await site.refusals(personas)
    assert {persona: comparable(tables) for persona, tables in refused.items()} == {
        persona: comparable(site.facts["refused"][persona].split()) for persona in refused
    }


@each_scenario
async def test_old_fences_refuse_the_same_rows_under_new_guards(restore, scenario, connect):
    site = await restore(scenario)
    assert site.facts["refused"]["completed"] and not site.facts["refused"]["bystander"]
    await assert_fences_stand(site, ["completed", "bystander"])
    await site.must("setup")
    await assert_fences_stand(site)

    # The release's fences have been marked, so writes take the guard's fast path.
    for url in (site.ledger_url, site.host_url):
        unfiltered = "SELECT count(*) FROM delenda_guard.filter WHERE marks IS NULL"
        assert await (await connect(url)).fetchval(unfiltered) == 0

    # Guards that `setup` took to be current are replaced too, so the names are the present code's.
    await site.must("setup --remove-guards")
    assert await site.refusals(["completed"]) == {"completed": []}
    await site.must("setup")
    await assert_fences_stand(site)


async def test_no_fenced_write_gets_through_during_the_upgrade(restore):
    site = await restore("plain")
    tables = site.facts["refused"]["completed"].split()
    tables = [table for table in tables if not table.startswith("collated")]
    upgrading, verdicts = asyncio.create_task(site.must("setup")), []
    async with site.host() as host:
        while not upgrading.done():
            verdicts += [await site.write(host, "completed", table) for table in tables]
    await upgrading
    assert set(verdicts) == {"refused"}


async def test_an_upgrade_steps_back_from_an_open_writer(restore, connect):
    site = await restore("plain")
    busy, other = await connect(site.host_url), await connect(site.host_url)
    await busy.execute("BEGIN")
    assert await site.write(busy, "bystander", "visits") == "accepted"
    upgrading = asyncio.create_task(site.must("setup"))
    queued = "SELECT bool_or(NOT granted) FROM pg_locks WHERE relation = $1::text::regclass"
    await eventually(lambda: other.fetchval(queued, "delenda_guard.fences"))
    assert await site.write(other, "bystander", "visits") == "accepted"
    await busy.execute("COMMIT")
    await upgrading


async def test_an_upgrade_that_also_edits_a_parent_is_refused(restore):
    site = await restore("plain")
    path = site.folder / "delenda.toml"
    path.write_text(path.read_text().replace('user = "owner", thread = "id"', 'user = "owner"'))
    answer = await site.run("setup")
    assert answer["exit"] != 0 and "--old-keys drop" in str(answer["json"])


@each_scenario
async def test_old_operation_ids_give_the_same_requests_and_receipts(upgrade, scenario):
    site = await upgrade(scenario)
    async with site.client() as client:
        assert_as_released(client.jwks(), site.facts["jwks"])
        for name, request in site.facts["requests"].items():
            target = site.target(name)
            again = await client.delete(target, operation_id=name, **options_of(request))
            assert_as_released(again, request["status"])
            with pytest.raises(OperationConflict):
                await client.delete(target, operation_id=name, reason="Another reason.")
        assert len(await client.list()) == len(site.facts["requests"])

        for name, request in requests_in(site, "completed").items():
            assert await client.receipts(name) == request["receipts"]
            first, *later = (verify_receipt(r, site.facts["jwks"]) for r in request["receipts"])
            assert (first.operation_id, first.number, first.outcome) == (name, 1, "erased")
            assert first.scope_fingerprint == request["status"]["scope_fingerprint"]
            digest = hashlib.sha256(request["receipts"][0].encode()).hexdigest()
            assert all(receipt.first_receipt == digest for receipt in later)

        # A new request has the old one's fingerprint, and follows on from its generation.
        old = site.facts["requests"]["completed"]["status"]
        new = await client.delete(site.target("completed"), operation_id="once-more")
        assert (new.scope_fingerprint, new.generation) == (old["scope_fingerprint"], 1)


@each_scenario
async def test_open_requests_complete_and_take_nobody_elses_rows(restore, scenario, connect):
    site = await restore(scenario)
    # Time passes. This is still the release's own schema.
    await (await connect(site.ledger_url)).execute("""
        UPDATE delenda.requests SET not_before = now(), sweep_at = now()
        WHERE operation_id = 'grace-over'
    """)
    before = await site.contents()
    await site.must("setup")
    async with site.host() as host:
        await host.execute(site.facts.get("mend", "SELECT"))
    finishing = requests_in(site, "accepted", "draining", "purging", "reconciling", "blocked")
    in_grace = finishing.pop("in-grace", None)
    assert "grace-over" in finishing

    async with site.client() as client, internals.worker():
        # Nothing wakes these but the worker's sweeper, as after the loss of Temporal's data.
        for name in finishing:
            await site.complete(client, name)
        assert (await client.wait("held", timeout=30)).state == "held"
        assert (await site.contents())["held"] == before["held"]
        (hold,) = await client.holds()
        await client.release(hold.hold_id)
        await site.complete(client, "held")

        after = await site.contents()
        for name in [*finishing, "held"]:
            rows, left = before.pop(name), after.pop(name)
            assert sorted(left) == sorted(site.facts["staying"])
            assert "@" not in "".join(left.get("invoices", ()))
            receipt = verify_receipt(await client.receipt(name), site.facts["jwks"])
            assert (receipt.outcome, receipt.generation) == ("erased", 1)
            stores = {store.name: store for store in receipt.stores}
            assert {store.state for store in stores.values()} == {"completed"}
            assert stores["ledger"].deleted > 0
            for table in rows.keys() - left.keys() - {"store"}:  # That one counts by namespace.
                assert stores["app"].counts[table] == len(rows[table]), (name, table)
            assert (await (await client.writer(site.scope(name))).payload_readback()).is_empty
            refused = (await site.refusals([name]))[name]
            assert set(refused) >= rows.keys() - left.keys()
        assert after == before
        assert before["bystander"]
        await assert_fences_stand(site, ["bystander", "completed"])

        # Old claims lift old fences.
        assert (await client.reopen(site.target("completed"))).released == ["completed"]
        lifted = ["completed"]
        if in_grace:
            assert (await client.status("in-grace")).state == "draining"
            await client.cancel("in-grace")
            lifted.append("in-grace")
        for name in lifted:

            async def is_lifted(name=name):
                return not (await client.status(name)).lifting

            await eventually(is_lifted)
            assert await site.refusals([name]) == {name: []}
            await (await client.writer(site.scope(name))).remember("Is back", source_id="new")

        if job_id := site.facts.get("queued_job"):
            writer = await client.writer(site.scope("bystander"))

            async def recalled():
                return (await writer.job(job_id)).state == "done" and await writer.recall("oboe")

            assert (await eventually(recalled)).answer == "I play the oboe."


async def test_memories_are_recalled_and_forgotten_ones_stay_forgotten(upgrade):
    site = await upgrade("tenants")
    memory = site.facts["memory"]
    async with site.client() as client:
        for persona, released in site.facts["memories"].items():
            assert_as_released(await site.memory(client, persona), released)

        writer = await client.writer(site.scope("bystander"))
        assert not (await writer.recall("secret")).known
        text, source_id, job_id = memory["ingested"].values()
        assert await writer.read((await writer.recall("bees")).evidence_refs[0]) == text
        again = await writer.ingest(text)
        assert (again.duplicate, again.job_id) == (True, job_id)
        assert (await writer.job(job_id)).source_id == source_id
        asked, answered = memory["captured"]
        assert (await writer.capture(asked, answered)).duplicate
        silence = {"choices": [{"message": {"role": "assistant", "content": ""}}]}
        assert await writer.capture(asked, silence) is None  # No turn is new.
        await writer.forget((await writer.remember("New", source_id="new")).record_id)
        assert [tombstone.position for tombstone in await writer.tombstones()] == [1, 2, 3]

        writer = await client.writer(site.scope("other-thread"))
        assert_as_released(await writer.purge_payloads("wipe-1"), memory["purge"])
        proof = {key: value for key, value in memory["tombstone_receipt"].items() if key != "jws"}
        assert_as_released((await writer.read_scope(1)).tombstone_receipt, proof)

        for persona in ("completed", "newcomer", "thread", "scope", "tenant", "held", "in-grace"):
            with pytest.raises(ScopeFenced):
                await (await client.writer(site.scope(persona))).remember("Late", source_id="late")
        for persona in ("namesake", "other-thread", "reopened", "cancelled"):
            await (await client.writer(site.scope(persona))).remember("Fine", source_id="fine")
        with pytest.raises(SourceIdPurged):
            writer = await client.writer(site.scope("source"))
            await writer.remember("Late", source_id=site.facts["people"]["source"]["source"])
        with pytest.raises(OnHold):
            await (await client.writer(site.scope("held"))).purge_payloads("wipe-2")


@each_scenario
async def test_the_journal_replays_into_an_empty_ledger(upgrade, scenario):
    site = await upgrade(scenario, ledger_lost=True)
    before = await site.contents()
    journaled = {n: r for n, r in site.facts["requests"].items() if r.get("journaled", True)}
    async with site.client() as client:
        assert await client.list() == []
        assert (await client.replay()).restored > len(journaled)
        assert {status.operation_id for status in await client.list()} == journaled.keys()
        assert_as_released(await client.holds(), site.facts["looks"]["holds"]["json"])
        for name, request in journaled.items():
            status = await client.delete(
                site.target(name), operation_id=name, **options_of(request)
            )
            lasting = ("scope_fingerprint", "created_at", "not_before", "due_at", "completed_at")
            assert_as_released(status, {key: request["status"][key] for key in lasting})
            assert (status.state == "cancelled") == (request["status"]["state"] == "cancelled")
            if request["receipts"]:
                assert await client.receipts(name) == request["receipts"]

        async with internals.worker():
            # The new ledger has no fence, so the request runs again.
            await site.complete(client, "completed")
        last = verify_receipt((await client.receipts("completed"))[-1], site.facts["jwks"])
        assert (last.number, last.cause) == (2, "replay")
        writer = await client.writer(site.scope("completed"))
        assert writer.generation == 1
        with pytest.raises(ScopeFenced):
            await writer.remember("Late", source_id="late")
    after = await site.contents()
    assert (after["bystander"], after["held"]) == (before["bystander"], before["held"])


@each_scenario
async def test_commands_print_what_they_did(upgrade, scenario):
    """Notes, targets and tenants are sealed, so this also opens the release's sealed values."""
    site = await upgrade(scenario)
    looks = site.facts["looks"]
    printed = {look: await site.run(look) for look in looks}
    if rechecked := printed.get("timeline rechecked"):
        # The release left out the steps of the first run.
        kinds = [event["kind"] for event in rechecked["json"]]
        for step in ("purged", "drained", "fenced"):
            del rechecked["json"][kinds.index(step, 0, kinds.index("completed"))]
    assert_as_released(printed, looks)


async def test_commands_that_act_keep_their_exit_codes_and_fields(upgrade):
    site = await upgrade("plain")
    for name, text in site.facts["files"].items():
        (site.folder / name).write_text(text)
    for action, released in site.facts["actions"].items():
        answer = await site.run(action)
        assert answer["exit"] == released["exit"], (action, answer)
        assert fields(answer["json"]) >= set(released["fields"].split()), action


async def test_old_api_keys_may_do_what_they_did(upgrade):
    site = await upgrade("tenants")
    calls = site.facts["calls"]
    async with site.api() as http:
        assert_as_released({call: await site.call(http, call) for call in calls}, calls)
        metrics = (await site.call(http, "reader /metrics"))["body"]
    assert re.search(r'^delenda_requests_open\{.*state="held".*\} 1', metrics, re.MULTILINE)
    blocked = r'^delenda_requests_blocked\{.*code="FOREIGN_KEY".*store="app".*\} 1'
    assert re.search(blocked, metrics, re.MULTILINE)
