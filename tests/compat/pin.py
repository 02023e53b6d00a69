"""Make the fixtures in `releases/`, by using the installed release as a host and an operator would.

To pin a later release, check out its commit, and from the top of the repository run

    make .venv/tools
    PYTHONPATH=tests .venv/bin/python -m compat.pin

That writes `releases/VERSION/`, which the tests find by themselves: commit it. Add the release's
new kinds of mapping and of request to `scenarios.py` and to the stories here first. Never make a
pinned release's folder again with later code, which would only agree with itself.

The keys and API keys in the fixtures were made for them, and protect nothing.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import asyncpg
from pydantic_core import to_jsonable_python

from compat import internals, surface
from compat.installation import RELEASES, Installation, fields, pinned
from compat.scenarios import PLAIN, TENANTS
from delenda import Deletion
from delenda.service.local.stack import LocalStack
from support.servers import eventually

FAR_OFF = datetime(2999, 1, 1, tzinfo=UTC)
DIARY = "I keep bees in Lyon."
EXCHANGE = [
    {"messages": [{"role": "user", "content": "I row on Sundays."}]},
    {"choices": [{"message": {"role": "assistant", "content": "Enjoy the river."}}]},
]

_LOOKS = {
    "tenants": [
        *(f"timeline {name}" for name in ("completed", "rechecked", "cancelled", "held")),
        "status blocked --wait",
        "status in-grace --timeout 0",
        "status nobody",
        "receipt rechecked --all",
        "list --tenant acme --user Zoë",
        "holds",
        "keys jwks",
        "api-keys list",
        "roles tenant-key acme",
        "jobs list",
        "cancel completed",
        "delete",
    ],
    "plain": ["timeline completed", "timeline waived", "timeline waiting", "holds"],
}
_CALLS = [
    "reader /v1/deletions/completed",
    "reader /v1/deletions/completed/receipt",
    "reader /v1/holds",
    "bound /v1/deletions/held",
    "bound /v1/deletions/tenant",
    "courier /v1/holds",
    "revoked /v1/holds",
    "ended /v1/holds",
]
# What these print is new each time, so only the exit code and the fields are pinned.
_ACTIONS = [
    "setup",
    "setup --sql",
    "check",
    "preview --user 101",
    "verify $folder/receipt.jws --jwks $folder/jwks.json",
    "delete --user 900 --operation-id later",
    "retry later",
    "cancel later",
    "import $folder/people.csv --yes",
    "hold --user 902",
    "ack waiting --store archive",
    "waive held --store archive",
    "api-keys create later --role host",
    "api-keys revoke later",
    "keys rotate",
    "recheck",
    "replay",
    "setup --remove-guards",
]


class Story:
    """Brings each persona's request to the state that the persona is named after."""

    def __init__(self, site, client, scenario):
        self.site, self.client, self.scenario, self.facts = site, client, scenario, site.facts

    async def populate(self):
        async with self.site.host() as host:
            for persona, person in self.facts["people"].items():
                if person.get("absent"):
                    continue
                for table in self.facts["rows"]:
                    if table not in person.get("not_in", ()):
                        await self.site.write(host, persona, table)
                writer = await self.client.writer(self.site.scope(persona))
                await writer.remember(f"Takes tea at {person['n']}", source_id=person["source"])

    async def delete(self, persona, **options):
        self.facts["requests"][persona] = {"options": options}
        await self.client.delete(self.site.target(persona), operation_id=persona, **options)

    async def complete(self, persona, **options):
        await self.delete(persona, **options)
        await self.site.complete(self.client, persona)

    async def until(self, persona, state=None, **stores):
        status = None

        async def reached():
            nonlocal status
            status = await self.client.status(persona)
            states = {store.name: store.state for store in status.stores}
            return state in (None, status.state) and stores.items() <= states.items()

        try:
            await eventually(reached, timeout=30)
        except AssertionError:
            raise AssertionError(f"never got there: {status!r}") from None

    async def sql(self, statement):
        async with self.site.host() as host:
            await host.execute(statement)

    async def orphan(self, persona):
        for table in self.scenario.parents:
            await self.sql(f"DELETE FROM {table} WHERE persona = '{persona}'")

    async def wait_in_grace(self, persona):
        await self.delete(persona, not_before=FAR_OFF)
        await self.until(persona, "draining", app="drained", ledger="drained")

    async def leave_waiting(self):
        await self.wait_in_grace("grace-over")
        await self.orphan("grace-over")
        await self.client.hold(self.site.target("held"), note="Case 12/3, until judgment.")
        await self.delete("held", reason="Asked by letter.")
        await self.until("held", "held", app="drained", ledger="drained")
        await self.orphan("held")

    async def tenants(self):
        client, site = self.client, self.site
        for name, options in {
            "reader": "--role read-only",
            "bound": "--role operator --tenant acme",
            "courier": "--role acknowledger --store app",
            "revoked": "--role host",
            "ended": "--role host --tenant initech",
        }.items():
            made = await site.must(f"api-keys create {name} {options}")
            self.facts["api_keys"][name] = made["key"]
        await site.must("api-keys revoke revoked")
        async with internals.worker():
            await self.remember()
            await self.complete("completed", reason="Closed the account.")
            await site.must("keys rotate")
            for persona in ("thread", "source", "scope", "tenant", "rechecked"):
                await self.complete(persona)
            await self.complete("reopened", reopen=True)
            self.facts["requests"]["imported"] = {"options": {}}
            bulk = Deletion(target=site.target("imported"), operation_id="imported")
            await client.delete_many([bulk])
            await site.complete(client, "imported")
            await self.come_back("rechecked")
            await self.wait_in_grace("cancelled")
            await client.cancel("cancelled")
            await self.wait_in_grace("in-grace")
            await client.release((await client.hold(site.target("bystander"))).hold_id)
            await self.leave_waiting()
            await self.sql("INSERT INTO disputes SELECT id FROM orders WHERE persona = 'blocked'")
            await self.delete("blocked")
            await self.until("blocked", "blocked")
            await self.orphan("blocked")
            self.facts["mend"] = "DELETE FROM disputes"
            await self.settle()
        # With no worker, these two are in the ledger alone.
        await self.delete("accepted")
        self.facts["requests"]["accepted"]["journaled"] = False
        writer = await client.writer(site.scope("bystander"))
        self.facts["queued_job"] = (await writer.ingest("I play the oboe.")).job_id

    async def plain(self):
        async with internals.worker():
            for persona in ("completed", "named", "uuid"):
                await self.complete(persona)
            for persona in ("waived", "waiting"):
                await self.delete(persona)
                await self.until(persona, archive="waiting", app="completed")
            await self.client.waive("waived", "archive", note="Lost in the flood.")
            await self.until("waived", "completed")
            await self.leave_waiting()
            await self.settle()

    async def remember(self):
        writer = await self.client.writer(self.site.scope("bystander"))
        old = await writer.remember("Lives in Paris", source_id="form-1")
        new = await writer.remember(
            "Lives in Lyon", source_id="form-2", evidence=["form-1"], embedding=[1, 0.1, 0]
        )
        await writer.supersede(old.record_id, new.record_id)
        for forget in (writer.forget, writer.erase):
            secret = await writer.remember("Had a secret", source_id=forget.__name__)
            await forget(secret.record_id)
        diary = await writer.ingest(DIARY, source_id="diary")
        for job in (diary, await writer.capture(*EXCHANGE)):

            async def done(job=job):
                return (await writer.job(job.job_id)).state == "done"

            await eventually(done)
        writer = await self.client.writer(self.site.scope("other-thread"))
        purge = await writer.purge_payloads("wipe-1")
        self.facts["memory"] = {
            "ingested": {"text": DIARY, "source_id": "diary", "job_id": diary.job_id},
            "captured": EXCHANGE,
            "purge": purge,
            "tombstone_receipt": (await writer.read_scope(1)).tombstone_receipt,
        }

    async def come_back(self, persona):
        """Put a row past the guard, so that a recheck signs a second receipt."""
        async with self.site.host() as host, host.transaction():
            await host.execute("INSERT INTO delenda_guard.passes DEFAULT VALUES")
            assert await self.site.write(host, persona, "accounts") == "accepted"
            await host.execute("DELETE FROM delenda_guard.passes")
        await self.client.recheck()

        async def signed_again():
            return len(await self.client.receipts(persona)) == 2

        await eventually(signed_again)

    async def settle(self):
        ledger = await asyncpg.connect(self.site.ledger_url)
        await eventually(
            lambda: ledger.fetchval("""
                SELECT NOT EXISTS (SELECT FROM delenda.events WHERE NOT journaled)
                   AND NOT EXISTS (SELECT FROM delenda.requests WHERE lifting)
            """)
        )
        await ledger.close()

    async def observe(self):
        site, client, facts = self.site, self.client, self.facts
        for persona, request in facts["requests"].items():
            request["status"] = pinned(to_jsonable_python(await client.status(persona)))
            done = request["status"]["state"] == "completed"
            request["receipts"] = await client.receipts(persona) if done else []
        facts["jwks"] = client.jwks()
        await site.refusals()  # LangGraph's guard remembers a refused thread from now on.
        facts["refused"] = {who: " ".join(t) for who, t in (await site.refusals()).items()}
        facts["collation_version"] = await site.collation_version()
        facts["looks"] = {look: pinned(await site.run(look)) for look in _LOOKS[self.scenario.name]}
        facts["memories"] = {
            persona: pinned(to_jsonable_python(await site.memory(client, persona)))
            for persona in ("bystander", "completed", "held", "source", "other-thread", "cancelled")
            if persona in facts["people"]
        }
        if facts["api_keys"]:
            async with site.api() as http:
                facts["calls"] = {call: pinned(await site.call(http, call)) for call in _CALLS}

    async def act(self):
        """Only after the dump, since these change things."""
        self.facts["files"] = {
            "receipt.jws": self.facts["requests"]["completed"]["receipts"][0],
            "jwks.json": json.dumps(self.facts["jwks"]),
            "people.csv": "user\n901\n",
        }
        for name, text in self.facts["files"].items():
            (self.site.folder / name).write_text(text)
        self.facts["actions"] = {}
        for action in _ACTIONS:
            answer = await self.site.run(action)
            # Deeper fields are in the OpenAPI document, or are named after tables.
            shallow = sorted(f for f in fields(answer["json"]) if f.count(".") <= 2)
            self.facts["actions"][action] = {"exit": answer["exit"], "fields": " ".join(shallow)}


