"""Prepare this process, then become a server: `launch.py PARENT SIGNAL UID:GID|- COMMAND...`.

A script, because Python code between fork and exec can deadlock in a parent that has threads.
It imports only the standard library.
"""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1
PR_SET_SECUREBITS = 28
PR_SET_NO_NEW_PRIVS = 38
PR_CAP_AMBIENT = 47
PR_CAP_AMBIENT_RAISE = 2
SECBIT_NO_SETUID_FIXUP = 4
CAP_DAC_OVERRIDE = 1
CAP_DAC_READ_SEARCH = 2
CAPABILITY_VERSION = 0x20080522

libc = ctypes.CDLL(None)


def prctl(option: int, first: int, second: int = 0) -> bool:
    return bool(libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) == 0)


def become(uid: int, gid: int) -> None:
    """Leave root, keeping on Linux just the right to pass through root's private folders.

    The programs and the data usually lie under root's home, whose mode is not ours to change.
    Where the system grants no such right, the server still runs from folders open to everyone.
    """
    # This bit carries capabilities over setuid, and makes access(2), which servers use, heed them.
    keeping = sys.platform == "linux" and prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP)
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    if not keeping:
        return
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    # Containers usually withhold the narrower capability and grant the wider one.
    for capability in (CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE):
        effective_permitted_inheritable = (ctypes.c_uint32 * 6)(*[1 << capability] * 3)
        if libc.capset(header, effective_permitted_inheritable) == 0:
            prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability)
            return


def main(parent: str, orphan_signal: str, account: str, *command: str) -> None:
    if account != "-":
        become(*map(int, account.split(":")))
    # An ignored signal stays ignored across exec: Python ignores two, a background job two more.
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    if sys.platform == "linux":
        prctl(PR_SET_PDEATHSIG, int(orphan_signal))  # After setuid, which would clear it.
    if os.getppid() == int(parent):
        os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"Cannot run {sys.argv[4]}: {error.strerror}")
