"""Source deletion, ingest jobs and capture, without Temporal."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delenda.ledger.memory import jobs
from delenda.ledger.memory.extraction import pieces
from delenda.model.errors import (
    NotFound,
    OperationConflict,
    ScopeFenced,
    SourceIdPurged,
    StaleGeneration,
    WrongState,
)
from delenda.model.target import MemoryScope, Target

ANN = Target.for_user("ann", tenant="acme")


def source(source_id):
    return Target.for_source(MemoryScope("acme", "ann"), source_id)


async def note(writer, source_id, evidence=()):
    content = f"note of {source_id}"
    record = await writer.remember(content, source_id=source_id, origin="user", evidence=evidence)
    return record.record_id


async def contents(writer):
    return [record.content for record in (await writer.read_scope()).records]


def chat(*turns):
    *history, reply = turns
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(history)]
    message = {"role": "assistant", "content": reply, "reasoning_content": "zzreasoning"}
    return (
        {"messages": [{"role": "system", "content": "zzsystem"}, *messages]},
        {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]},
    )


async def test_source_takes_all_that_was_derived_from_it_and_nothing_else(memory, in_dump):
    writer, thread = await memory.writer(), await memory.writer(thread="t")
    await memory.work(await writer.ingest("zzsecret", source_id="doc"), embed=lambda _: [[1, 0]])
    (root,) = [record.record_id for record in (await writer.read_scope()).records]
    other = await note(writer, "doc2")
    summary = await note(writer, "summary", ["doc", "doc2"])
    await note(writer, "cites-summary", ["summary"])
    await note(writer, "cites-record", [summary])
    related = await note(writer, "related-later")
    await writer.relate(related, root, "derived_from")
    await writer.relate(root, related, "derived_from")
    await writer.relate(other, root, "supports")
    await note(thread, "doc")

    assert await memory.delete(source("doc")) == {"records": 5, "sources": 1}

    assert (await contents(writer), await contents(thread)) == (["note of doc2"], ["note of doc"])
    assert await in_dump("zzsecret") == []
    for table in ("vectors", "jobs", "citations", "relations"):
        assert await memory.value(f"SELECT count(*) FROM delenda.memory_{table}") == 0
    with pytest.raises(WrongState):
        await note(writer, "late-summary", [root])


async def test_derivation_outlives_a_forgotten_step(memory):
    writer = await memory.writer()
    root = await note(writer, "doc")
    middle = await note(writer, "summaries", [root])
    await note(writer, "digest", [middle])
    await note(writer, "cites-summaries", ["summaries"])
    for record in (middle, root):
        await writer.forget(record)
        await writer.erase(record)
    await note(writer, "written-since", ["summaries"])
    assert (await memory.delete(source("doc")))["records"] == 2
    assert await contents(writer) == ["note of written-since"]


async def test_source_id_is_refused_from_acceptance_until_the_next_generation(memory):
    writer = await memory.writer()
    record = await note(writer, "doc")

    async def refused(source_id):
        for write in (
            note(writer, source_id),
            note(writer, "other", [source_id]),
            writer.ingest("text", source_id=source_id),
        ):
            with pytest.raises(SourceIdPurged):
                await write

    cancelled = await memory.accept(source("doc"))
    await refused("doc")
    with pytest.raises(SourceIdPurged):
        await writer.retract(record)
    await memory.cancel(cancelled)
    await note(writer, "doc")

    await memory.delete(source("doc"), reopen=True)
    assert await memory.delete(source("unknown"), reopen=True) == {"records": 0, "sources": 0}
    await refused("doc")
    await refused("unknown")

    await memory.accept(source("pending"))
    await memory.delete(ANN, reopen=True)
    writer = await memory.writer()
    await note(writer, "doc")
    await refused("pending")


async def test_same_content_is_one_source_that_goes_by_either_name(memory):
    writer = await memory.writer()
    copies = await asyncio.gather(*(writer.ingest("text", source_id="a") for _ in range(3)))
    assert sorted(copy.duplicate for copy in copies) == [False, True, True]
    alias = await writer.ingest("text", source_id="b")
    assert {copy.job_id for copy in copies} == {alias.job_id}
    for name in "ab":
        with pytest.raises(OperationConflict):
            await writer.ingest("other text", source_id=name)
    bob = await memory.writer("bob")
    assert not (await bob.ingest("text", source_id="a")).duplicate
    await memory.work(alias)
    assert await memory.delete(source("b")) == {"records": 1, "sources": 1}

    for late in (writer.ingest("text", source_id="a"), note(writer, "summary", ["a"])):
        with pytest.raises(SourceIdPurged):
            await late
    await note(bob, "a")
    await memory.delete(ANN, reopen=True)
    await note(await memory.writer(), "a")


async def test_derivation_is_followed_through_a_sources_other_name(memory):
    writer = await memory.writer()
    root = await note(writer, "doc")
    await memory.work(await writer.ingest("a digest", source_id="digest"))
    await writer.ingest("a digest", source_id="copy")
    await writer.relate((await writer.read_scope()).records[-1].record_id, root, "derived_from")
    await note(writer, "cites-copy", ["copy"])
    await note(writer, "bystander")
    await memory.delete(source("doc"))
    assert await contents(writer) == ["note of bystander"]


async def test_either_name_finds_what_was_derived_from_a_source_that_has_aged_out(memory):
    writer = await memory.writer()
    await memory.work(await writer.ingest("text", source_id="a"))
    await writer.ingest("text", source_id="b")
    await writer.advance_epoch()
    await note(writer, "summary", [(await writer.read_scope()).records[0].record_id])
    await note(writer, "bystander")
    await writer.forget_epochs([1])
    await memory.delete(source("b"))
    assert await contents(writer) == ["note of bystander"]


@pytest.mark.parametrize(("reused", "deleted"), ["ab", "ba"])
async def test_id_used_again_for_other_content_parts_from_its_old_name(memory, reused, deleted):
    writer = await memory.writer()
    for name in "ab":
        await writer.ingest(content="text", source_id=name)
    await writer.forget_epochs([1])
    await memory.work(await writer.ingest("bystander", source_id=reused))
    await memory.delete(source(deleted))
    assert await contents(writer) == ["bystander"]


async def test_sources_are_shared_only_if_deleting_one_takes_from_the_other(memory):
    writer = await memory.writer()
    await note(writer, "summary", ["doc", "exhibit"])
    await note(writer, "apart")
    for name in ("first", "copy"):
        await writer.ingest("text", source_id=name)
    elsewhere = Target.for_source(MemoryScope("acme", "ann", "t"), "exhibit")
    for one, other, shared in [
        (source("doc"), source("exhibit"), True),
        (source("doc"), source("summary"), True),
        (source("first"), source("copy"), True),
        (source("doc"), source("apart"), False),
        (source("doc"), elsewhere, False),
        (source("doc"), Target.for_user("bob", tenant="acme"), False),
    ]:
        paths = [memory.ledger.path(target) for target in (one, other)]
        for pair in (paths, paths[::-1]):
            assert await memory.value("SELECT delenda.memory_shared($1, $2)", *pair) is shared


@pytest.mark.parametrize("target", [ANN, source("doc")], ids=["user", "source"])
async def test_job_in_any_state_leaves_nothing_even_when_it_wakes_after_reopen(
    memory, in_dump, target
):
    writer = await memory.writer()
    running = await writer.ingest("zzrunning", source_id="doc")
    stalled = await memory.begin(running)
    waiting = [running]
    if target == ANN:
        waiting += [await writer.ingest(f"zz{state}") for state in ("queued", "retrying", "dead")]
        await jobs.fail(await memory.begin(waiting[2]), "Boom", last=False)
        await jobs.fail(await memory.begin(waiting[3]), "Boom", last=True)
    bystander = await (await memory.writer("bob")).ingest("bystander")

    request = await memory.fence(target)
    assert (await writer.job(running.job_id)).state == "parked"
    with pytest.raises((ScopeFenced, SourceIdPurged)):
        await memory.extract(stalled)
    assert (await memory.finish(request, reopen=True))["sources"] == len(waiting)

    with pytest.raises((StaleGeneration, SourceIdPurged)):
        await memory.extract(stalled)
    assert [await memory.begin(job) for job in waiting] == [None] * len(waiting)
    assert await jobs.dead_letters(memory.ledger) == []
    assert await in_dump("zzrunning", "zzqueued", "zzretrying", "zzdead") == []
    await memory.work(bystander)


async def test_running_job_writes_nothing_after_the_writers_own_forgetting(memory):
    writer = await memory.writer()
    for forget in (writer.purge_payloads("op"), writer.forget_epochs([1])):
        stalled = await memory.begin(await writer.ingest("text"))
        assert not (await writer.payload_readback()).is_empty
        await forget
        await memory.extract(stalled)
        assert (await writer.payload_readback()).is_empty

    job = await writer.ingest("text")
    await writer.advance_epoch()
    first, twin = await memory.begin(job), await memory.begin(job)
    await asyncio.gather(memory.extract(first), memory.extract(twin))
    assert await contents(writer) == ["text"]
    assert await writer.forget_epochs([1]) == 1


async def test_cancel_resumes_a_parked_job_once_no_fence_is_left(memory):
    writer = await memory.writer()
    job = await writer.ingest("text")
    narrow, wide = await memory.fence(ANN), await memory.fence(Target.for_tenant("acme"))
    assert await jobs.due(memory.ledger, 10) == []
    await memory.cancel(narrow)
    assert await memory.begin(job) is None
    assert (await writer.job(job.job_id)).state == "parked"
    await memory.cancel(wide)
    assert [str(id) for id in await jobs.due(memory.ledger, 10)] == [job.job_id]
    await memory.work(job)
    assert await contents(writer) == ["text"]


async def test_job_that_keeps_killing_its_worker_becomes_a_dead_letter(memory):
    job = await (await memory.writer()).ingest("text")
    with pytest.raises(WrongState):
        await jobs.retry_dead_letter(memory.ledger, job.job_id)
    assert [bool(await memory.begin(job, 2)) for _ in range(3)] == [True, True, False]
    (letter,) = await jobs.dead_letters(memory.ledger, tenant="acme")
    assert (letter.job_id, letter.attempts, letter.error_code) == (job.job_id, 2, "INTERRUPTED")
    assert await jobs.dead_letters(memory.ledger, tenant="globex") == []
    assert await jobs.retry_all_dead_letters(memory.ledger, tenant="globex") == 0
    with pytest.raises(NotFound):
        await jobs.retry_dead_letter(memory.ledger, job.job_id, tenant="globex")
    await jobs.retry_dead_letter(memory.ledger, job.job_id)
    assert (await memory.begin(job, 2)).number == 1


async def test_history_is_stored_once_and_does_not_bring_back_what_was_deleted(memory, in_dump):
    writer = await memory.writer()
    turns = ["zzpassport", "Noted.", "I like tea", "Tea it is.", "zzaddress", "Saved."]
    first = await memory.work(await writer.capture(*chat(*turns[:2])))
    await memory.work(await writer.capture(*chat(*turns[:4])))
    assert (await writer.capture(*chat(*turns[:4]))).duplicate
    records = (await writer.read_scope()).records
    assert [record.content for record in records] == turns[:4]
    assert [record.origin for record in records] == ["user", "assistant"] * 2

    await memory.delete(source(first.source_id))
    await memory.work(await writer.capture(*chat(*turns)))
    await writer.forget((await writer.read_scope()).records[-2].record_id)
    assert (await writer.capture(*chat(*turns))).duplicate
    await memory.work(await writer.capture(*chat(*turns[:2], *turns[4:], "Bye", "Goodbye.")))

    assert await contents(writer) == ["I like tea", "Tea it is.", "Saved.", "Bye", "Goodbye."]
    assert await in_dump("zzpassport", "zzaddress", "zzreasoning", "zzsystem") == []


async def test_exchange_deleted_before_its_capture_does_not_return_as_history(memory, in_dump):
    writer = await memory.writer()
    turns = ["zzpassport", "Noted.", "I like tea", "Tea it is.", "And jam", "Jam too."]
    await memory.delete(source("first"))
    cancelled = await memory.accept(source("second"))
    for source_id, shown in [("first", 2), ("second", 4)]:
        with pytest.raises(SourceIdPurged):
            await writer.capture(*chat(*turns[:shown]), source_id=source_id)
    await memory.work(await writer.capture(*chat(*turns)))
    assert await contents(writer) == turns[4:]

    await memory.cancel(cancelled)
    await memory.work(await writer.capture(*chat(*turns[:4]), source_id="second"))
    assert await contents(writer) == turns[4:] + turns[2:4]
    assert await in_dump("zzpassport") == []


async def test_recall_skips_a_bare_refusal_but_its_source_is_kept(memory):
    writer = await memory.writer()
    bare = "I don't have enough context to answer that."
    useful = "I don't have enough context, but the log is in /var/log/app.log."
    await memory.work(await writer.capture(*chat("Find the invoice.", bare)))
    assert not (await writer.recall("enough context")).known
    (token,) = (await writer.recall("invoice")).evidence_refs
    assert bare in await writer.read(token, whole_source=True)
    await memory.work(await writer.capture(*chat("And the log?", useful)))
    assert (await writer.recall("enough context")).answer == useful


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from(["word ", "x", ". ", "\n\n", "名"]), st.integers(1, 700)))
)
def test_default_extraction_keeps_every_character_in_place(runs):
    text = "".join(part * times for part, times in runs)
    found = list(pieces(text, "user"))
    assert "".join("".join(fact.content for fact in found).split()) == "".join(text.split())
    assert all(text[f.start : f.end] == f.content and 0 < len(f.content) <= 1000 for f in found)
