"""Structured logs on standard error, with nothing in them that could name a person."""

from __future__ import annotations

import json
import logging
import sys
from datetime import UTC, datetime

from delenda.engine.redaction import describe_failure

_STANDARD = {*logging.makeLogRecord({}).__dict__, "message", "asctime", "taskName"}


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("delenda"):
            message = record.getMessage()
            details = {key: value for key, value in vars(record).items() if key not in _STANDARD}
        else:
            # Libraries log URLs, keys and queries, and any of those may hold an ID.
            message = "a library reported a problem"
            details = {"where": f"{record.filename}:{record.lineno}"}
        if record.exc_info and record.exc_info[1]:
            details |= describe_failure(record.exc_info[1])
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level = record.levelname.lower()
        if self._as_json:
            line = {"at": at, "level": level, "logger": record.name, "message": message}
            return json.dumps(line | details, default=str)
        pairs = (f"{key}={value}" for key, value in details.items())
        return " ".join([at, level, record.name, message, *pairs])


def start_logging(*, as_json: bool, level: int = logging.INFO) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(as_json))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("delenda").setLevel(level)
