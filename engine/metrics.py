"""What this process counts. Labels are names of steps, stores and codes, never IDs."""

from prometheus_client import Counter, Histogram

STEP_SECONDS = Histogram(
    "delenda_step_seconds",
    "Time that one attempt at a step took.",
    ["step"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600),
)
STORE_ERRORS = Counter(
    "delenda_store_errors", "Calls to a store that failed.", ["store", "step", "code"]
)
DATA_RETURNED = Counter(
    "delenda_data_returned", "Completed targets in which a recheck found data again.", ["store"]
)
