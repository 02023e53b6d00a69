"""`delenda` in a process of its own, forked from a server that has already imported it.

Importing takes far longer than most commands do, and the tests run hundreds.
"""

import asyncio
import multiprocessing
import os
import signal
import sys

from delenda.model import failpoints

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        "delenda.client",
        "delenda.service.worker.startup",
        "delenda.stores.postgres.store",
        "pytest",
        "rich.table",
        "typer",
    ]
)


class Forked:
    """The part of `asyncio.subprocess.Process` that tests use. Output is appended to files.

    With `die_at`, the process is killed without warning on reaching that fault point.
    """

    def __init__(self, arguments, *, env, cwd, stdout, stderr, die_at=None):
        details = [str(argument) for argument in arguments], env, cwd, stdout, stderr, die_at
        self._process = CONTEXT.Process(target=_run, args=details)
        self._process.start()
        self.pid, self.returncode, self._ended = self._process.pid, None, asyncio.Event()
        asyncio.get_running_loop().add_reader(self._process.sentinel, self._reap)

    def _reap(self):
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self.returncode = self._process.exitcode
        self._ended.set()

    async def wait(self):
        await self._ended.wait()
        return self.returncode

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _run(arguments, env, cwd, stdout, stderr, die_at):
    def die(point):
        if point == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for path, descriptor in ((stdout, 1), (stderr, 2)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    failpoints.listeners.append(die)
    sys.argv[1:] = arguments
    from delenda.service.cli import main

    main()
