"""What Temporal's UI reads of a deletion workflow."""

import json

from temporalio.api.sdk.v1 import WorkflowMetadata

from delenda.engine.dispatch import connect_temporal
from delenda.model.steps import BatchStatus


async def status_of(workflow):
    return await workflow.query("status", result_type=BatchStatus)


async def current_details(workflow):
    metadata = await workflow.query("__temporal_workflow_metadata", result_type=WorkflowMetadata)
    return metadata.current_details


async def summaries(workflow):
    """The labels of the timeline's steps and waits."""
    labels = [event.user_metadata.summary.data for event in (await workflow.fetch_history()).events]
    return [json.loads(label) for label in labels if label]


async def histories(system):
    temporal = await connect_temporal(system.settings)
    query = f"TaskQueue = '{system.client._ledger.task_queue}'"
    found = [history async for history in temporal.list_workflows(query).map_histories()]
    return b"".join(event.SerializeToString() for history in found for event in history.events)
