"""`pytest --quick`: only the tests that need no server and no other process.

Nothing is marked by hand. A test that asks for a server's fixture is deselected, and any other is
skipped at the moment that it tries to start a process.
"""

import subprocess

import pytest

SERVER_MODULES = ("support.servers", "support.store_servers")


class NotQuick(pytest.skip.Exception, Exception):
    """A skip that is also an ordinary error, which a thread hands on to whoever waits for it."""


def refuse(*_, **__):
    raise NotQuick("it starts a process")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run the tests that start no process")


def needs_server(item):
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    return any(overrides[-1].func.__module__ in SERVER_MODULES for overrides in fixtures)


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(needs_server, items)))
        items[:] = [item for item in items if not needs_server(item)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as patch:
        if item.config.getoption("quick"):
            patch.setattr(subprocess.Popen, "__init__", refuse)
        return (yield)
