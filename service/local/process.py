"""What any local server needs: a port, and a child process that never outlives us."""

import asyncio
import contextlib
import os
import pwd
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil

from delenda.model.errors import LocalStackError

LOOPBACK = "127.0.0.1"

_T = TypeVar("_T")
_POLL_SECONDS = 0.05
# Below the range that systems give to outgoing connections, one of which could otherwise take a
# server's port while it restarts.
_PORTS = range(12000, 32000)
_handed_out: set[int] = set()


def port_is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def free_port(preferred: int | None = None) -> int:
    """The preferred loopback port if it is free, or else one that we have not given out before."""
    port = preferred
    while port is None or not port_is_free(port):
        port = random.SystemRandom().choice([p for p in _PORTS if p not in _handed_out])
    _handed_out.add(port)
    return port


def port_is_open(port: int) -> bool:
    """Whether something accepts connections on that loopback port."""
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def require_free_port(name: str, port: int) -> None:
    if not port_is_free(port):
        raise LocalStackError(f"{name} cannot listen on port {port}; stop what is using it")


def run_blocking(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """Run a coroutine to its end, whether or not this thread has a running event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def _unprivileged_account() -> tuple[int, int] | None:
    if os.geteuid() != 0:
        return None
    nobody = pwd.getpwnam("nobody")
    return nobody.pw_uid, nobody.pw_gid


def hand_over(path: Path) -> None:
    """Let an `unprivileged` child write to this file or tree. Does nothing unless we are root."""
    if account := _unprivileged_account():
        for entry in (path, *path.rglob("*")):
            os.chown(entry, *account, follow_symlinks=False)


class Child:
    """A program with its output in a log file. It can be started again after it has ended.

    It has its own session, so a terminal's Ctrl-C reaches only us. On Linux it gets
    `orphan_signal` when we die. `env` is the whole environment; the default is ours. With
    `unprivileged`, root runs it as `nobody`: give it what it must write to with `hand_over`.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        log: Path,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        unprivileged: bool = False,
        stop_signal: signal.Signals = signal.SIGTERM,
        orphan_signal: signal.Signals = signal.SIGKILL,
    ) -> None:
        self.name = name
        self.log = log
        self._command = command
        self._env = env
        self._cwd = cwd
        self._account = _unprivileged_account() if unprivileged else None
        self._stop_signal = stop_signal
        self._orphan_signal = orphan_signal
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self.pid is not None

    @property
    def pid(self) -> int | None:
        """The process ID while it runs."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def start(self, ready: Callable[[], object] | None = None, *, timeout: float = 120) -> Self:
        """Start it unless it is running, and wait until `ready()` is true if that is given."""
        if not self.running:
            spawned: Future[subprocess.Popen[bytes]] = Future()
            threading.Thread(target=self._parent, args=[spawned], daemon=True).start()
            self._process = spawned.result()
        if ready:
            self.wait_until(ready, timeout=timeout)
        return self

    def _parent(self, spawned: Future[subprocess.Popen[bytes]]) -> None:
        # Linux sends the orphan signal when the spawning *thread* ends, so this one stays.
        launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py"))]
        account = ":".join(map(str, self._account)) if self._account else "-"
        arguments = [str(os.getpid()), str(self._orphan_signal.value), account]
        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("ab") as log:
                process = subprocess.Popen(
                    [*launcher, *arguments, *self._command],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=self._env,
                    cwd=self._cwd,
                    start_new_session=True,
                )
        except Exception as error:
            spawned.set_exception(error)
        else:
            spawned.set_result(process)
            process.wait()

    def wait_until(self, ready: Callable[[], object], *, timeout: float = 120) -> None:
        """Wait until `ready()` is true. On any other outcome the child is not left running."""
        deadline = time.monotonic() + timeout
        try:
            while True:
                ended = not self.running  # Asked first, since ending may be what `ready` awaits.
                if ready():
                    return
                if ended:
                    raise LocalStackError(f"{self.name} ended as it started; see {self.log}")
                if time.monotonic() > deadline:
                    raise LocalStackError(
                        f"{self.name} was not ready after {timeout:g} s; see {self.log}"
                    )
                time.sleep(_POLL_SECONDS)
        except BaseException:
            self.kill()
            raise

    def run(self, *, timeout: float = 120) -> None:
        """Run a program that ends by itself, and require that it succeeds."""
        self.start().wait_until(lambda: not self.running, timeout=timeout)
        if self._process and self._process.returncode:
            raise LocalStackError(f"{self.name} failed; see {self.log}")

    def stop(self, *, timeout: float = 30) -> None:
        """Ask it to end, and kill it if it has not within the timeout."""
        if self._process is None:
            return
        try:
            self._process.send_signal(self._stop_signal)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout)
        finally:
            self.kill()

    def kill(self) -> None:
        """SIGKILL it and all its descendants, as a crash of the machine would."""
        if self._process is None or not self.running:
            return
        family: list[psutil.Process] = []
        with contextlib.suppress(psutil.NoSuchProcess):
            # Frozen, it starts no more children. They may have left its process group.
            leader = psutil.Process(self._process.pid)
            leader.suspend()
            family = leader.children(recursive=True)
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        self._process.kill()
        self._process.wait()
        while any(map(is_alive, family)):
            time.sleep(_POLL_SECONDS)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()


def is_alive(process: psutil.Process) -> bool:
    """Zombies count as dead: in a container there may be nothing that reaps them."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
