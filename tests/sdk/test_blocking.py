import asyncio
import inspect
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from delenda import (
    BlockingDelenda,
    BlockingWriter,
    Delenda,
    LeaseLost,
    MemoryScope,
    MemoryWriter,
    NotFound,
    ScopeFenced,
    Target,
    WouldDeadlock,
    WrongState,
)
from support.servers import eventually

ANN, BOB = MemoryScope(user="ann"), MemoryScope(user="bob")

# As gunicorn and Celery do it: use the client, fork, and use it on both sides.
FORKING = """
import gc, os, sys
from delenda import BlockingDelenda, MemoryScope, Target, WrongState

client = BlockingDelenda()

def delete(user):
    client.writer(MemoryScope(user=user)).remember("tea", source_id="s")
    client.delete(Target.for_user(user), operation_id=user)
    print(user, client.wait(user, timeout=60).outcome, flush=True)

delete("before")
with client.lease(MemoryScope(user="bob")) as lease:
    bob = client.writer(MemoryScope(user="bob"))
    bob.remember("tea", source_id="s")
    if (child := os.fork()) == 0:
        try:
            bob.recall("tea")
        except WrongState:
            del bob
            gc.collect()
            delete("child")
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
    lease.check()
    print(bob.recall("tea").answer, flush=True)
delete("after")
"""


@pytest.fixture
async def blocking(system):
    settings = system.settings
    client = BlockingDelenda(
        database_url=system.url,
        keys_dir=settings.keys_dir,
        config=settings.config_path,
        temporal_address=settings.temporal_address,
    )
    yield client
    await asyncio.to_thread(client.close)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(BlockingDelenda, Delenda), (BlockingWriter, MemoryWriter)]
)
def test_every_method_has_a_blocking_twin(ours, theirs):
    names = {name for name in vars(theirs) if not name.startswith("_")} - {"connect", "open"}
    assert names - set(vars(ours)) == set()
    assert not any(inspect.iscoroutinefunction(getattr(ours, name)) for name in names)


async def test_threads_share_one_client(blocking):
    def delete(user):
        blocking.writer(MemoryScope(user=user)).remember("tea", source_id="s")
        blocking.acting_as("support").delete(Target.for_user(user), operation_id=user)
        *_, last = blocking.watch(user, timeout=60)
        return last.outcome, blocking.timeline(user)[0].actor

    def use():
        bob = blocking.writer(BOB)
        bob.remember("tea", source_id="s")
        with ThreadPoolExecutor(4) as threads:
            assert set(threads.map(delete, "wxyz")) == {("erased", "support")}
        assert bob.recall("tea").known
        with pytest.raises(NotFound):
            blocking.acting_as("other", tenant="globex").status("w")
        blocking.close()
        with pytest.raises(WrongState, match="closed"):
            blocking.list()

    await asyncio.to_thread(use)


async def test_forked_child_connects_for_itself_and_leaves_the_parents_connections(system):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-W", "ignore::DeprecationWarning", "-c", FORKING),
        env=system.environment(),
        cwd=system.folder,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    out, _ = await process.communicate()
    assert out.decode().splitlines() == ["before erased", "child erased", "tea", "after erased"]


async def test_lease_holds_up_the_drain_and_tells_its_thread_when_it_is_lost(system, blocking):
    loop = asyncio.get_running_loop()

    def wait_for(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    async def is_lost(lease):
        try:
            lease.check()
        except LeaseLost:
            return True

    def use():
        with blocking.lease(ANN):
            blocking.delete(Target.for_user("ann"), operation_id="op")
            wait_for(system.until("op", "draining"))
            with pytest.raises(WouldDeadlock):
                blocking.wait("op")
        assert blocking.wait("op", timeout=60).state == "completed"
        with pytest.raises(ScopeFenced), blocking.lease(ANN):
            pass
        with pytest.raises(LeaseLost), blocking.lease(BOB, seconds=4) as lease:
            lease.check()
            wait_for(forget_leases())
            wait_for(eventually(lambda: is_lost(lease)))

    async def forget_leases():
        async with system.client._ledger.database.connection() as connection:
            await connection.execute("DELETE FROM delenda.leases")

    await asyncio.to_thread(use)
