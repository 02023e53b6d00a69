"""`BlockingDelenda`: each call runs the async client's method of that name, and waits for it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager
from copy import copy
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from weakref import WeakSet

from delenda.blocking.lease import hold_lease
from delenda.blocking.loop import ClientLoop, Connect
from delenda.client import Delenda
from delenda.lease import DEFAULT_SECONDS, Lease
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.errors import InvalidInput, WrongState
from delenda.model.status import DeletionStatus
from delenda.model.target import MemoryScope, Target

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    @wraps(method)
    def call(self: BlockingDelenda | BlockingWriter, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if kwargs.get("connection") is not None:
            raise InvalidInput("a blocking client cannot join your transaction; call it afterwards")
        loop, wrapped = self._open()
        return loop.run(method(wrapped, *args, **kwargs))

    return call


class _Connections:
    """The loop of whichever process asks, which is started when first needed."""

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._lock = threading.Lock()
        self._loop: ClientLoop | None = None
        self._closed = False
        _ALL.add(self)

    def open(self) -> ClientLoop:
        with self._lock:
            if self._closed:
                raise WrongState("this client is closed")
            self._loop = self._loop or ClientLoop(self._connect)
            return self._loop

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._loop:
            self._loop.close()

    def start_afresh(self) -> None:
        if self._loop:
            self._loop.abandon()
        # Another thread may have held the lock at the moment of the fork.
        self._lock, self._loop = threading.Lock(), None


def _after_fork() -> None:
    for connections in _ALL:
        connections.start_afresh()


_ALL: WeakSet[_Connections] = WeakSet()
os.register_at_fork(after_in_child=_after_fork)


class BlockingDelenda:
    """`Delenda` without `await`. Make one for the process, with the arguments of `connect`.

    It connects on first use. Threads may share it, and a forked child connects for itself.
    """

    def __init__(
        self,
        *,
        database_url: str | None = None,
        keys_dir: str | Path | None = None,
        config: str | Path | None = None,
        temporal_address: str | None = None,
        actor: str | None = None,
    ) -> None:
        self._connections = _Connections(
            partial(
                Delenda.connect,
                database_url=database_url,
                keys_dir=keys_dir,
                config=config,
                temporal_address=temporal_address,
                actor=actor,
            )
        )
        self._acting: tuple[tuple[str, str | None], ...] = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel the calls under way, and disconnect. A process may also just exit."""
        self._connections.close()

    def acting_as(self, actor: str, *, tenant: str | None = None) -> BlockingDelenda:
        """The same connections, for another actor. With `tenant`, other tenants do not exist."""
        other = copy(self)
        other._acting = (*self._acting, (actor, tenant))
        return other

    def watch(self, operation_id: str, timeout: float | None = None) -> Iterator[DeletionStatus]:
        """Like `wait`, but yields each change on the way."""
        loop, client = self._open()
        changes = client.watch(operation_id, timeout)

        async def change() -> DeletionStatus | None:
            return await anext(changes, None)

        while status := loop.run(change()):
            yield status

    def lease(
        self, scope: MemoryScope, *, seconds: float = DEFAULT_SECONDS, generation: int | None = None
    ) -> AbstractContextManager[Lease]:
        """As `Delenda.lease`. A thread cannot be interrupted, so call `check` between writes."""
        loop, client = self._open()
        return hold_lease(loop, client.lease(scope, seconds=seconds, generation=generation))

    def writer(self, scope: MemoryScope) -> BlockingWriter:
        """The memory ledger, pinned to this exact scope and its present generation."""
        loop, client = self._open()
        return BlockingWriter(loop, loop.run(client.writer(scope)))

    def jwks(self) -> dict[str, Any]:
        """The public keys that verify receipts, retired ones too."""
        return self._open()[1].jwks()

    def seal(self, target: Target) -> str:
        """The target as a text that only this installation can read."""
        return self._open()[1].seal(target)

    def _open(self) -> tuple[ClientLoop, Delenda]:
        loop = self._connections.open()
        client = loop.client
        for actor, tenant in self._acting:
            client = client.acting_as(actor, tenant=tenant)
        return loop, client

    delete = _blocking(Delenda.delete)
    delete_many = _blocking(Delenda.delete_many)
    status = _blocking(Delenda.status)
    wait = _blocking(Delenda.wait)
    timeline = _blocking(Delenda.timeline)
    retry = _blocking(Delenda.retry)
    retry_all = _blocking(Delenda.retry_all)
    cancel = _blocking(Delenda.cancel)
    imports = _blocking(Delenda.imports)
    cancel_import = _blocking(Delenda.cancel_import)
    withdraw = _blocking(Delenda.withdraw)
    pause = _blocking(Delenda.pause)
    paused = _blocking(Delenda.paused)
    resume = _blocking(Delenda.resume)
    ack = _blocking(Delenda.ack)
    waive = _blocking(Delenda.waive)
    hold = _blocking(Delenda.hold)
    release = _blocking(Delenda.release)
    holds = _blocking(Delenda.holds)
    reopen = _blocking(Delenda.reopen)
    receipt = _blocking(Delenda.receipt)
    receipts = _blocking(Delenda.receipts)
    preview = _blocking(Delenda.preview)
    map = _blocking(Delenda.map)
    check = _blocking(Delenda.check)
    recheck = _blocking(Delenda.recheck)
    replay = _blocking(Delenda.replay)
    decide_replay = _blocking(Delenda.decide_replay)
    dead_letters = _blocking(Delenda.dead_letters)
    retry_dead_letter = _blocking(Delenda.retry_dead_letter)
    list = _blocking(Delenda.list)


