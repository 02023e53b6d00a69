"""Temporal over TLS, and each wrong setting named by the worker and by `check`."""

from dataclasses import replace

import pytest

from delenda import ConfigError, Delenda, Target, Unavailable
from delenda.engine.temporal_client import connect_temporal, temporal_findings
from delenda.model.environment import Environment
from delenda.service.local.process import LOOPBACK, free_port
from delenda.service.worker.startup import running_worker
from support.proxies import Authority, tls_relay
from support.system import System

CA, CERT, KEY = (f"TEMPORAL_TLS_{n}_PATH" for n in ("SERVER_CA_CERT", "CLIENT_CERT", "CLIENT_KEY"))


@pytest.fixture
async def mutual_tls(temporal, tmp_path, monkeypatch):
    """The address of a Temporal that wants a client certificate, with settings that suit it."""
    authority = Authority(tmp_path)
    Authority(tmp_path, "stranger")
    for name, path in zip((CA, CERT, KEY), (authority.path, *authority.issue("us")), strict=True):
        monkeypatch.setenv(name, str(path))
    server = authority.issue("localhost")
    async with tls_relay(temporal.port, *server, client_authority=authority.path) as port:
        yield f"localhost:{port}"


def at(address, folder):
    return Environment("", folder, folder, temporal_address=address)


async def test_a_deletion_completes_over_mutual_tls(ledger_settings, mutual_tls):
    async with System(replace(ledger_settings, temporal_address=mutual_tls)) as system:
        await system.start_worker()
        assert (await system.delete(Target.for_user("u1"))).state == "completed"
        assert [finding.code for finding in await system.client.check()] == ["NO_JOURNAL"]


@pytest.mark.parametrize(
    ("name", "file", "cause"),
    [(CA, "stranger.crt", f"not trusted; check {CA}"), (CA, "x", "file"), (KEY, "us.crt", KEY)],
)
async def test_a_bad_certificate_is_named(mutual_tls, tmp_path, monkeypatch, name, file, cause):
    monkeypatch.setenv(name, str(tmp_path / file))
    with pytest.raises(ConfigError, match=cause):
        await connect_temporal(at(mutual_tls, tmp_path))


async def test_a_missing_client_certificate_is_suspected(mutual_tls, tmp_path, monkeypatch):
    monkeypatch.delenv(CERT)
    monkeypatch.delenv(KEY)
    with pytest.raises((ConfigError, Unavailable), match=r"certificate"):
        await connect_temporal(at(mutual_tls, tmp_path))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("TEMPORAL_NAMESPACE", "typo", "no namespace 'typo'"),
        ("TEMPORAL_API_KEY", "", "TEMPORAL_API_KEY is empty"),
        ("TEMPORAL_API_KEY", "key", "does not speak TLS"),
    ],
)
async def test_a_wrong_setting_is_named_by_the_worker_and_by_check(
    ledger_settings, temporal, monkeypatch, name, value, cause
):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=cause):
        async with running_worker(replace(ledger_settings, temporal_address=temporal.address)):
            pass
    async with Delenda.connect(
        database_url=ledger_settings.database_url,
        keys_dir=ledger_settings.keys_dir,
        temporal_address=temporal.address,
    ) as client:
        assert [f.level for f in await client.check() if cause in f.message] == ["error"]


async def test_an_outage_is_a_warning_and_no_temporal_at_all_is_nothing(tmp_path):
    (finding,) = await temporal_findings(at(f"{LOOPBACK}:{free_port()}", tmp_path))
    assert (finding.level, finding.code) == ("warning", "NO_TEMPORAL")
    assert await temporal_findings(at(None, tmp_path)) == []
