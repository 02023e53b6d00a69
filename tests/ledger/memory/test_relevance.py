"""What recall admits, and what it puts first. The examples are model-labelled."""

import pytest

from delenda import InvalidInput, InvalidToken, MemoryScope, ScopeFenced, StaleGeneration, Target
from delenda.engine.memory_functions import writer_embedder
from delenda.stores.registry import Registry

FLIGHT = "What time does my flight leave?"


async def note(writer, content, origin="user", **more):
    return await writer.remember(content, source_id=content, origin=origin, **more)


async def found(writer, query, *embedding, **options):
    return [hit.text for hit in (await writer.recall(query, *embedding, **options)).hits]


async def test_relevance_admits_and_trust_only_orders(memory):
    writer = await memory.writer()
    await note(writer, "No time for lunch")
    assert await found(writer, FLIGHT) == []
    record = await note(writer, "Your flight leaves at 9:40.", "assistant")
    recalled = await writer.recall(FLIGHT)
    (hit,) = recalled.hits
    assert (hit.text, hit.record_id, hit.source_id, hit.origin, hit.created_at, hit.scope) == (
        *(record.content, record.record_id, record.source_id, "assistant", record.created_at),
        writer.scope,
    )
    assert (recalled.scope_state, recalled.fenced, hit.score > 0) == ("live", False, True)

    await note(writer, "I hate long flights")
    assert await found(writer, FLIGHT) == ["Your flight leaves at 9:40.", "I hate long flights"]
    await note(writer, "My flight leaves at 10, they moved it")
    assert await found(writer, FLIGHT, top_k=1) == ["My flight leaves at 10, they moved it"]


async def test_captured_question_gives_its_reply_and_never_itself(memory):
    writer = await memory.writer()
    await memory.work(await writer.capture(FLIGHT, "I don't have that information."))
    assert await found(writer, FLIGHT) == []
    await memory.work(await writer.capture("Lock it.", "What is your locker code?"))
    await memory.work(await writer.capture("4471", "Done."))
    assert await found(writer, "locker code") == ["4471"]


async def test_words_are_found_in_any_script_and_without_their_accents(memory):
    writer = await memory.writer()
    notes = [
        "Meet at the Café Müller",
        "我喜欢喝绿茶",
        "她住在东京",
        "Моя кошка любит МОЛОКО",
        "Ёлка",
    ]
    for text in notes:
        await note(writer, text)
    for query, expected in {
        "cafe muller": notes[:1],
        "CAFE\u0301S": notes[:1],
        "绿茶": notes[1:2],
        "我喜欢什么茶": notes[1:2],
        "北京": [],
        "Что любят кошки?": notes[3:4],
        "молока": notes[3:4],
        "елки": notes[4:],
    }.items():
        assert await found(writer, query) == expected, query


async def test_empty_recall_tells_forgotten_from_never_known_and_fenced(memory):
    writer = await memory.writer()

    async def why():
        recalled = await writer.recall("tea")
        return recalled.known, recalled.scope_state, recalled.fenced

    assert await why() == (False, "never_populated", False)
    await writer.forget((await note(writer, "tea")).record_id)
    assert await why() == (False, "tombstone_only", False)
    await note(writer, "tea")
    await memory.fence(Target.for_user("ann", tenant="acme"))
    assert await why() == (False, "live", True)


async def test_user_recalls_their_own_threads_while_those_may_be_read(memory):
    user, bob = await memory.writer(), await memory.writer("bob", "trip")
    trip, work = [await memory.writer(thread=name) for name in ("trip", "work")]
    await note(bob, "tea of bob")
    await note(trip, "tea on the trip")
    await memory.work(await work.ingest("tea at work", origin="user"))
    assert await found(user, "tea") == []
    assert await found(trip, "tea", threads=True) == ["tea on the trip"]
    at_work, on_trip = (await user.recall("tea", threads=True)).hits
    assert (at_work.scope, on_trip.scope) == (work.scope, MemoryScope("acme", "ann", "trip"))
    assert await user.read(on_trip.token) == "tea on the trip"
    with pytest.raises(InvalidToken):
        await work.read(on_trip.token)

    request = await memory.fence(Target.for_thread("ann", "trip", tenant="acme"))
    assert await found(user, "tea", threads=True) == ["tea at work"]
    with pytest.raises(ScopeFenced):
        await user.read(on_trip.token)
    await memory.finish(request, reopen=True)
    with pytest.raises(StaleGeneration):
        await user.read(on_trip.token)

    await memory.delete(Target.for_user("ann", tenant="acme"), reopen=True)
    assert await memory.value("SELECT count(sealed_thread) FROM delenda.memory_scopes") == 1
    await note(await memory.writer(thread="trip"), "tea, after the deletion")
    assert await found(user, "tea", threads=True) == []
    assert await found(bob, "tea") == ["tea of bob"]


async def test_vector_of_the_wrong_length_is_an_error(memory):
    writer = await memory.writer()
    await note(writer, "tea", embedding=[1, 0, 0])
    mixed = [{"content": "x", "source_id": "x", "embedding": [1] * n} for n in (3, 2)]
    for wrong in (
        note(writer, "jam", embedding=[1, 0]),
        writer.recall("tea", [1, 0]),
        writer.remember_many(mixed),
    ):
        with pytest.raises(InvalidInput, match="model"):
            await wrong
    assert len((await writer.read_scope()).records) == 1


async def test_local_model_finds_a_paraphrase(memory, ledger_settings):
    await note(await memory.writer(), "The gate code is 4471")
    ledger_settings.config_path.write_text('[memory]\nembed = "local"')
    writer = await memory.writer(embed=writer_embedder(Registry(ledger_settings)))
    for text in ("My puppy is called Biscuit", "I work as a nurse", "No time for lunch"):
        await note(writer, text)
    assert await found(writer, "What is my dog's name?") == ["My puppy is called Biscuit"]
    assert await found(writer, "gate code") == ["The gate code is 4471"]
    assert await found(writer, FLIGHT) == []
