"""Score `init`, `setup` and `delete` on sample databases, by searching a dump afterwards.

    python benchmarks/schemas.py FOLDER [NAME ...] [--config FILE] [--keep FOLDER]

A case is a folder with `.sql` files, which are loaded in name order, and a `case.toml`:

    target = ["--user", "1"]             # arguments of `delenda delete`
    gone = ["ann@example.test"]          # the person's values
    stay = ["bob@example.test"]          # other people's
    zero = ["SELECT count(*) FROM ..."]  # optional: what a dump cannot show

FOLDER is one case, or holds any number of them. Each gets a database and a ledger of its own, on
local servers that last for the run. The verdict comes from `pg_dump` and `psql` alone, so that it
shares no assumption with Delenda:

    correct   completed; nothing in `gone` remains; each `zero` counts 0; all of `stay` remains
    stopped   not completed, and all of `stay` remains
    false     completed, with something of `gone` or `zero` left
    harm      something of `stay` is lost
    invalid   the case does not load, or lacks a value that it lists

It exits with 1 if any case is false, harm or invalid.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from delenda.service.local.stack import LocalStack

# Commands fork from a process that has done the imports, which take longer than a small case.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["delenda.service.cli", "delenda.service.worker.startup", "delenda.stores.postgres"]
)


class InvalidCase(Exception):
    pass


class Database:
    """A new database, seen only through PostgreSQL's own programs."""

    def __init__(self, server, name):
        self._server, self.url = server, server.url(name)
        self._run("psql", "-X", "-d", server.url(), "-c", f"CREATE DATABASE {name}")

    def load(self, file):
        self._run("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", self.url, "-f", file)

    def count(self, query):
        return int(self._run("psql", "-XAt", "-d", self.url, "-c", query))

    def holds(self, values):
        """Those of the values that a dump of the data holds, in any letter case."""
        dump = self._run("pg_dump", "--data-only", "-d", self.url).casefold()
        return {value for value in values if value.casefold() in dump}

    def _run(self, program, *arguments):
        done = subprocess.run([self._server.bin / program, *arguments], capture_output=True)
        if done.returncode:
            raise InvalidCase(done.stderr.decode(errors="replace").strip()[-500:])
        return done.stdout.decode(errors="replace")


def command(folder, environment, arguments):
    """Be `delenda ARGUMENTS` in that folder, and leave what it prints there."""
    from delenda.service.cli import main

    os.chdir(folder)
    os.environ.update(environment)
    for stream, suffix in ((1, "out"), (2, "err")):
        os.dup2(os.open(f"{arguments[0]}.{suffix}", os.O_WRONLY | os.O_CREAT), stream)
    sys.argv = ["delenda", *arguments]
    main()


def delete(folder, environment, target, config, seconds):
    """Do what a new user would. Returns why the request did not complete, or None if it did."""

    def start(*arguments):
        process = PROCESSES.Process(target=command, args=(folder, environment, arguments))
        process.start()
        return process

    def failure(*arguments):
        (process := start(*arguments)).join()
        said = (folder / f"{arguments[0]}.err").read_text().strip().rpartition("\n")[2]
        return f"{arguments[0]}: {said}" if process.exitcode else None

    if config:
        shutil.copy(config, folder / "delenda.toml")
    if why := (None if config else failure("init")) or failure("setup"):
        return why
    worker = start("worker")
    try:
        why = failure("delete", *target, "--json", f"--timeout={seconds}")
    finally:
        worker.kill()
        worker.join()
    status = json.loads((folder / "delete.out").read_text() or "{}")
    return None if status.get("state") == "completed" else why or "not completed"


def score(source, number, stack, folder, options):
    """The verdict on one case, and the reasons for it."""
    try:
        case = tomllib.loads((source / "case.toml").read_text(encoding="utf-8-sig"))
        target, gone, stay = case["target"], set(case["gone"]), set(case["stay"])
    except (KeyError, ValueError) as error:
        raise InvalidCase(f"case.toml needs target, gone and stay: {error}") from None
    app = Database(stack.postgres, f"app_{number}")
    for file in sorted(source.glob("*.sql")):
        app.load(file)
    if absent := (gone | stay) - app.holds(gone | stay):
        raise InvalidCase(f"not in the data to begin with: {', '.join(sorted(absent))}")
    environment = stack.environment() | {
        "APP_DATABASE_URL": app.url,
        "DELENDA_DATABASE_URL": Database(stack.postgres, f"ledger_{number}").url,
        "DELENDA_KEYS_DIR": str(folder / "keys"),
        "DELENDA_CONFIG": str(folder / "delenda.toml"),
    }
    stopped = delete(folder, environment, target, options.config, options.timeout)
    remaining = app.holds(gone | stay)
    if lost := stay - remaining:
        return "harm", f"lost: {', '.join(sorted(lost))}"
    if stopped:
        return "stopped", stopped
    left = sorted(gone & remaining) + [query for query in case.get("zero", ()) if app.count(query)]
    return ("false", f"left: {', '.join(left)}") if left else ("correct", "")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a case, or a folder of cases")
    parser.add_argument("names", nargs="*", help="only the cases whose path holds one of these")
    parser.add_argument(
        "--config", type=Path, help="use this file, not init's; its url is ${APP_DATABASE_URL}"
    )
    parser.add_argument("--keep", type=Path, help="copy each case's configuration and output here")
    parser.add_argument("--timeout", type=float, default=120, help="seconds to wait for a request")
    options = parser.parse_args()
    if options.config and not options.config.is_file():
        parser.error(f"no such file: {options.config}")
    root = options.folder.resolve()
    cases = {
        root.name if file.parent == root else str(file.parent.relative_to(root)): file.parent
        for file in sorted(root.rglob("case.toml"))
    }
    if options.names:
        cases = {
            name: each for name, each in cases.items() if any(n in name for n in options.names)
        }
    if not cases:
        parser.error(f"found no such case.toml under {options.folder}")
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as scratch, LocalStack(Path(scratch, "stack")) as stack:
        for number, (name, source) in enumerate(cases.items()):
            (folder := Path(scratch, str(number))).mkdir()
            try:
                verdict, why = score(source, number, stack, folder, options)
            except InvalidCase as error:
                verdict, why = "invalid", str(error)
            verdicts[verdict] += 1
            print(f"{verdict:8} {name}{why and '  '}{why}", flush=True)
            if options.keep:
                secrets = shutil.ignore_patterns("keys")
                shutil.copytree(folder, options.keep / name, ignore=secrets, dirs_exist_ok=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return bool(verdicts.keys() - {"correct", "stopped"})


if __name__ == "__main__":
    sys.exit(main())
