"""`delenda worker`, killed without warning on reaching the fault point named by its argument."""

import os
import signal
import sys

from delenda.model import faults
from delenda.service.cli import main


def die(point):
    if point == wanted:
        os.kill(os.getpid(), signal.SIGKILL)


wanted = sys.argv[1]
faults.listeners.append(die)
sys.argv[1:] = ["worker"]
main()
