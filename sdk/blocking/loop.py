"""An event loop on a thread of its own, which other threads hand their calls to."""

from __future__ import annotations

import asyncio
import ctypes
import os
import threading
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any, TypeVar

from delenda.client import Delenda
from delenda.model.errors import WrongState

T = TypeVar("T")

Connect = Callable[[], AbstractAsyncContextManager[Delenda]]


class ClientLoop:
    """One process's async client, with the loop that its connections belong to."""

    def __init__(self, connect: Connect) -> None:
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._exits = AsyncExitStack()
        self._closing = False
        self._handing_over = threading.Lock()
        self._thread = threading.Thread(target=self._loop.run_forever, name="delenda", daemon=True)
        self._thread.start()
        try:
            self.client = self.run(self._exits.enter_async_context(connect()))
        except BaseException:
            self.close()
            raise

    @property
    def is_ours(self) -> bool:
        """False in a forked child, which has the loop's memory but not its thread."""
        return self._pid == os.getpid()

    def run(self, call: Coroutine[Any, Any, T]) -> T:
        if not self.is_ours:
            call.close()
            raise WrongState("this was opened before the process forked; open it again")
        with self._handing_over:
            if self._closing:
                call.close()
                raise WrongState("this client is closed")
            future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return future.result()
        finally:
            # The caller may have been interrupted, as by Ctrl-C or Celery's time limit.
            future.cancel()

    def close(self) -> None:
        with self._handing_over:
            if self._closing:
                return
            self._closing = True
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def abandon(self) -> None:
        """Keep a forked child from ever finalising the connections, even as it exits.

        They share the parent's sockets, and a finaliser would tell the server goodbye on them.
        """
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))

    async def _shut_down(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._exits.aclose()
        await self._loop.shutdown_default_executor()
