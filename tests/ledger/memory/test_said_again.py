"""Saying something again counts. Sending it again, as history or as a retry, does not."""

import pytest


async def say(memory, writer, request, reply="Noted.", **options):
    job = await writer.capture(request, reply, **options)
    if job and not job.duplicate:
        await memory.work(job)
    return job


async def home(writer):
    return (await writer.recall("Where do I live?")).answer


async def forget_all(writer):
    for record in (await writer.read_scope()).records:
        await writer.forget(record.record_id)


@pytest.mark.parametrize("source_ids", [("a", "b"), (None, None)])
async def test_text_that_was_forgotten_can_be_ingested_again(memory, source_ids):
    writer = await memory.writer()
    for source_id in source_ids:
        job = await writer.ingest("I live in Paris", source_id=source_id)
        assert (job.state, job.duplicate) == ("queued", False)
        await memory.work(job)
        assert await home(writer) == "I live in Paris"
        await forget_all(writer)
    assert (await writer.ingest("I live in Paris", source_id=job.source_id)).duplicate
    assert await home(writer) is None


async def test_text_that_was_retracted_can_be_ingested_again(memory):
    writer = await memory.writer()
    await memory.work(await writer.ingest("I live in Paris", source_id="a"))
    await writer.retract((await writer.read_scope()).records[0].record_id)
    await memory.work(await writer.ingest("I live in Paris", source_id="b"))
    assert await home(writer) == "I live in Paris"


async def test_what_was_said_last_is_the_answer(memory):
    for user, options in {
        "same replies": lambda n: {},
        "other replies": lambda n: {"reply": f"Noted, number {n}."},
        "named": lambda n: {"source_id": f"chat-{n}"},
    }.items():
        writer = await memory.writer(user)
        for n, city in enumerate(["Paris", "Lyon", "Paris", "Lyon"]):
            await say(memory, writer, f"I live in {city}", **options(n))
            assert await home(writer) == f"I live in {city}", user

    writer, messages = await memory.writer("one conversation"), []
    for city in ["Paris", "Lyon", "Paris"]:
        messages.append(("user", f"I live in {city}"))
        await say(memory, writer, messages)
        messages.append(("assistant", "Noted."))
        assert await home(writer) == f"I live in {city}"


async def test_history_and_retries_are_not_said_again(memory):
    writer = await memory.writer()
    paris = [("user", "I live in Paris")]
    await say(memory, writer, paris, source_id="first")
    await say(memory, writer, "I live in Lyon")
    await say(memory, writer, paris, source_id="first")
    await say(memory, writer, [*paris, ("assistant", "Noted."), ("user", "Thanks")], "Welcome.")
    await say(memory, writer, [*paris, ("tool", "sunny")], "It is sunny.")
    assert await home(writer) == "I live in Lyon"

    await writer.forget_epochs([1])
    assert await say(memory, writer, paris, source_id="first") is None
    assert await say(memory, writer, "I live in Lyon") is None
    assert await home(writer) is None
    await say(memory, writer, paris, {"id": "msg_2", "role": "assistant", "content": "Noted."})
    assert await home(writer) == "I live in Paris"
