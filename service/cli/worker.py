"""The commands that keep running: `worker` and `dev`."""

from __future__ import annotations

import asyncio
import gc
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from delenda.model.errors import DelendaError, LocalStackError
from delenda.service.cli.common import Json, emit, fail, run, say, warn


def stop_signal() -> asyncio.Event:
    """Set by Ctrl-C or SIGTERM."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def worker(
    metrics_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve /metrics and /healthz here.")
    ] = None,
    metrics_host: Annotated[str, typer.Option(help="The address to serve them on.")] = "127.0.0.1",
    as_json: Json = False,
) -> None:
    """Carry out requests until stopped. Run as many workers as you like."""
    from delenda.model.environment import find_environment
    from delenda.service.telemetry.logs import start_logging
    from delenda.service.telemetry.probes import serving_probes
    from delenda.service.telemetry.tracing import tracing
    from delenda.service.worker.startup import running_worker
    from delenda.service.worker.webhook import configured_webhook
    from delenda.stores.registry import Registry

    async def work() -> None:
        stop, environment = stop_signal(), find_environment()
        # A bad configuration is refused now, not at the first request.
        configured_webhook(Registry(environment).current().config)
        with tracing() as interceptors:
            async with (
                running_worker(environment, interceptors) as runtime,
                serving_probes(runtime, metrics_host, metrics_port),
            ):
                # Spare every later collection a walk through all that the imports have made.
                gc.freeze()
                gc.set_threshold(20_000)  # A batch makes many objects, and few cycles.
                await stop.wait()

    start_logging(as_json=as_json or not sys.stderr.isatty())
    run(work(), as_json)


def dev(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="For the API and console. Default: 8080 if it is free."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run PostgreSQL, Temporal, a worker, the API and the console here, until Ctrl-C."""
    from delenda.client import Delenda
    from delenda.engine.dispatch import Dispatcher
    from delenda.engine.setup import set_up, set_up_ledger_alone
    from delenda.model.environment import STACK_DIR, stack_environment
    from delenda.service.api.server import dev_key, serving
    from delenda.service.local.process import free_port
    from delenda.service.local.stack import LocalStack
    from delenda.service.telemetry.logs import start_logging
    from delenda.service.worker.startup import running_worker

    async def work(stack: LocalStack) -> None:
        stop, environment = stop_signal(), stack_environment()
        await set_up_ledger_alone(environment)
        try:
            await set_up(environment)
        except DelendaError as error:
            # The stack must run regardless: the tables may be meant for its own database.
            warn(f"delenda: {error}. Then run `delenda setup`.")
        async with (
            running_worker(environment) as runtime,
            serving(environment, port=free_port(8080) if port is None else port) as url,
        ):
            client = Delenda(runtime, Dispatcher(environment, runtime.ledger.task_queue), "dev")
            await dev_key(client, key_file := STACK_DIR / "api-key")
            places = {
                "console": url,
                "api_key_file": key_file,
                "database_url": stack.database_url,
                "temporal_address": environment.temporal_address,
                "temporal_ui": environment.temporal_ui_url,
            }
            if as_json:
                emit(places)
            else:
                say(f"Console and API  {url}  (sign in with the key in {key_file})")
                say(f"Temporal         {environment.temporal_address}")
                say(f"Temporal's UI    {environment.temporal_ui_url}")
                say(f"PostgreSQL       {stack.database_url}")
                say("Ready. Commands run in this folder use this stack. Ctrl-C stops it.")
            while not stop.is_set():
                if failed := stack.failed():
                    raise LocalStackError(f"{failed} has stopped; see its log under {STACK_DIR}")
                with suppress(TimeoutError):
                    async with asyncio.timeout(1):
                        await stop.wait()

    start_logging(as_json=as_json)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with LocalStack(STACK_DIR, ui=True) as stack:
            run(work(stack), as_json)
    except DelendaError as error:
        fail(error, as_json)
