"""A journal on a network volume. None can be mounted here, so their ways are imitated."""

import errno
import os
from pathlib import Path

import pytest

from delenda import ConfigError
from delenda.engine.setup import set_up
from delenda.ledger.journal.storage import Folder


def test_a_segment_that_nfs_remembers_as_absent_is_found(tmp_path, monkeypatch):
    """As nfs(5) has it: a failed look-up is kept until the client sees that the folder changed."""
    absent, read_bytes, os_open = set(), Path.read_bytes, os.open

    def cached_read(path):
        if path in absent or not path.exists():
            absent.add(path)
            raise FileNotFoundError(path)
        return read_bytes(path)

    def revalidating_open(path, *arguments, **options):
        if path == tmp_path:
            absent.clear()
        return os_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "read_bytes", cached_read)
    monkeypatch.setattr(os, "open", revalidating_open)
    assert Folder(tmp_path).read("1.journal") is None
    (tmp_path / "1.journal").write_bytes(b"from another machine")
    assert Folder(tmp_path).read("1.journal") == b"from another machine"


async def test_setup_refuses_a_volume_without_hard_links(ledger_settings, tmp_path, monkeypatch):
    def link(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    (share := tmp_path / "share").mkdir()
    ledger_settings.config_path.write_text('journal = "share/journal"')
    await set_up(ledger_settings)
    monkeypatch.setattr(os, "link", link)
    with pytest.raises(ConfigError, match="no hard links"):
        await set_up(ledger_settings)
    assert list(share.iterdir()) == []
