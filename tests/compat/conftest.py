import json
import shutil
import subprocess
from contextlib import ExitStack
from functools import cache
from uuid import uuid4

import pytest

from compat.installation import RELEASES, Installation


@pytest.fixture(params=sorted(path.name for path in RELEASES.glob("[0-9]*")))
def release(request):
    """The folder of one release's fixtures."""
    return RELEASES / request.param


@pytest.fixture(scope="session")
def template_of(postgres):
    """`template_of(dump)` names a database that the dump was restored to, once for all tests."""

    def psql(url, *arguments):
        command = [postgres.bin / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", *arguments, url]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    @cache
    def restore(dump):
        name = f"released_{uuid4().hex}"
        psql(postgres.url(), f"--command=CREATE DATABASE {name} TEMPLATE template0")
        psql(postgres.url(name), "--single-transaction", f"--file={dump}")
        return name

    return restore


@pytest.fixture
def restore(release, template_of, new_database, temporal, tmp_path):
    """`await restore(scenario)` gives the installation as the release left it, not yet set up."""

    async def build(scenario, *, ledger_lost=False):
        source, folder = release / scenario, tmp_path / scenario
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.sql", "facts.json"))
        site = Installation(
            folder,
            await new_database(None if ledger_lost else template_of(source / "ledger.sql")),
            await new_database(template_of(source / "host.sql")),
            temporal.address,
            json.loads((source / "facts.json").read_bytes()),
        )
        return exits.enter_context(site.environment())

    with ExitStack() as exits:
        yield build
