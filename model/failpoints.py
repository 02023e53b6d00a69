"""Named points around commits, at which a test can kill the process or lose a reply."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def failpoint(point: str) -> None:
    for listener in listeners:
        listener(point)
