"""When PostgreSQL plans a step's statements afresh, and when it may keep their plans."""

from __future__ import annotations

FRESH_PLANS = "SET LOCAL plan_cache_mode = force_custom_plan"
"""The default in a step, since a plan must suit the number of keys in hand."""
KEPT_PLANS = "SET LOCAL plan_cache_mode = auto"
"""For statements that take longer to plan than to run. A plan is kept only if it looks no worse."""

# A time limit that the database sets for its application would stop a large purge every time.
# Compiling one of these long statements takes far longer than running it.
TUNING = f"""
{FRESH_PLANS}; SET LOCAL statement_timeout = 0; SET LOCAL jit = off;
SELECT set_config('transaction_timeout', '0', true)  -- from PostgreSQL 17
WHERE current_setting('transaction_timeout', true) <> '0'
"""