async def install(stack, name, configuration, facts):
    admin = await asyncpg.connect(stack.database_url)
    for database in (f"{name}_ledger", f"{name}_host"):
        await admin.execute(f"CREATE DATABASE {database}")
    await admin.close()
    folder = stack.directory / name
    folder.mkdir()
    (folder / "delenda.toml").write_text(configuration)
    urls = stack.postgres.url(f"{name}_ledger"), stack.postgres.url(f"{name}_host")
    return Installation(folder, *urls, stack.temporal.address, facts)


async def pin_scenario(stack, scenario, out):
    facts = {
        "people": scenario.people,
        "rows": {table: row for table, (_, row) in scenario.tables.items()},
        "staying": scenario.staying,
        "requests": {},
        "api_keys": {},
    }
    site = await install(stack, scenario.name, scenario.configuration, facts)
    tables = [f"CREATE TABLE {t} (persona text, {c})" for t, (c, _) in scenario.tables.items()]
    async with site.host() as host:
        await host.execute(";".join([scenario.prelude, *tables, scenario.postlude]))
    with site.environment():
        await site.must("setup")
        async with site.client() as client:
            story = Story(site, client, scenario)
            await story.populate()
            await getattr(story, scenario.name)()
            await story.observe()
            shutil.copytree(site.folder, out)
            (out / "ledger.sql").write_text(dump(stack, site.ledger_url))
            (out / "host.sql").write_text(dump(stack, site.host_url))
            if scenario is PLAIN:
                await story.act()
    save(out / "facts.json", facts)


