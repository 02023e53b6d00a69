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

from chaos.plan import FEWEST_REQUESTS, make_plan
from chaos.run import run
from chaos.stack import Stack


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
    options = parser.parse_args()
    if options.requests < FEWEST_REQUESTS:
        parser.error(f"--requests must be at least {FEWEST_REQUESTS}, to meet every kind of fault")
    if not options.deadline > 0:
        parser.error("--deadline must be more than 0")
    # These describe some other server, and the client would send its credentials to ours.
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        del os.environ[name]

    folder, began = Path(tempfile.mkdtemp(prefix="delenda-chaos-")), time.monotonic()
    folder.chmod(0o711)  # Under root, PostgreSQL runs as another user.
    logging.basicConfig(filename=folder / "host.log", format="%(asctime)s %(name)s %(message)s")
    Runtime.set_default(Runtime(telemetry=TelemetryConfig(logging=None)))
    print(f"Running in {folder}, which is kept if the run fails.", flush=True)

    async def play(stack):
        async with stack.working():
            return await run(stack, make_plan(options.seed, options.requests), options.deadline)

    with Stack(folder) as stack:
        report = asyncio.run(play(stack))
    print(f"{report}, after {time.monotonic() - began:.0f} s with set-up and checking.")
    if report.passed:
        shutil.rmtree(folder)
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
