"""Where the journal's segments are kept: written once, never changed."""

from __future__ import annotations

import errno
import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

_NAME = re.compile(r"(\d{12})\.journal")


class NoHardLinks(OSError):
    """Only a link makes a file appear whole without replacing another. SMB and FAT have none."""


class JournalStorage(Protocol):
    """Every method blocks, and raises OSError if the place cannot be used."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None:
        """Whole and durable on return. Raises FileExistsError rather than replace."""

    def names(self) -> Iterable[str]: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self._path / name).read_bytes()
        try:
            # An NFS client remembers that a file was absent. Opening its folder makes it ask again.
            os.close(os.open(self._path, os.O_RDONLY))
            return (self._path / name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        if name != segment_name(1):
            self._path.stat()  # A folder that has gone is an outage, and must not be made again.
        write_once(self._path / name, data)

    def names(self) -> Iterable[str]:
        return (path.name for path in self._path.glob("*.journal"))

    def try_write(self) -> None:
        """Raise OSError if this volume cannot take a segment. Nothing is left, not even the folder.

        Whoever sets up may not be the workers' user, who could not use a folder made here.
        """
        nearest = next(folder for folder in (self._path, *self._path.parents) if folder.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".delenda-") as trial:
            write_once(Path(trial, "trial"), b"")


def segment_name(number: int) -> str:
    return f"{number:012}.journal"


def last_number(storage: JournalStorage) -> int:
    matches = map(_NAME.fullmatch, storage.names())
    return max((int(match[1]) for match in matches if match), default=0)


def write_once(path: Path, data: bytes) -> None:
    """The file appears whole, private and durable, or FileExistsError is raised."""
    if path.exists():
        raise FileExistsError(path)
    new_folders = [folder for folder in path.parents if not folder.exists()]
    for folder in reversed(new_folders):
        folder.mkdir(mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(data)
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS):
                raise
            raise NoHardLinks(error.errno, "its volume has no hard links") from None
    for made in (path, *new_folders):
        descriptor = os.open(made.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
