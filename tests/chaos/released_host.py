"""A host that runs on the release. It reads a task as JSON, and prints when each was accepted."""

import asyncio
import json
import os
import sys

import delenda
from delenda import Delenda, Deletion, MemoryScope, Target


def arguments(id, scope, reopen):
    tenant, user, thread = scope
    target = Target.for_user(user, tenant=tenant) if user else Target.for_tenant(tenant)
    if thread:
        target = Target.for_thread(user, thread, tenant=tenant)
    return {"target": target, "operation_id": id, "reopen": reopen}


async def main(task):
    statuses = []
    async with Delenda.connect() as client:
        for id, owner in task["memories"]:
            writer = await client.writer(MemoryScope(*owner))
            await writer.remember(id, source_id=id, origin="user")
        for imported, requests in task["orders"]:
            if imported:
                statuses += await client.delete_many([Deletion(**arguments(*r)) for r in requests])
            else:
                statuses += [await client.delete(**arguments(*r)) for r in requests]
        for status in statuses if task["wait"] else ():
            await client.wait(status.operation_id)
    print(json.dumps({status.operation_id: status.created_at.isoformat() for status in statuses}))


if __name__ == "__main__":
    assert delenda.__file__.startswith(os.environ["PYTHONPATH"]), "this is not the release"
    asyncio.run(main(json.load(sys.stdin)))
