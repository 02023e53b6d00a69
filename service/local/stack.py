"""PostgreSQL and Temporal side by side, with all their state in one directory."""

import fcntl
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import asyncpg

from delenda.model.errors import LocalStackError
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.process import free_port, run_blocking
from delenda.service.local.temporal import TemporalServer

_DATABASE = "delenda"


class LocalStack:
    """A context manager. `postgres`, `temporal` and `database_url` are set on entering it."""

    postgres: PostgresServer
    temporal: TemporalServer
    database_url: str

    def __init__(self, directory: str | Path, *, ui: bool = False) -> None:
        self.directory = Path(directory).resolve()
        self.keys_dir = self.directory / "keys"
        self._description = self.directory / "stack.json"
        self._ui = ui
        self._cleanup = ExitStack()

    def environment(self) -> dict[str, str]:
        """The settings that point a process in any folder at this stack."""
        return {
            "DELENDA_DATABASE_URL": self.database_url,
            "DELENDA_KEYS_DIR": str(self.keys_dir),
            "TEMPORAL_ADDRESS": self.temporal.address,
        }

    def failed(self) -> str | None:
        """The name of a server that is no longer running, if there is one."""
        if self.postgres.pid is None:
            return "PostgreSQL"
        return "Temporal" if self.temporal.pid is None else None

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            try:
                self._claim_directory(cleanup)
                self._start_servers(cleanup)
                self._describe()
            except OSError as error:
                raise LocalStackError(
                    f"cannot use {error.filename or self.directory} ({error.strerror}); "
                    "run this in a folder that you can write to"
                ) from None
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _claim_directory(self, cleanup: ExitStack) -> None:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.directory.stat().st_uid != os.geteuid():
            raise LocalStackError(
                f"{self.directory} belongs to another account; run this as its owner"
            )
        # The kernel drops this lock when we die, so there is never a stale one.
        lock = cleanup.enter_context((self.directory / "lock").open("a"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LocalStackError(
                f"a stack is already running in {self.directory}; use that one, or stop it first"
            ) from None
        self.directory.chmod(0o700)
        if not (ignore := self.directory / ".gitignore").exists():
            ignore.write_text("*\n")

    def _start_servers(self, cleanup: ExitStack) -> None:
        postgres_port, temporal_port, ui_port = self._last_ports()
        self.postgres = PostgresServer(self.directory / "postgres", port=free_port(postgres_port))
        self.temporal = TemporalServer(
            self.directory / "temporal",
            port=free_port(temporal_port),
            ui=self._ui,
            ui_port=free_port(ui_port),
        )
        # Downloads come one after the other and in this thread, where Ctrl-C can end them.
        _ = self.postgres.bin, self.temporal.program
        cleanup.callback(self.postgres.stop)
        cleanup.callback(self.temporal.stop)
        with ThreadPoolExecutor(1) as pool:
            temporal_started = pool.submit(self.temporal.start)
            self.postgres.start()
            run_blocking(self._create_database())
            temporal_started.result()
        self.database_url = self.postgres.url(_DATABASE)

    def _last_ports(self) -> tuple[int | None, int | None, int | None]:
        try:
            last = json.loads(self._description.read_bytes())
            return (
                urlsplit(last["database_url"]).port,
                urlsplit(f"//{last['temporal_address']}").port,
                urlsplit(last["temporal_ui_url"] or "").port,
            )
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None, None, None  # Nothing else is read from the file, and it is written anew.

    async def _create_database(self) -> None:
        try:
            # Spelled out, or the user's PGSSLMODE would apply to a server that has no TLS.
            connection = await asyncpg.connect(self.postgres.url(), ssl=False)
            try:
                exists = "SELECT true FROM pg_database WHERE datname = $1"
                if not await connection.fetchval(exists, _DATABASE):
                    await connection.execute(f"CREATE DATABASE {_DATABASE}")
            finally:
                await connection.close()
        except (asyncpg.PostgresError, ConnectionError):
            raise LocalStackError(
                f"cannot open the database {_DATABASE}; see {self.postgres.log}"
            ) from None

    def _describe(self) -> None:
        description = {
            "database_url": self.database_url,
            "keys_dir": str(self.keys_dir),
            "temporal_address": self.temporal.address,
            "temporal_ui_url": self.temporal.ui_url,
        }
        draft = self._description.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(description, indent=2) + "\n")
        draft.replace(self._description)
