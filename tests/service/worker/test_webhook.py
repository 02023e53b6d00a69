import asyncio
import base64
from contextlib import aclosing

import pytest
from standardwebhooks.webhooks import Webhook

from delenda import Deletion, Target
from delenda.engine.runtime import Runtime
from delenda.service.telemetry.metrics import exposition
from delenda.service.worker import webhook
from support.servers import eventually

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
TARGET = Target.for_user("marker-user", tenant="marker-tenant")


@pytest.fixture
def section(endpoint):
    return f'[webhook]\nurl = "{endpoint.url}/done"\nsecret = "{SECRET}"\n'


@pytest.fixture
async def db(idle_system, connect):
    return await connect(idle_system.url)


@pytest.fixture
async def runtime(idle_system):
    async with aclosing(await Runtime.open(idle_system.settings)) as runtime:
        yield runtime


def messages(endpoint):
    return [Webhook(SECRET).verify(call.body, call.headers) for call in endpoint.calls]


async def emptied(db):
    await eventually(lambda: db.fetchval("SELECT count(*) = 0 FROM delenda.deliveries"))


async def queue(system, section, count):
    """Completions that no worker has posted."""
    await system.start_worker()
    await system.client.delete_many(
        [Deletion(target=Target.for_user(f"u{n}"), operation_id=f"op{n}") for n in range(count)]
    )
    for n in range(count):
        await system.until(f"op{n}", "completed")
    await system.stop_worker()
    await system.configure(section, setup=False)


async def test_a_completion_is_posted_signed_until_it_is_taken(system, endpoint, section, db):
    answers = iter([(302, {"location": endpoint.url + "/elsewhere"}), (204, {})])
    endpoint.answer = lambda call: next(answers)
    await system.configure(section, setup=False)

    status = await system.delete(TARGET, operation_id="op")
    await emptied(db)

    first, second = messages(endpoint)
    assert first == second
    assert first["type"] == "deletion.completed"
    assert first["data"] == {
        "status": status.model_dump(mode="json"),
        "receipt": await system.client.receipt("op"),
    }
    assert len({(call.path, call.headers["webhook-id"]) for call in endpoint.calls}) == 1
    assert b"marker" not in endpoint.calls[0].body


async def test_a_hung_endpoint_holds_up_nothing_and_a_killed_worker_loses_nothing(
    idle_system, endpoint, section, db, ledger
):
    system = idle_system
    endpoint.answer = lambda call: endpoint.closing.wait() and (500, {})
    await system.configure(section, setup=False)
    worker = await system.spawn_worker()
    await system.delete(TARGET, operation_id="first")
    await eventually(lambda: endpoint.calls)
    assert (await system.delete(Target.for_user("u2"), operation_id="next")).state == "completed"
    worker.kill()
    await worker.wait()
    assert b"\ndelenda_webhooks_undelivered 0" not in await exposition(ledger)

    hung = len(endpoint.calls)
    endpoint.answer = lambda call: (200, {})
    await db.execute("UPDATE delenda.deliveries SET due_at = due_at - interval '31 seconds'")
    await system.start_worker()
    await emptied(db)

    assert b"\ndelenda_webhooks_undelivered 0" in await exposition(ledger)
    taken = [message["data"]["status"]["operation_id"] for message in messages(endpoint)[hung:]]
    assert sorted(taken) == ["first", "next"]
    assert len({call.headers["webhook-id"] for call in endpoint.calls}) == 2


async def test_several_workers_post_each_completion_once(idle_system, endpoint, section, runtime):
    await queue(idle_system, section, 40)
    await asyncio.gather(*(webhook.sort_completions(runtime) for _ in range(3)))
    await asyncio.gather(*(webhook.post_completions(runtime) for _ in range(3)))
    posted = [message["data"]["status"]["operation_id"] for message in messages(endpoint)]
    assert sorted(posted) == sorted(f"op{n}" for n in range(40))


async def test_retries_back_off_and_heed_retry_after(idle_system, endpoint, section, runtime, db):
    await queue(idle_system, section, 1)
    await webhook.sort_completions(runtime)
    for earlier, headers, seconds in [(5, {}, 32), (5000, {}, 300), (0, {"retry-after": "90"}, 90)]:
        endpoint.answer = lambda call, headers=headers: (503, headers)
        await db.execute("UPDATE delenda.deliveries SET due_at = now(), attempts = $1", earlier)
        await webhook.post_completions(runtime)
        await webhook.post_completions(runtime)
        wait = await db.fetchval("SELECT due_at - now() FROM delenda.deliveries")
        assert seconds / 2 < wait.total_seconds() <= seconds
    assert len(endpoint.calls) == 3


async def test_without_a_webhook_history_goes_but_what_is_owed_stays(
    idle_system, endpoint, section, runtime, db
):
    await queue(idle_system, "", 2)
    await db.execute(
        """UPDATE delenda.deliveries SET queued_at = now() - interval '31 seconds', due_at = (
               SELECT now() FROM delenda.requests WHERE id = request_id AND operation_id = 'op1')"""
    )
    await webhook.sort_completions(runtime)

    await idle_system.configure(section, setup=False)
    await webhook.sort_completions(runtime)
    await webhook.post_completions(runtime)

    assert [m["data"]["status"]["operation_id"] for m in messages(endpoint)] == ["op1"]
