"""`make chaos`. Exits with 1 unless every count is 0 and the run put them to the test."""

import argparse
import asyncio
import logging
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from temporalio.runtime import Runtime, TelemetryConfig

from chaos import chat, people, upgrade
from chaos.plan import FAULTS, FEWEST_REQUESTS, make_plan
from chaos.run import run
from chaos.stack import Stack

SCENARIOS = {"chat": chat, "people": people}


def main():
    parser = argparse.ArgumentParser(prog="chaos", description="Delete under faults, and check.")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--requests", type=int, default=1000, help="default: %(default)s")
    parser.add_argument(
        "--deadline",
        type=float,
        default=1200,
        help="seconds in which every request must have ended; default: %(default)s",
    )
    parser.add_argument("--scenario", choices=SCENARIOS, help="default: each in turn")
    parser.add_argument(
        "--fault", action="append", choices=FAULTS, metavar="NAME", help="only these faults"
    )
    parser.add_argument(
        "--no-upgrade", action="store_true", help="begin `chat` on this code, not on the release"
    )
    options = parser.parse_args()
    if options.requests < FEWEST_REQUESTS:
        parser.error(f"--requests must be at least {FEWEST_REQUESTS}")
    if not options.deadline > 0:
        parser.error("--deadline must be more than 0")
    # These describe some other server, and the client would send its credentials to ours.
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        del os.environ[name]
    Runtime.set_default(Runtime(telemetry=TelemetryConfig(logging=None)))
    names = [options.scenario] if options.scenario else SCENARIOS
    passed = [play(name, options) for name in names]
    return 0 if all(passed) else 1


def play(name, options):
    folder, began = Path(tempfile.mkdtemp(prefix="delenda-chaos-")), time.monotonic()
    folder.chmod(0o711)  # Under root, PostgreSQL runs as another user.
    form = "%(asctime)s %(name)s %(message)s"
    logging.basicConfig(filename=folder / "host.log", format=form, force=True)
    logging.getLogger("chaos").setLevel(logging.INFO)
    print(f"Running {name} in {folder}, which is kept if the run fails.", flush=True)
    scenario, upgrading = SCENARIOS[name], name == "chat" and not options.no_upgrade
    faults = {fault: FAULTS[fault] for fault in options.fault or FAULTS}
    plan = make_plan(scenario, options.seed, options.requests, faults=faults, upgrade=upgrading)

    async def with_workers(stack):
        async with stack.working():
            return await run(stack, plan, options.deadline)

    with Stack(folder, scenario, upgrade.install(folder) if upgrading else None) as stack:
        report = asyncio.run(with_workers(stack))
    print(f"{report}, after {time.monotonic() - began:.0f} s with set-up and checking.", flush=True)
    if report.passed:
        shutil.rmtree(folder)
    return report.passed


if __name__ == "__main__":
    sys.exit(main())
