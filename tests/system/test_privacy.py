"""Deleting makes no new copy of the ID or the content."""

import asyncio
import base64
import json

from temporalio import activity
from temporalio.worker import Worker

from delenda import MemoryScope, Target
from delenda.engine.dispatch import connect_temporal
from delenda.engine.redaction import Redaction
from delenda.model import steps
from delenda.workflows.deletion import DeletionWorkflow
from support.chat import OWNERS
from support.servers import eventually
from support.workflows import current_details, histories, status_of, summaries

MARKER = "marker-zq7@example.org"
OPERATION = "ticket-kx4"
SPELLINGS = [MARKER.encode(), MARKER.encode().hex().encode()]


async def test_marker_is_in_no_history_log_status_receipt_or_dump(idle_chat, postgres):
    chat, system = idle_chat, idle_chat.system
    scope = MemoryScope(MARKER, MARKER, MARKER)
    await chat.write(MARKER, MARKER, MARKER)
    writer = await chat.client.writer(scope)
    await writer.remember(content=MARKER, source_id=MARKER, evidence=[MARKER], origin="user")
    await chat.db.execute("""
        CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE EXCEPTION 'cannot delete %', OLD.user_id; END $$;
        CREATE TRIGGER complain BEFORE DELETE ON messages FOR EACH ROW EXECUTE FUNCTION complain()
    """)
    worker = await system.spawn_worker()
    await chat.client.release(
        (await chat.client.hold(Target.for_scope(scope), note=MARKER)).hold_id
    )
    await chat.client.delete(Target.for_user(MARKER, MARKER), operation_id=OPERATION, reason=MARKER)
    troubled = await system.until(OPERATION, lambda status: status.stores[1].state == "blocked")
    workflow = await system.workflow(OPERATION)

    async def shown():
        views = (status_of, current_details, summaries)
        return str([await view(workflow) for view in views]).encode()

    async def trouble_shown():
        return (await status_of(workflow)).waiting_for and await shown()

    shown_in_trouble = await eventually(trouble_shown)
    await chat.db.execute("DROP TRIGGER complain ON messages")
    await chat.client.retry(OPERATION)
    completed = await system.until(OPERATION, "completed")
    shown_at_end = (await workflow.result()).encode() + await shown()
    worker.terminate()
    await worker.wait()

    dump = await asyncio.create_subprocess_exec(
        postgres.bin / "pg_dump", system.url, stdout=asyncio.subprocess.PIPE
    )
    payload = (await chat.client.receipt(OPERATION)).split(".")[1]
    places = {
        "dump": ((await dump.communicate())[0], b"delenda.requests"),
        "history": (await eventually(lambda: histories(system)), b"delenda.fence"),
        "UI in trouble": (shown_in_trouble, troubled.stores[1].code.encode()),
        "UI at the end": (shown_at_end, b"**completed**"),
        "log": ((system.folder / "worker.log").read_bytes(), b"a store is not ready"),
        "receipt": (base64.urlsafe_b64decode(payload + "=="), b"scope_fingerprint"),
        "status": (json.dumps([str(troubled), str(completed)]).encode(), b"blocked"),
    }
    for name, (text, landmark) in places.items():
        assert landmark in text, name
        assert not any(spelling in text for spelling in SPELLINGS), name
    for name in ("history", "UI in trouble", "UI at the end"):
        for identifier in (OPERATION, completed.scope_fingerprint):
            assert identifier.encode() not in places[name][0], name
    assert await chat.survivors() == OWNERS


async def test_text_of_an_unexpected_error_stays_out_of_history(idle_system):
    def failing_once(name):
        @activity.defn(name=name)
        async def step(step: steps.Step) -> steps.StepResult:
            if step.quick:
                raise RuntimeError(MARKER) from KeyError(MARKER)
            return steps.StepResult(pause_seconds=None)

        return step

    temporal, queue = await connect_temporal(idle_system.settings), "redaction"
    async with Worker(
        temporal,
        task_queue=queue,
        workflows=[DeletionWorkflow],
        activities=[
            failing_once(n) for n in (steps.FENCE, steps.DRAIN, steps.PURGE, steps.RECONCILE)
        ],
        interceptors=[Redaction()],
    ):
        run = await temporal.start_workflow(
            DeletionWorkflow.run, steps.DeletionInput("batch"), id="redaction", task_queue=queue
        )
        await run.result()
    history = b"".join(event.SerializeToString() for event in (await run.fetch_history()).events)
    assert b"RuntimeError" in history
    assert MARKER.encode() not in history
