import os

# Set before any test imports a library that would report its use.
os.environ.update(
    ANONYMIZED_TELEMETRY="False",
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    MEM0_TELEMETRY="False",
)

pytest_plugins = ["support.servers", "support.store_servers", "support.ledger", "support.system"]
