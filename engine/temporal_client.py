"""Connecting to Temporal, and naming the setting that is wrong when that fails."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from delenda.model.codes import Code
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError, DelendaError, Unavailable
from delenda.model.status import Finding

DEFAULT_ADDRESS = "127.0.0.1:7233"

_CONNECT_SECONDS = 4
_LOGIN = "check TEMPORAL_API_KEY, or TEMPORAL_TLS_CLIENT_CERT_PATH and its key"
# The SDK raises RuntimeError for all of these, so only the words of its Rust core tell them apart.
_CAUSES = {
    ("InvalidCertificate", "CertificateParseError"): (
        "has a certificate that is not trusted; check TEMPORAL_TLS_SERVER_CA_CERT_PATH and "
        "TEMPORAL_TLS_SERVER_NAME"
    ),
    (
        "InvalidContentType",
    ): "does not speak TLS, which an API key turns on; set TEMPORAL_TLS=false",
    ("PrivateKeyParseError", "client cert and private key", "AlertReceived"): (
        "cannot use our certificate; check TEMPORAL_TLS_CLIENT_CERT_PATH and "
        "TEMPORAL_TLS_CLIENT_KEY_PATH"
    ),
    ("Unauthenticated", "PermissionDenied"): f"refused us; {_LOGIN}",
}


async def connect_temporal(environment: Environment, **options: Any) -> Client:
    """Connect, and see that the namespace is there. Raises ConfigError or Unavailable."""
    config = _settings(environment)
    address = environment.temporal_address or config.get("target_host") or DEFAULT_ADDRESS
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            ours = {"target_host": address, "runtime": _runtime(os.getpid())}
            client = await Client.connect(**{**config, **ours, **options})
            request = DescribeNamespaceRequest(namespace=client.namespace)
            await client.workflow_service.describe_namespace(request)
    except (RuntimeError, ValueError, TimeoutError, RPCError) as error:
        raise _explain(error, address, config, local=environment.local) from None
    return client


async def temporal_findings(environment: Environment) -> list[Finding]:
    """A `check` may run where there is no Temporal, as in a host's CI. Then none is looked for."""
    named = any(name.startswith("TEMPORAL_") for name in os.environ)
    if not (named or environment.temporal_address):
        return []
    try:
        await connect_temporal(environment)
    except ConfigError as error:
        return [Finding(level="error", code=Code.CONFIG_INVALID, store=None, message=str(error))]
    except Unavailable as error:
        return [Finding(level="warning", code="NO_TEMPORAL", store=None, message=str(error))]
    return []


@cache
def _runtime(pid: int) -> Runtime:
    """One for each process: the threads of a runtime do not survive a fork."""
    return Runtime(telemetry=TelemetryConfig())


def _settings(environment: Environment) -> dict[str, Any]:
    if environment.local:
        return {}
    try:
        return dict(ClientConfig.load_client_connect_config())
    except OSError:
        raise ConfigError("a file that TEMPORAL_TLS_* names cannot be read; correct it") from None
    except (RuntimeError, ValueError):
        raise ConfigError("Temporal's settings cannot be read; check TEMPORAL_*") from None


def _explain(
    error: Exception, address: str, config: Mapping[str, Any], *, local: bool
) -> DelendaError:
    text, status = str(error), getattr(error, "status", None)
    cause = next((c for words, c in _CAUSES.items() if any(word in text for word in words)), None)
    if status in (RPCStatusCode.NOT_FOUND, RPCStatusCode.INVALID_ARGUMENT):
        namespace = config.get("namespace", "default")
        return ConfigError(
            f"Temporal at {address} has no namespace {namespace!r}; check TEMPORAL_NAMESPACE"
        )
    if status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED):
        cause = f"refused us; {_LOGIN}"
    if cause and config.get("api_key") == "" and "certificate" not in cause:
        return ConfigError("TEMPORAL_API_KEY is empty, yet turns TLS on; give the key, or unset it")
    if cause:
        return ConfigError(f"Temporal at {address} {cause}")
    if local:
        advice = "start `delenda dev`"
    elif "after connection" in text:
        advice = "it hung up, so check that it is up, TEMPORAL_TLS, and the client certificate"
    else:
        advice = "check TEMPORAL_ADDRESS"
    return Unavailable(f"cannot reach Temporal at {address}; {advice}")
