"""`delenda worker`, with traps: files in `traps/` that say what to do at a failpoint.

The worker that removes `traps/ACTION` at one of the points named inside is the one that springs it.
"""

import os
import signal
from pathlib import Path

from delenda.model import failpoints
from delenda.service.cli import main


def spring(point):
    for trap in Path("traps").iterdir():
        try:
            if point not in trap.read_text().split():
                continue
            trap.unlink()
        except FileNotFoundError:
            continue
        if trap.name == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise ConnectionResetError("the reply was lost")


if __name__ == "__main__":
    failpoints.listeners.append(spring)
    main()
