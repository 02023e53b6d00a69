import time

import pytest

from delenda import Fact
from delenda.model.errors import InvalidToken, ScopeFenced, StaleGeneration
from delenda.model.target import Target


async def note(writer, content, source_id=None, origin="user", **more):
    return await writer.remember(content, source_id=source_id or content, origin=origin, **more)


async def evidence(writer, *query, **options):
    recalled = await writer.recall(*query, **options)
    texts = [await writer.read(token) for token in recalled.evidence_refs]
    assert (recalled.evidence_count, recalled.known) == (len(texts), bool(texts))
    assert recalled.answer == (texts[0] if texts else None)
    return texts


async def test_equally_relevant_records_are_ordered_by_trust_without_duplicates(memory):
    writer = await memory.writer()
    await note(writer, "green tea, I guess", origin="assistant")
    await note(writer, "bought green teas", origin="observed")
    await note(writer, "I drink green tea")
    await note(writer, "i drink  GREEN tea", origin="observed")
    await note(writer, "tea is fine")
    await note(writer, "coffee")
    await writer.propose("green tea candidate", source_id="c", origin="user")
    await writer.retract((await note(writer, "green tea retracted")).record_id)
    await note(await memory.writer(thread="t"), "green tea elsewhere")
    assert await evidence(writer, "What about green tea?") == [
        "I drink green tea",
        "bought green teas",
        "green tea, I guess",
        "tea is fine",
    ]
    for query in ("submarine", "the", "' & | ! :* \\ {}"):
        assert await evidence(writer, query) == []
    assert await evidence(await memory.writer("new"), "tea") == []


async def test_one_large_source_does_not_crowd_out_the_others(memory):
    writer = await memory.writer()
    await note(writer, "tea", "small", "assistant")
    await writer.remember_many(
        {"content": f"green tea {n}", "source_id": "large", "origin": "user"} for n in range(500)
    )
    assert await evidence(writer, "green tea", top_k=2) == ["green tea 499", "tea"]
    assert len(await evidence(writer, "green tea", top_k=10, per_source=3)) == 4


async def test_vectors_give_the_same_answer_with_and_without_pgvector(memory):
    writer = await memory.writer()
    await note(writer, "near", embedding=[3, 1, 0])
    await note(writer, "nearest", embedding=[0.1, 0, 0])
    await note(writer, "far", embedding=[0, 1, 0])
    await note(writer, "a word", origin="observed")
    await note(await memory.writer("bob"), "bob's", embedding=[1, 0, 0])
    assert await evidence(writer, "word", [2, 0, 0]) == ["a word", "nearest", "near"]
    await memory.sql("DROP EXTENSION vector")
    assert await evidence(writer, "word", [2, 0, 0]) == ["a word", "nearest", "near"]
    assert await evidence(writer, "", [0, 0, 1]) == []


async def test_record_whose_provenance_was_altered_is_not_recalled(memory):
    writer = await memory.writer()
    await note(writer, "tea, observed", origin="observed")
    for change in ("origin = 'user'", "content = 'tea, rewritten'", "sealed_refs = ''"):
        record = await note(writer, f"tea, {change}", origin="assistant")
        await memory.sql(
            f"UPDATE delenda.memory_payloads SET {change} WHERE id = $1", record.record_id
        )
        assert not (await writer.get(record.record_id)).verified
    assert await evidence(writer, "tea", top_k=1) == ["tea, observed"]
    assert await evidence(writer, "tea") == ["tea, observed"]


async def test_token_reads_its_span_or_its_source_but_nothing_forgotten(memory):
    writer = await memory.writer()
    text = "Café at nine. My PIN is 1234."

    async def extract(text, origin):
        return [Fact("Drinks coffee", 0, 13), "My PIN is 1234."]

    await memory.work(await writer.ingest(text), extract=extract)
    recalled = await writer.recall("coffee")
    (coffee,), (pin,) = recalled.evidence_refs, (await writer.recall("PIN")).evidence_refs
    assert (recalled.answer, await writer.read(coffee)) == ("Drinks coffee", "Café at nine.")
    assert await writer.read(pin, whole_source=True) == text

    await writer.forget((await writer.read_scope()).records[1].record_id)

    assert await writer.read(coffee, whole_source=True) == "Drinks coffee"
    with pytest.raises(InvalidToken):
        await writer.read(pin)


async def test_token_is_dead_when_altered_expired_or_in_another_tenant(memory, monkeypatch):
    writer, stranger = await memory.writer(), await memory.writer(tenant="globex")
    await note(writer, "tea")
    await note(stranger, "tea")
    (token,) = (await writer.recall("tea", token_seconds=60)).evidence_refs
    altered = [token[:n] + chr(ord(c) ^ 1) + token[n + 1 :] for n, c in enumerate(token)]
    for forgery in [*altered, token[:-1], token + "=", token + "é", "", None]:
        with pytest.raises(InvalidToken, match="altered"):
            await writer.read(forgery)
    with pytest.raises(InvalidToken, match="another scope"):
        await stranger.read(token)
    assert await writer.read(token) == "tea"
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(InvalidToken, match="expired"):
        await writer.read(token)


async def test_from_the_fence_on_recall_is_empty_and_tokens_are_dead(memory):
    old = await memory.writer()
    await note(old, "tea", embedding=[1])
    (token,) = (await old.recall("tea")).evidence_refs
    request = await memory.fence(Target.for_user("ann", tenant="acme"))
    assert await evidence(old, "tea", [1]) == []
    with pytest.raises(ScopeFenced):
        await old.read(token)

    await memory.finish(request, reopen=True)
    new = await memory.writer()
    await note(new, "new tea")
    for writer in (old, new):
        with pytest.raises(StaleGeneration):
            await writer.read(token)
    assert (await evidence(old, "tea"), await evidence(new, "tea")) == ([], ["new tea"])


async def test_source_and_what_it_led_to_are_withheld_while_its_deletion_is_open(memory):
    writer = await memory.writer()
    await note(writer, "tea in the source", "doc")
    await note(writer, "tea in a summary", "notes", evidence=["doc"])
    await note(writer, "tea elsewhere", "notes")
    (summary,) = (await writer.recall("summary")).evidence_refs
    request = await memory.accept(Target.for_source(writer.scope, "doc"))
    assert await evidence(writer, "tea") == ["tea elsewhere"]
    (token,) = (await writer.recall("tea")).evidence_refs
    assert await writer.read(token, whole_source=True) == "tea elsewhere"
    with pytest.raises(InvalidToken):
        await writer.read(summary)
    await memory.cancel(request)
    assert len(await evidence(writer, "tea")) == 3
