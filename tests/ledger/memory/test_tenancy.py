import asyncio
from dataclasses import replace
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg
import pytest
from typer.testing import CliRunner

from delenda.ledger import leases
from delenda.ledger.ledger import Ledger, set_up_ledger
from delenda.ledger.memory.tenancy import grant_application_role
from delenda.ledger.requests.notes import SealedNotes
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError, NotFound, WrongState
from delenda.model.target import MemoryScope, Target
from delenda.service.cli import app
from delenda.stores.base import StoreBlocked


async def new_role(admin, url):
    name = f'App "{uuid4().hex}'
    quoted = '"' + name.replace('"', '""') + '"'
    await admin.execute(f"CREATE ROLE {quoted} LOGIN PASSWORD 'test'")
    parts = urlsplit(url)
    login = name.replace(" ", "%20").replace('"', "%22")
    return name, quoted, f"postgresql://{login}:test@{parts.hostname}:{parts.port}{parts.path}"


async def fill(memory, tenant):
    """A row in every table that holds tenants' rows."""
    request = await memory.fence(Target.for_tenant(tenant))
    await memory.finish(request, reopen=True)
    await SealedNotes(memory.ledger, request.request_id, "app").add("keys", ["1"])
    await memory.sql("INSERT INTO delenda.receipts VALUES ($1, 1, '')", request.request_id)
    await memory.sql(
        "INSERT INTO delenda.events (request_id, kind) VALUES ($1, 'test')", request.request_id
    )
    writer = await memory.writer(tenant=tenant)
    first = {"content": "tea", "source_id": "s", "origin": "user", "embedding": [1]}
    await writer.remember(**first)
    await writer.purge_payloads("op")
    record = await writer.propose(**first)
    await writer.confirm(record.record_id)
    await writer.remember(**first, evidence=[record.record_id])
    await writer.capture([{"role": "user", "content": "hello"}], None)
    await writer.capture([{"role": "user", "content": "hello"}], None, source_id="copy")
    await writer.advance_epoch()
    await leases.take(memory.ledger, MemoryScope(tenant, "bob"), 60)
    await memory.hold(Target.for_user("bob", tenant=tenant))


async def test_application_role_sees_no_other_tenants_rows(memory, ledger_settings, connect):
    url = ledger_settings.database_url
    admin = await connect(url)
    tables = await admin.fetch(
        "SELECT tablename FROM pg_policies WHERE policyname = 'own_tenant' ORDER BY 1"
    )
    assert len(tables) >= 20

    async def rows(connection):
        return [
            {row[0] for row in await connection.fetch(f"SELECT t::text FROM delenda.{table} t")}
            for (table,) in tables
        ]

    await fill(memory, "acme")
    acme = await rows(admin)
    await fill(memory, "globex")
    globex = [every - own for every, own in zip(await rows(admin), acme, strict=True)]
    assert all(acme[n] and globex[n] for n, (t,) in enumerate(tables) if t.startswith("memory_"))

    bound_name, _, bound_url = await new_role(admin, url)
    pooled_name, _, pooled_url = await new_role(admin, url)
    env = {"DELENDA_DATABASE_URL": url, "DELENDA_KEYS_DIR": str(ledger_settings.keys_dir)}

    async def roles(*arguments):
        return await asyncio.to_thread(CliRunner().invoke, app, ["roles", *arguments], env=env)

    assert (await roles("grant", bound_name, "--tenant", "acme")).exit_code == 0
    assert (await roles("grant", bound_name)).exit_code == 2
    assert (await roles("grant", pooled_name, "--unbound")).exit_code == 0
    key = (await roles("tenant-key", "globex")).stdout.strip()
    bound, pooled = await connect(bound_url), await connect(pooled_url)
    assert await rows(bound) == acme
    assert not any(await rows(pooled))
    assert await pooled.fetch("SELECT tenant_key FROM delenda.application_roles") == [(None,)]
    for setting, seen in [(key, globex), ("", [set()] * len(acme))]:
        for connection in (bound, pooled):
            await connection.execute("SELECT set_config('delenda.tenant_key', $1, false)", setting)
        assert (await rows(bound), await rows(pooled)) == (acme, seen)
    for statement in (
        "DELETE FROM delenda.memory_payloads",
        "UPDATE delenda.application_roles SET tenant_key = NULL",
        "SELECT delenda.memory_clear('{1,2}', 'x')",
        "SELECT delenda.memory_held('{1,2}')",
        "SELECT delenda.grant_application_role(current_user)",
    ):
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await bound.execute(statement)

    with pytest.raises(WrongState, match="does not bind"):
        await grant_application_role(memory.ledger, "postgres")
    with pytest.raises(NotFound):
        await grant_application_role(memory.ledger, "nobody")


async def test_role_that_policies_hide_rows_from_never_reads_empty(
    memory, memory_on, ledger_settings, connect
):
    await (await memory.writer()).remember("tea", source_id="s", origin="user")
    admin = await connect(ledger_settings.database_url)
    _, role, url = await new_role(admin, ledger_settings.database_url)
    for what in ("SCHEMA", "ALL TABLES IN SCHEMA", "ALL FUNCTIONS IN SCHEMA"):
        await admin.execute(f"GRANT ALL ON {what} delenda, delenda_guard TO {role}")
    limited = memory_on(await Ledger.open(replace(ledger_settings, database_url=url)))
    try:
        with pytest.raises(ConfigError, match="owner"):
            await limited.writer()
        request = await memory.fence(Target.for_tenant("acme"))
        for step in (limited.store.purge, limited.store.readback):
            with pytest.raises(StoreBlocked, match="owner"):
                await step(request)
    finally:
        await limited.ledger.close()


async def test_ledger_works_on_postgresql_15_for_an_owner_who_cannot_add_pgvector(
    postgres15, new_database, connect, memory_on, tmp_path
):
    admin_url = await new_database(server=postgres15)
    admin = await connect(admin_url)
    _, role, url = await new_role(admin, admin_url)
    await admin.execute(f"ALTER DATABASE {urlsplit(url).path[1:]} OWNER TO {role}")
    settings = Environment(url, tmp_path / "keys", tmp_path / "delenda.toml")
    await set_up_ledger(settings)
    assert await admin.fetch("SELECT FROM pg_extension WHERE extname = 'vector'") == []
    memory = memory_on(await Ledger.open(settings))
    try:
        await memory.store.setup()
        await fill(memory, "acme")
        ann, cy = await memory.writer(), await memory.writer("cy")
        await memory.work(await cy.ingest("kept"), embed=lambda texts: [[1, 1]])
        await ann.forget((await ann.read_scope()).records[0].record_id)
        assert (await memory.delete(Target.for_source(ann.scope, "s")))["records"] == 1
        await memory.delete(Target.for_user("ann", tenant="acme"))
        assert (await ann.read_scope(2)).tombstone_receipt.tombstone_count == 3
        assert (await cy.recall("", [1, 0.9])).answer == "kept"
    finally:
        await memory.ledger.close()
