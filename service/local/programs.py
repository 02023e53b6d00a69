"""Find the programs that local servers need, or fetch them from conda-forge."""

import fcntl
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from delenda.model.errors import LocalStackError

OLDEST_POSTGRES = 15
DEFAULT_POSTGRES = 18
OLDEST_TEMPORAL_SERVER = (1, 28)

# Debian, Red Hat and Homebrew keep PostgreSQL's server programs off the PATH.
_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
)


def cache_directory() -> Path:
    chosen = os.environ.get("DELENDA_CACHE_DIR") or platformdirs.user_cache_dir("delenda")
    return Path(chosen).expanduser().resolve()


def fetch(*specs: str) -> Path:
    """The prefix of a cached conda-forge environment that satisfies these match specs."""
    wanted = sorted(specs)
    digest = hashlib.sha256(repr((sys.platform, platform.machine(), wanted)).encode()).hexdigest()
    name = re.split(r"[^\w-]", wanted[-1])[0]
    prefix = cache_directory() / "programs" / f"{name}-{digest[:12]}"
    # Packages have their prefix written into them, so it cannot be built aside and renamed.
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / f"{prefix.name}.lock").open("w") as lock:
            print(f"Fetching {', '.join(specs)} from conda-forge (once)", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                _download(prefix, wanted, lock.fileno())
                complete.touch()
    except OSError as error:
        raise LocalStackError(
            f"cannot write to {cache_directory()} ({error.strerror}); "
            "set DELENDA_CACHE_DIR to a folder of your own"
        ) from None
    return prefix


def _download(prefix: Path, specs: list[str], lock: int) -> None:
    module = "delenda.service.local.download"
    result = subprocess.run(
        [sys.executable, "-P", "-m", module, prefix, cache_directory(), *specs],
        stdout=subprocess.PIPE,
        text=True,
        pass_fds=[lock],  # Should we be killed, the lock lasts as long as the installer does.
    )
    if result.returncode:
        cause = result.stdout.strip() or f"exit status {result.returncode}"
        raise LocalStackError(
            f"cannot fetch {', '.join(specs)} from conda-forge ({cause}); "
            "check the network, or install the program yourself"
        )


def postgres_bin(major: int | None = None) -> Path:
    """The folder of `postgres` and `initdb`, with pgvector, at that major version if given."""
    for folder in _installed_postgres():
        found = postgres_major(folder)
        if found >= OLDEST_POSTGRES and major in (None, found) and _has_pgvector(folder):
            return folder
    return fetch(f"postgresql {major or DEFAULT_POSTGRES}.*", "pgvector") / "bin"


def postgres_major(folder: Path) -> int:
    """The major version of the server in that folder, or 0 if it does not run."""
    version = re.search(r"\(PostgreSQL\) (\d+)", _output(folder / "postgres", "--version"))
    return int(version[1]) if version else 0


def temporal_program() -> Path:
    """The `temporal` command, which holds the dev server."""
    if installed := shutil.which("temporal"):
        version = re.search(r"\(Server (\d+)\.(\d+)", _output(Path(installed), "--version"))
        if version and (int(version[1]), int(version[2])) >= OLDEST_TEMPORAL_SERVER:
            return Path(installed).absolute()
    return fetch("temporalio-cli") / "bin" / "temporal"


def _installed_postgres() -> Iterator[Path]:
    folders = [Path(found).resolve().parent] if (found := shutil.which("postgres")) else []
    for pattern in _POSTGRES_FOLDERS:
        folders += sorted(Path("/").glob(pattern), reverse=True)
    return (folder for folder in folders if (folder / "initdb").exists())


def _has_pgvector(folder: Path) -> bool:
    shared = _output(folder / "pg_config", "--sharedir")
    return bool(shared) and Path(shared, "extension", "vector.control").exists()


def _output(program: Path, option: str) -> str:
    try:
        return subprocess.run(
            [program, option], capture_output=True, text=True, check=True, timeout=30
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
