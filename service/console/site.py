"""All of the console's routes."""

from __future__ import annotations

from delenda.service.console import (
    brakes,
    coverage,
    holds,
    memory,
    new_requests,
    pages,
    sessions,
    steering,
)

ROUTERS = (
    sessions.entrance,
    sessions.router,
    pages.router,
    steering.router,
    new_requests.router,
    holds.router,
    brakes.router,
    coverage.router,
    memory.router,
)