async def pin_surface(stack, out):
    parts = {part.__name__: part() for part in surface.OF_THE_CODE}
    site = await install(stack, "surface", 'journal = "./journal"\n', {})
    with site.environment():
        await site.must("setup")
        parts |= {part.__name__: await part(site) for part in surface.OF_AN_INSTALLATION}
    listed = {
        name: {thing: sorted(facts) for thing, facts in sorted(part.items())}
        for name, part in parts.items()
    }
    save(out, listed | {"codes": codes()})


def codes():
    """The strings that are shaped like a code, apart from variables' names and SQL's words."""
    text = surface.source()
    found = set(re.findall(r"""["']([A-Z]+(?:_[A-Z]+)+|DL00[1-9])["']""", text))
    found |= {"FORBIDDEN", "INTERRUPTED", "UNAUTHENTICATED", "UNAVAILABLE"}
    others = r"DELENDA_(?!ERROR)|(TEMPORAL|OTEL|PG|LC)_|.*_URL$|(HOLD|JOB)_ID$"
    return sorted(code for code in found if not re.match(others, code))


def dump(stack, url):
    """Plain SQL, without the lines that only some versions of PostgreSQL can read."""
    command = [stack.postgres.bin / "pg_dump", "--no-owner", url]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    text = re.sub(r"(?m)^(\\(un)?restrict |SET transaction_timeout|-- Dumped ).*\n", "", text)
    return re.sub(r"(?m)^--\n-- (Data for )?Name: .*\n--\n\n", "", text).rstrip() + "\n"


def save(path, value):
    path.write_text(json.dumps(to_jsonable_python(value), indent=1, ensure_ascii=False) + "\n")


async def pin(stack, out):
    for scenario in (TENANTS, PLAIN):
        await pin_scenario(stack, scenario, out / scenario.name)
    await pin_surface(stack, out / "surface.json")


def main():
    release = RELEASES / version("delenda")
    if release.exists():
        sys.exit(f"{release.name} is pinned already; pin each release once, from its own commit")
    with tempfile.TemporaryDirectory() as work, LocalStack(Path(work) / "stack") as stack:
        asyncio.run(pin(stack, Path(work) / "out"))
        shutil.copytree(Path(work) / "out", release)


if __name__ == "__main__":
    main()
