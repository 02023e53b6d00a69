"""Keeps error text out of Temporal's history, where it would be a copy that nothing deletes."""

from __future__ import annotations

import logging
import traceback
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from delenda.model.errors import DelendaError

log = logging.getLogger("delenda.activities")


def error_code(error: BaseException) -> str:
    return error.code if isinstance(error, DelendaError) else type(error).__name__


def describe_failure(error: BaseException) -> dict[str, str]:
    """For a log line: the error's code and where it was raised, but not its text."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    where = " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
    return {"code": error_code(error), "where": where}


class Redaction(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Redacting(next)


class _Redacting(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        try:
            return await super().execute_activity(input)
        except Exception as error:
            details = {"activity": activity.info().activity_type, **describe_failure(error)}
            log.warning("an activity failed", extra=details)
            code = error_code(error)
            final = isinstance(error, ApplicationError) and error.non_retryable
        # Raised outside the handler, so that the original is not even its context.
        raise ApplicationError(code, type=code, non_retryable=final) from None
