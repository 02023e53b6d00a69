import gc
import os

# Set before any test imports a library that would report its use.
os.environ.update(
    ANONYMIZED_TELEMETRY="False",
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    MEM0_TELEMETRY="False",
)

pytest_plugins = [
    "support.quick",
    "support.servers",
    "support.store_servers",
    "support.proxies",
    "support.ledger",
    "support.system",
]


def pytest_collection_finish():
    """Spare the garbage collector all that the tests have imported, and some of its runs."""
    gc.freeze()
    gc.set_threshold(20_000)
