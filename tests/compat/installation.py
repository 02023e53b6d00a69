"""One installation of Delenda, seen as its users see it: commands, the client, HTTP and SQL."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from string import Template
from unittest import mock
from urllib.parse import unquote, urlsplit

import asyncpg
import httpx
from typer.testing import CliRunner

from compat import internals
from delenda import Delenda, MemoryScope, Target
from support.servers import eventually

RELEASES = Path(__file__).with_name("releases")

# The first changes with the clock. The others are wording, or are sealed afresh each time.
UNPINNED = {"overdue", "hint", "message", "detail", "evidence_refs"}


class Installation:
    """A folder with the configuration, keys and journal, a ledger and a host's database."""

    def __init__(self, folder, ledger_url, host_url, temporal_address, facts):
        self.folder = folder
        self.ledger_url = ledger_url
        self.host_url = host_url
        self.temporal_address = temporal_address
        self.facts = facts

    @contextmanager
    def environment(self):
        """Point this process at the installation.

        The store's URL is bare, and PG* says where it is: a section that changed with the port
        would make each open request start again, and so hide what had become of its progress.
        """
        host = urlsplit(self.host_url)
        variables = {
            "DELENDA_DATABASE_URL": self.ledger_url,
            "DELENDA_KEYS_DIR": str(self.folder / "keys"),
            "DELENDA_CONFIG": str(self.folder / "delenda.toml"),
            "TEMPORAL_ADDRESS": self.temporal_address,
            "PGHOST": host.hostname,
            "PGPORT": str(host.port),
            "PGUSER": host.username,
            "PGPASSWORD": unquote(host.password),
            "PGDATABASE": host.path.lstrip("/"),
            "LOGNAME": "operator",
        }
        with mock.patch.dict(os.environ, variables):
            yield self

    async def run(self, command):
        """The exit code and the JSON of a command, in which `$folder` is the installation's."""
        words = [word.replace("$folder", str(self.folder)) for word in command.split()]
        result = await asyncio.to_thread(
            CliRunner().invoke, internals.command_line, [*words, "--json"], catch_exceptions=False
        )
        return {"exit": result.exit_code, "json": json.loads(result.stdout or "null")}

    async def must(self, command):
        """The JSON of a command that has to succeed."""
        answer = await self.run(command)
        assert answer["exit"] == 0, f"delenda {command}: {answer}"
        return answer["json"]

    def client(self):
        return Delenda.connect()

    @asynccontextmanager
    async def api(self):
        async with (
            internals.server() as url,
            httpx.AsyncClient(base_url=url, trust_env=False) as http,
        ):
            yield http

    def bearer(self, key):
        return {"Authorization": f"Bearer {self.facts['api_keys'][key]}"}

    async def call(self, http, call):
        """The answer to a call such as "reader /v1/holds", which names a key and a path."""
        key, path = call.split()
        response = await http.get(path, headers=self.bearer(key))
        is_json = "json" in response.headers["content-type"]
        return {
            "status": response.status_code,
            "body": response.json() if is_json else response.text,
        }

    @asynccontextmanager
    async def host(self):
        connection = await asyncpg.connect(self.host_url)
        try:
            yield connection
        finally:
            await connection.close()

    async def write(self, host, persona, table):
        """Insert the persona's row, and say how that went."""
        row = Template(self.facts["rows"][table]).substitute(self.facts["people"][persona])
        try:
            await host.execute(f"INSERT INTO {table} VALUES ('{persona}', {row})")
        except asyncpg.DataError:
            return "unfit"  # The column cannot hold this ID.
        except asyncpg.PostgresError as error:
            if error.sqlstate != "DL001":
                raise
            return "refused"
        return "accepted"

    async def refusals(self, personas=None):
        """By persona, the tables that refuse their row. Nothing is kept."""
        refused = {persona: [] for persona in personas or self.facts["people"]}
        async with self.host() as host:
            for persona, tables in refused.items():
                for table in self.facts["rows"]:
                    await host.execute("BEGIN")
                    if await self.write(host, persona, table) == "refused":
                        tables.append(table)
                    await host.execute("ROLLBACK")
        return refused

    async def contents(self):
        """By persona, the text of their rows in each table that has any."""
        found = {persona: {} for persona in self.facts["people"]}
        async with self.host() as host:
            for table in self.facts["rows"]:
                query = f"SELECT persona, t::text FROM {table} AS t ORDER BY 2"
                for persona, row in await host.fetch(query):
                    found[persona].setdefault(table, []).append(row)
        return found

    async def collation_version(self):
        async with self.host() as host:
            return await host.fetchval(
                "SELECT pg_collation_actual_version(oid) FROM pg_collation "
                "WHERE collname = 'und-x-icu'"
            )

    def scope(self, persona):
        person = self.facts["people"][persona]
        ids = {field: person.get(field) for field in ("tenant", "user", "thread")}
        return MemoryScope(**{field: value for field, value in ids.items() if value})

    def target(self, persona):
        """What the persona's request deletes."""
        person, scope = self.facts["people"][persona], self.scope(persona)
        match person.get("target", "user"):
            case "tenant":
                return Target.for_tenant(scope.tenant)
            case "user":
                return Target.for_user(scope.user, scope.tenant)
            case "source":
                return Target.for_source(scope, person["source"])
        return Target.for_scope(scope)

    async def memory(self, client, persona):
        """All that the persona's scope of the memory ledger answers."""
        writer = await client.writer(self.scope(persona))
        active = await writer.read_scope()
        return {
            "generation": writer.generation,
            "active": active,
            "superseded": (await writer.read_scope(state="superseded")).records,
            "relations": [await writer.relations(each.record_id) for each in active.records],
            "tombstones": await writer.tombstones(),
            "readback": await writer.payload_readback(),
            "by word": await writer.recall("tea"),
            "by vector": await writer.recall("nothing", embedding=[1, 0, 0]),
        }

    async def complete(self, client, operation_id):
        """Wait for a request to complete, acknowledging each store that asks for it."""
        latest = None

        async def completed():
            nonlocal latest
            latest = await client.status(operation_id)
            for store in latest.stores:
                if store.state == "waiting":
                    await client.ack(operation_id, store.name, deleted=2, note="Shredded.")
            return latest.state == "completed"

        try:
            await eventually(completed, timeout=30)
        except AssertionError:
            raise AssertionError(f"never completed: {latest!r}") from None
        return latest


def pinned(value):
    """A JSON value without its unpinned fields."""
    if isinstance(value, dict):
        return {key: pinned(item) for key, item in value.items() if key not in UNPINNED}
    return [pinned(item) for item in value] if isinstance(value, list) else value


def as_released(value, released):
    """A JSON value without the fields that were added since the release."""
    if isinstance(value, dict) and isinstance(released, dict):
        return {key: as_released(value[key], released[key]) for key in released if key in value}
    if isinstance(value, list) and isinstance(released, list) and len(value) == len(released):
        return list(map(as_released, value, released))
    return value


def fields(value, path=""):
    """The path of every field in a JSON value."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    inner = {field for key, item in value.items() for field in fields(item, f"{path}.{key}")}
    return inner | {f"{path}.{key}" for key in value}
