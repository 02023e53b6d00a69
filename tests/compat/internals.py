"""Every internal name that these tests use, so that moving a module changes only this file."""

from delenda.model.config_file import ConfigFile
from delenda.model.environment import find_environment
from delenda.service.api.server import serving
from delenda.service.cli import app as command_line
from delenda.service.worker.startup import running_worker

__all__ = ["ConfigFile", "command_line", "server", "worker"]


def worker():
    """`delenda worker` in this process, for as long as the block lasts."""
    return running_worker(find_environment(), shutdown_seconds=0)


def server():
    """`delenda serve` in this process, on a free loopback port. The block is given its URL."""
    return serving(find_environment(), port=0)
