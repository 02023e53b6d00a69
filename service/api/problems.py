"""Errors as RFC 9457 problems, each with a stable code."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from delenda import JournalError
from delenda.engine.redaction import describe_failure
from delenda.model import errors
from delenda.model.status import Value

log = logging.getLogger("delenda.api")

MEDIA_TYPE = "application/problem+json"

_STATUS: dict[type, int] = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.OperationConflict: 409,
    errors.WrongState: 409,
    errors.OnHold: 409,
    errors.ScopeFenced: 409,
    errors.StaleGeneration: 409,
    errors.LeaseLost: 409,
    errors.SourceIdPurged: 409,
    errors.TombstoneChainIncomplete: 409,
    errors.InvalidInput: 422,
    errors.InvalidToken: 422,
    errors.TargetRefused: 422,
    errors.ConfigError: 503,
    errors.Unavailable: 503,
    JournalError: 503,
}
_FROM_ROUTER = {
    404: ("NOT_FOUND", "there is nothing at this path; an ID in it must be percent-encoded"),
    405: ("METHOD_NOT_ALLOWED", "this path does not take that method; see /openapi.json"),
}
_MOST_FIELDS_NAMED = 5


class Problem(Value):
    type: str
    title: str
    status: int
    code: str
    """Stable: branch on this."""
    detail: str
    """The cause and the next step, for a person."""


class Refusal(HTTPException):
    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, detail, headers)
        self.code = code

    def response(self) -> JSONResponse:
        problem = Problem(
            type="about:blank",
            title=HTTPStatus(self.status_code).phrase,
            status=self.status_code,
            code=self.code,
            detail=self.detail,
        )
        return JSONResponse(problem.model_dump(), self.status_code, self.headers, MEDIA_TYPE)


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        unread = (errors.InvalidInput.code, "the request cannot be read")
        code, detail = _FROM_ROUTER.get(error.status_code, unread)
        return Refusal(error.status_code, code, detail, error.headers)
    if isinstance(error, RequestValidationError):
        return Refusal(422, errors.InvalidInput.code, _describe(error))
    if isinstance(error, errors.DelendaError):
        for kind in type(error).__mro__:
            if status := _STATUS.get(kind):
                headers = {"Retry-After": "5"} if status == 503 else None
                return Refusal(status, error.code, str(error), headers)
    # The error's own text may quote someone's data.
    log.error("a call failed", extra=describe_failure(error))
    return Refusal(500, "INTERNAL_ERROR", "something unexpected failed; see the server's log")


def _describe(error: RequestValidationError) -> str:
    """Names our own fields, and repeats nothing that was sent."""
    parts = []
    for problem in error.errors()[:_MOST_FIELDS_NAMED]:
        place, *field = map(str, problem["loc"])
        parts.append(f"{'.'.join(field) or place}: {problem['msg'].removeprefix('Value error, ')}")
    return "; ".join(parts)
