"""For a host's own Temporal workflows: start a deletion, and await it however long it takes.

The workflow calls `delete_and_wait`, and its worker runs `DeletionActivities`. One activity accepts
the request, leaves its task token in the ledger and returns unfinished. When the request ends, a
watcher in the host's worker completes the activity. So a wait of months costs the history three
events, and the worker no activity slot.
"""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from delenda.temporal.activities import DeletionActivities
    from delenda.temporal.call import DeletionResult, delete_and_wait

__all__ = ["DeletionActivities", "DeletionResult", "delete_and_wait"]
