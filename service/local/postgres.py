"""A PostgreSQL server, with pgvector, that keeps all it has in one directory."""

import contextlib
import os
import secrets
import shutil
import signal
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

import psutil

from delenda.model.errors import LocalStackError
from delenda.service.local.process import (
    LOOPBACK,
    Child,
    free_port,
    hand_over,
    is_alive,
    require_free_port,
)
from delenda.service.local.programs import postgres_bin

_SUPERUSER = "postgres"
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
# By default the server logs failed statements and the values in them, which are people's data.
_QUIET_LOG = {
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class PostgresServer:
    """Listens on loopback only. It can be stopped or killed, and started again on the same port."""

    def __init__(
        self,
        directory: str | Path,
        *,
        port: int | None = None,
        major: int | None = None,
        settings: Mapping[str, str] = {},
    ) -> None:
        self.directory = Path(directory).resolve()
        self.port = port or free_port()
        self.log = self.directory / "postgres.log"
        self._data = self.directory / "data"
        self._password = self.directory / "password"
        self._major = major
        self._settings = dict(settings)
        self._child: Child | None = None

    @cached_property
    def bin(self) -> Path:
        """The folder of this server's programs. Existing data decides their major version."""
        if not self._data.exists():
            return postgres_bin(self._major)
        major = int((self._data / "PG_VERSION").read_text())
        if self._major not in (None, major):
            raise LocalStackError(
                f"{self._data} belongs to PostgreSQL {major}, not {self._major}; "
                "use another directory"
            )
        return postgres_bin(major)

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def url(self, database: str = "postgres") -> str:
        login = f"{_SUPERUSER}:{self._password.read_text()}"
        return f"postgresql://{login}@{LOOPBACK}:{self.port}/{quote(database, safe='')}"

    def start(self) -> Self:
        if self.pid:
            return self
        require_free_port("PostgreSQL", self.port)
        self.directory.mkdir(parents=True, exist_ok=True)
        if not self._data.exists():
            self._initialise()
        elif self._data.stat().st_uid == 0:  # As it is after root has copied or restored it.
            hand_over(self._data)
        self._clear_stale_lock()
        settings = {
            **_QUIET_LOG,
            **self._settings,
            "listen_addresses": LOOPBACK,
            "port": str(self.port),
            "unix_socket_directories": "",
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        self._child = self._program("PostgreSQL", "postgres", "-D", self._data, *options)
        self._child.start(self._ready)
        return self

    def stop(self) -> None:
        if self._child:
            self._child.stop()

    def kill(self) -> None:
        """Crash the server and every backend. The next start recovers from the WAL."""
        if self._child:
            self._child.kill()

    def _initialise(self) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half-made cluster.
        draft = self.directory / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        self._password.touch(mode=0o600)
        self._password.write_text(secrets.token_hex(24))
        hand_over(draft)
        hand_over(self._password)
        self._program(
            "PostgreSQL's initdb",
            "initdb",
            f"--pgdata={draft}",
            f"--username={_SUPERUSER}",
            f"--pwfile={self._password}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            f"--locale={_LOCALE}",
            *(["--no-sync"] if self._settings.get("fsync") == "off" else []),
        ).run()
        draft.rename(self._data)

    def _clear_stale_lock(self) -> None:
        """After a reboot another program may have the old process ID, which PostgreSQL would take
        for a running server. Every other stale lock it clears by itself."""
        lock = self._data / "postmaster.pid"
        with contextlib.suppress(FileNotFoundError, ValueError, psutil.Error):
            holder = psutil.Process(int(lock.read_text().partition("\n")[0]))
            if holder.name() != "postgres" or not is_alive(holder):
                lock.unlink()

    def _program(self, name: str, program: str, *arguments: str | Path) -> Child:
        # PGOPTIONS, PGDATA and the like describe some other server of the user's.
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PG")}
        return Child(
            name,
            [self.bin / program, *arguments],
            log=self.log,
            env={**inherited, "LC_ALL": _LOCALE},
            cwd=Path("/"),
            unprivileged=True,
            stop_signal=signal.SIGINT,  # Fast shutdown: does not wait for clients to leave.
            orphan_signal=signal.SIGQUIT,  # Immediate shutdown: takes the backends along.
        )

    def _ready(self) -> bool:
        """The test that pg_ctl makes: the lock file has our process ID and the word "ready"."""
        try:
            lines = (self._data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) >= 8 and lines[0] == str(self.pid) and lines[7].strip() == "ready"

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
