"""`python -m delenda` is the `delenda` command."""

from importlib.metadata import entry_points

entry_points(group="console_scripts")["delenda"].load()()