class BlockingWriter:
    """`MemoryWriter` without `await`. It belongs to the process that opened it."""

    def __init__(self, loop: ClientLoop, writer: MemoryWriter) -> None:
        self._loop = loop
        self._writer = writer

    @property
    def scope(self) -> MemoryScope:
        return self._writer.scope

    @property
    def generation(self) -> int:
        return self._writer.generation

    def _open(self) -> tuple[ClientLoop, MemoryWriter]:
        return self._loop, self._writer

    propose = _blocking(MemoryWriter.propose)
    remember = _blocking(MemoryWriter.remember)
    propose_many = _blocking(MemoryWriter.propose_many)
    remember_many = _blocking(MemoryWriter.remember_many)
    ingest = _blocking(MemoryWriter.ingest)
    capture = _blocking(MemoryWriter.capture)
    relate = _blocking(MemoryWriter.relate)
    confirm = _blocking(MemoryWriter.confirm)
    quarantine = _blocking(MemoryWriter.quarantine)
    expire = _blocking(MemoryWriter.expire)
    retract = _blocking(MemoryWriter.retract)
    supersede = _blocking(MemoryWriter.supersede)
    advance_epoch = _blocking(MemoryWriter.advance_epoch)
    set_retention = _blocking(MemoryWriter.set_retention)
    forget = _blocking(MemoryWriter.forget)
    erase = _blocking(MemoryWriter.erase)
    forget_epochs = _blocking(MemoryWriter.forget_epochs)
    purge_payloads = _blocking(MemoryWriter.purge_payloads)
    recall = _blocking(MemoryWriter.recall)
    read = _blocking(MemoryWriter.read)
    job = _blocking(MemoryWriter.job)
    payload_readback = _blocking(MemoryWriter.payload_readback)
    read_scope = _blocking(MemoryWriter.read_scope)
    tombstones = _blocking(MemoryWriter.tombstones)
    current_epoch = _blocking(MemoryWriter.current_epoch)
    get = _blocking(MemoryWriter.get)
    relations = _blocking(MemoryWriter.relations)
    audit_trail = _blocking(MemoryWriter.audit_trail)
