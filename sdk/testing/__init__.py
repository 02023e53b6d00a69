"""The conformance suite for a kind of store. It needs the `testing` extra."""

import pytest

pytest.register_assert_rewrite("delenda.testing.conformance", "delenda.testing.steps")

from delenda.testing.conformance import StoreConformance  # noqa: E402
from delenda.testing.harness import StoreHarness  # noqa: E402

__all__ = ["StoreConformance", "StoreHarness"]
