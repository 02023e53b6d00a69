"""PostgreSQL URLs as providers and frameworks write them, in the form that asyncpg reads.

asyncpg sends the server every parameter that it does not know, so libpq's own must be taken out or
translated first. One that asks for a protection which we cannot give is refused by name.
"""

from __future__ import annotations

import os
import re
import ssl
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode

from delenda.model.errors import ConfigError

CONNECT_SECONDS = 10

# SQLAlchemy names its driver after a plus.
_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
# These tune another client's sockets or pool, and say nothing of what to connect to, or how safely.
_TUNING = (
    "connection_limit",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "pgbouncer",
    "pool_timeout",
    "prepared_statement_cache_size",
    "sslcompression",
    "statement_cache_size",
)


@dataclass(frozen=True)
class DriverUrl:
    dsn: str = field(repr=False)
    connect_seconds: float
    parameters: Collection[str]
    """The names in its query, so that one which the server refuses can be named."""


def require_scheme(url: str, label: str) -> None:
    if not _SCHEME.match(url):
        raise ConfigError(f"the URL of {label} must begin with postgresql://")


def for_driver(url: str, label: str) -> DriverUrl:
    """Translate a URL, and look for the files that it names. Raises ConfigError."""
    address, _, query = _SCHEME.sub("postgresql://", url, count=1).partition("?")
    try:
        given = dict(parse_qsl(query, strict_parsing=True))
    except ValueError:
        raise ConfigError(f"the URL of {label} is malformed") from None
    parameters = {name: value for name, value in given.items() if name not in _TUNING}
    try:
        seconds = _connect_seconds(parameters.pop("connect_timeout", "0"))
        _drop_unsupported_protections(parameters)
        _settle_tls(parameters)
    except ValueError as error:
        raise ConfigError(f"the URL of {label} {error}") from None
    if "," in address.rpartition("@")[2].partition("/")[0] or "," in parameters.get("host", ""):
        # After a failover the first host may be a standby.
        wanted = os.environ.get("PGTARGETSESSIONATTRS", "read-write")
        parameters.setdefault("target_session_attrs", wanted)
    query = urlencode(parameters, quote_via=quote)
    return DriverUrl(f"{address}?{query}" if query else address, seconds, list(parameters))


def _connect_seconds(value: str) -> float:
    """To libpq 0 means no limit. A worker must not wait for ever, so it gets the default."""
    if not re.fullmatch(r"[0-9]{1,6}", value):
        raise ValueError("has a connect_timeout that is not a number of seconds")
    return int(value) or CONNECT_SECONDS


def _drop_unsupported_protections(parameters: dict[str, str]) -> None:
    for name in ("channel_binding", "gssencmode"):
        if parameters.pop(name, "prefer") not in ("prefer", "disable"):
            raise ValueError(
                f"requires {name}, which Delenda's driver lacks; remove it and set "
                "sslmode=verify-full, which detects an impostor by its certificate"
            )


def _settle_tls(parameters: dict[str, str]) -> None:
    if (flag := parameters.pop("ssl", None)) is not None:  # as JDBC and SQLAlchemy spell it
        mode = {"true": "verify-full", "1": "verify-full", "false": "disable"}.get(flag, flag)
        if parameters.setdefault("sslmode", mode) != mode:
            raise ValueError("has both ssl and sslmode; keep sslmode")
    asked = parameters.get("sslmode") or os.environ.get("PGSSLMODE")
    if asked and asked.replace("_", "-") not in _SSL_MODES:
        raise ValueError(f"needs an sslmode that is one of {', '.join(_SSL_MODES)}")
    roots = parameters.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    if not roots and not os.path.exists(os.path.expanduser("~/.postgresql/root.crt")):  # noqa: PTH110, PTH111
        if asked == "verify-ca":
            raise ValueError("has sslmode=verify-ca; add sslrootcert, the file of that authority")
        roots = "system" if asked == "verify-full" else None
    if roots == "system":
        # Anyone can get a certificate from a public authority, so only its name proves anything.
        if asked not in (None, "verify-full"):
            raise ValueError("has sslrootcert=system, which needs sslmode=verify-full")
        if not (bundle := ssl.get_default_verify_paths().cafile):
            raise ValueError("needs sslrootcert, as this system has no file of authorities")
        parameters.update(sslmode="verify-full", sslrootcert=bundle)
    if parameters.get("sslmode", asked) != "disable":
        for name in _FILES:
            path = parameters.get(name)
            if path and not (os.access(path, os.R_OK) and Path(path).is_file()):
                raise ValueError(f"has an {name} that is not a readable file")
