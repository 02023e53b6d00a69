"""The cache's bookkeeping, with the download replaced. Every server test uses the real one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from delenda.model.errors import LocalStackError
from delenda.service.local import programs


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    seen = []

    def download(prefix, specs, lock):
        seen.append(specs)
        (prefix / "bin").mkdir(parents=True)

    monkeypatch.setenv("DELENDA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "_POSTGRES_FOLDERS", ())
    monkeypatch.setattr(programs, "_download", download)
    return seen


def install(path, output):
    path.write_text(f"#!/bin/sh\necho '{output}'\n")
    path.chmod(0o755)


def test_callers_at_once_and_later_share_one_download(downloads):
    together = threading.Barrier(8)

    def fetch(_):
        together.wait()
        return programs.fetch("a", "b")

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(fetch, range(8))) == {programs.fetch("b", "a")}
    assert downloads == [["a", "b"]]


def test_a_half_finished_download_is_started_afresh(downloads, monkeypatch):
    def interrupted(prefix, specs, lock):
        (prefix / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(programs, "_download", interrupted)
        programs.fetch("a")
    prefix = programs.fetch("a")
    assert (prefix / "bin").exists()
    assert not (prefix / "half").exists()


def test_a_cache_that_cannot_be_written_names_its_setting(downloads, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(LocalStackError, match="DELENDA_CACHE_DIR"):
        programs.fetch("a")


@pytest.mark.parametrize(
    ("version", "pgvector", "major", "fetched"),
    [
        ("16.4", True, None, None),
        ("16.4", True, 16, None),
        ("16.4", True, 15, "postgresql 15.*"),
        ("16.4", False, None, "postgresql 18.*"),
        ("14.9", True, None, "postgresql 18.*"),
    ],
)
def test_an_installed_postgres_is_used_only_if_suitable(
    downloads, tmp_path, version, pgvector, major, fetched
):
    install(tmp_path / "postgres", f"postgres (PostgreSQL) {version}")
    install(tmp_path / "initdb", "")
    install(tmp_path / "pg_config", tmp_path)
    if pgvector:
        (tmp_path / "extension").mkdir()
        (tmp_path / "extension" / "vector.control").touch()
    assert (programs.postgres_bin(major) == tmp_path) == (fetched is None)
    assert downloads == ([["pgvector", fetched]] if fetched else [])


@pytest.mark.parametrize(("server", "suitable"), [("1.31.0", True), ("1.22.4", False)])
def test_an_installed_temporal_is_used_only_if_recent(downloads, tmp_path, server, suitable):
    install(tmp_path / "temporal", f"temporal version 0.0.0-DEV (Server {server}, UI 2.49.1)")
    assert (programs.temporal_program() == tmp_path / "temporal") == suitable
