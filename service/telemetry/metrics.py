"""Prometheus metrics: this process's counters, and gauges read from the ledger at each scrape."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

import asyncpg
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

import delenda.engine.metrics  # noqa: F401  (registers the counters)
from delenda.database.sql import queries
from delenda.engine.runtime import Runtime
from delenda.ledger.ledger import Ledger
from delenda.model.errors import ConfigError, DelendaError
from delenda.model.status import RequestState

SQL = queries(__file__)

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_OPEN_STATES = [s for s in get_args(RequestState) if s not in ("completed", "cancelled")]
# Under Prometheus's default scrape timeout, so that a hung ledger shows as such.
_READ_SECONDS = 8


async def scrape(runtime: Runtime) -> bytes:
    """The body of /metrics, for the API and the worker alike."""
    journal = False
    with suppress(ConfigError):  # the blocked requests show that
        journal = runtime.registry.current().config.journal is not None
    return await exposition(runtime.ledger, journal=journal)


async def exposition(ledger: Ledger, *, journal: bool = False) -> bytes:
    """Every metric, in Prometheus's text format. `journal` says whether one is configured.

    When the ledger cannot be read, its gauges are left out rather than shown as zero.
    """
    try:
        async with asyncio.timeout(_READ_SECONDS):
            gauges = await _read(ledger, journal)
    except (DelendaError, asyncpg.PostgresError, TimeoutError):
        gauges = []
    gauges.append(_gauge("ledger_up", "Whether this scrape could read the ledger.", bool(gauges)))
    return generate_latest() + generate_latest(_Fixed(gauges))


async def _read(ledger: Ledger, journal: bool) -> list[Metric]:
    async with ledger.database.connection() as connection:
        gauges = list(_of_requests(await connection.fetch(SQL["open_requests"])))
        for name, meaning in {
            "sweep_lag_seconds": "How long the most neglected request has waited for a worker.",
            "webhooks_undelivered": "Completions that the webhook has yet to take.",
            **({"events_unjournaled": "Events not yet in the journal."} if journal else {}),
        }.items():
            gauges.append(_gauge(name, meaning, await connection.fetchval(SQL[name])))
    return gauges


def _of_requests(groups: list[asyncpg.Record]) -> Iterator[Metric]:
    by_state = GaugeMetricFamily("delenda_requests_open", "Open requests.", labels=["state"])
    for state in _OPEN_STATES:
        by_state.add_metric([state], sum(g["requests"] for g in groups if g["state"] == state))
    yield by_state
    blocked = GaugeMetricFamily(
        "delenda_requests_blocked", "Blocked requests, by blocker.", labels=["store", "code"]
    )
    for group in groups:
        if group["state"] == "blocked":
            blocked.add_metric([group["store"] or "", group["code"]], group["requests"])
    yield blocked
    yield _gauge(
        "requests_overdue", "Open requests past their due date.", sum(g["overdue"] for g in groups)
    )
    yield _gauge(
        "requests_due_soon",
        "Open requests that fall due within three days.",
        sum(g["due_soon"] for g in groups),
    )
    yield _gauge(
        "oldest_open_request_age_seconds",
        "Time since the oldest open request was accepted.",
        max((g["age"] for g in groups), default=0),
    )


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"delenda_{name}", meaning, value=float(value))


@dataclass(frozen=True)
class _Fixed:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics
