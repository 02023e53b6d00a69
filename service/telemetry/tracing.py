"""OpenTelemetry traces of the worker's steps, sent only where an endpoint is named."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from temporalio.worker import Interceptor

from delenda.model.errors import ConfigError

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"


@contextmanager
def tracing() -> Iterator[list[Interceptor]]:
    """Interceptors for `running_worker`, which shows them errors only once they are redacted."""
    if not os.environ.get(ENDPOINT):
        yield []
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from temporalio.contrib.opentelemetry import TracingInterceptor
    except ImportError:
        raise ConfigError(
            f"{ENDPOINT} needs OpenTelemetry; install Delenda with its [otel] extra"
        ) from None
    name = os.environ.get("OTEL_SERVICE_NAME") or "delenda"
    # Not made the global provider: stores' drivers would add spans that quote keys and queries.
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    try:
        yield [
            TracingInterceptor(provider.get_tracer("delenda"), always_create_workflow_spans=True)
        ]
    finally:
        provider.shutdown()
