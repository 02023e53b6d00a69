"""The public surface, as a list of facts about each thing in it.

Later code must keep every fact, and may add more. A fact that begins with "needs" is a demand on
the user, so there it is the reverse: one may go, and none may be added.
"""

import builtins
import dataclasses
import enum
import hashlib
import inspect
import json
import os
import re
from collections import defaultdict
from functools import cached_property
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from uuid import uuid4

import asyncpg
import typer
from prometheus_client import REGISTRY
from pydantic import BaseModel
from temporalio.api.sdk.v1 import WorkflowMetadata
from temporalio.client import Client
from temporalio.service import RPCError

import delenda
import delenda.stores
from compat import internals
from compat.installation import fields
from support.servers import eventually

PACKAGE = Path(delenda.__file__).parent

_EXPORTING = ("delenda", "delenda.stores", "delenda.testing")
# The docs and examples import these from modules that are otherwise internal.
_DOCUMENTED = {
    "delenda.model.owners": ["Owners"],
    "delenda.stores.base": [n for n in delenda.stores.__all__ if hasattr(delenda.stores.base, n)],
    "delenda.service.local.stack": ["LocalStack"],
}
# Only Delenda makes these, from internal parts.
_HANDED_OUT = ("Delenda", "Lease", "MemoryWriter", "WaitTimeout")
_PROTOCOLS = ("__enter__", "__exit__", "__aenter__", "__aexit__")


def python():
    found, seen = defaultdict(set), {}
    modules = {name: import_module(name).__all__ for name in _EXPORTING} | _DOCUMENTED
    for module, names in modules.items():
        for name in names:
            value, path = getattr(import_module(module), name), f"{module}.{name}"
            found[module].add(f"has {name}")
            if module in _DOCUMENTED and id(value) in seen:
                found[module].add(f"{name} is {seen[id(value)]}")
                continue
            seen.setdefault(id(value), path)
            if inspect.isclass(value):
                _class(found, path, value)
            elif inspect.isfunction(value):
                found[path] = _signature(value)
    return found


def _class(found, path, cls):
    facts = found[path]
    facts |= {f"needs {name}" for name in getattr(cls, "__abstractmethods__", ())}
    if issubclass(cls, enum.Enum):
        facts |= {f"{member.name} = {member.value}" for member in cls}
        return
    if issubclass(cls, Exception):
        bases = {base.__name__ for base in cls.__mro__[1:] if issubclass(base, Exception)}
        facts |= {f"is a {base}" for base in bases & {*delenda.__all__, *dir(builtins)}}
    is_model = issubclass(cls, BaseModel)
    if is_model:
        _schema(found, path, cls.model_json_schema(mode="serialization"), demands=False)
    elif dataclasses.is_dataclass(cls):
        facts |= {f"has {f.name}" for f in dataclasses.fields(cls) if not f.name.startswith("_")}
    users_make_it = cls.__name__ == "Deletion" if is_model else cls.__name__ not in _HANDED_OUT
    if users_make_it and inspect.isfunction(cls.__init__):
        found[f"{path}()"] = _signature(cls)
    ours = [base for base in cls.__mro__ if base.__module__.startswith("delenda")]
    for name in {name for base in ours for name in vars(base)}:
        if name.startswith(("_", "model_", "test_", "pytestmark")) and name not in _PROTOCOLS:
            continue
        if (cls.__name__, name) == ("MemoryWriter", "open"):
            continue
        facts.add(f"has {name}")
        member = inspect.getattr_static(cls, name)
        if isinstance(member, str | bool):
            facts.add(f"{name} = {member!r}")
        elif isinstance(member, property | cached_property):
            continue
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            found[f"{path}.{name}"] = _signature(getattr(cls, name))


def _signature(function):
    kinds = {"async": inspect.iscoroutinefunction, "async generator": inspect.isasyncgenfunction}
    facts = {next((kind for kind, test in kinds.items() if test(function)), "plain")}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, p in enumerate(parameters, 1):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            facts.add(f"takes any {p.kind.description}")
            continue
        facts.add(f"takes {p.name}")
        if p.kind != p.KEYWORD_ONLY:
            facts.add(f"{p.name} at {position}")
        if p.default is p.empty:
            facts.add(f"needs {p.name}")
        elif isinstance(p.default, str | int | float):
            facts.add(f"{p.name} = {json.dumps(p.default)}")
    return facts


def _schema(found, thing, schema, *, demands, root=None, path="", within=()):
    """Each field of a JSON schema by its path, since the names of models are internal."""
    root, facts = root or schema, found[thing]
    options = {"demands": demands, "root": root, "within": within}
    if (reference := schema.get("$ref")) and reference not in within:
        target = root
        for step in reference.split("/")[1:]:
            target = target[step]
        _schema(found, thing, target, path=path, **options | {"within": (*within, reference)})
    branches = [b for word in ("anyOf", "oneOf") for b in schema.get(word, ())]
    # Where there is a choice, what one branch requires is not required.
    choice = sum("$ref" in branch or "required" in branch for branch in branches) > 1
    for branch in branches:
        _schema(found, thing, branch, path=path, **options | {"demands": demands and not choice})
    for name, inner in schema.get("properties", {}).items():
        facts.add(f"has {path}.{name}")
        if demands and name in schema.get("required", ()):
            found[f"{thing} {path}".strip()].add(f"needs {name}")
        _schema(found, thing, inner, path=f"{path}.{name}", **options)
    if demands and "properties" in schema:
        found[f"{thing} {path}".strip()].add("is an object")
    for word, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(word), dict):
            _schema(found, thing, schema[word], path=path + step, **options)
    values = schema.get("enum", [schema["const"]] if "const" in schema else [])
    facts |= {f"{path} may be {value}" for value in values}
    if demands and isinstance(schema.get("default"), str | int | float):
        facts.add(f"{path} = {json.dumps(schema['default'])}")


def commands():
    found = {}

    def visit(path, command):
        facts = found[path] = set()
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for position, argument in enumerate(arguments, 1):
            facts.add(f"takes argument {position}")
            if argument.required:
                facts.add(f"needs argument {position}")
        for option in (p for p in command.params if p.param_type_name == "option"):
            value = "" if option.is_flag else " VALUE"
            facts |= {f"takes {flag}{value}" for flag in (*option.opts, *option.secondary_opts)}
            if option.required:
                facts.add(f"needs {option.opts[0]}")
            elif isinstance(option.default, str | int | float) and not option.is_flag:
                facts.add(f"{option.opts[0]} = {option.default}")
        for name, inner in getattr(command, "commands", {}).items():
            facts.add(f"has {name}")
            visit(f"{path} {name}", inner)

    visit("delenda", typer.main.get_command(internals.command_line))
    return found


def configuration():
    found = defaultdict(set)
    _schema(found, "delenda.toml", internals.ConfigFile.model_json_schema(), demands=True)
    for point in entry_points(group="delenda.stores"):
        if point.module.startswith("delenda."):
            schema = point.load().Settings.model_json_schema()
            _schema(found, f"kind {point.name}", schema, demands=True)
    return found


def migrations():
    return {
        "migrations": {
            f"{path.name} {hashlib.sha256(path.read_bytes()).hexdigest()}"
            for path in _installed()
            if path.match("migrations/*.sql")
        }
    }


def source():
    """The text of the package, in which each code must still be spelled."""
    return "\n".join(p.read_text() for p in _installed() if p.suffix in (".py", ".sql"))


async def service(installation):
    """The routes and the metrics."""
    key = (await installation.must("api-keys create surface --role operator"))["key"]
    found = defaultdict(set)
    async with installation.api() as http:
        http.headers["Authorization"] = f"Bearer {key}"
        document = (await http.get("/openapi.json")).json()
        exposition = (await http.get("/metrics")).text
        for path in ("/healthz", "/readyz", "/.well-known/jwks.json", "/console"):
            response = await http.get(path, follow_redirects=True)
            found["plain routes"].add(f"{path} {response.status_code}")
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            _route(found, f"{method.upper()} {path}", operation, document)
    for name, kind in re.findall(r"^# TYPE (delenda_\w+) (\w+)", exposition, re.MULTILINE):
        if not name.endswith("_created"):  # The library's own, once a counter has a sample.
            # A scrape shows no labels until something has been counted.
            labels = getattr(REGISTRY._names_to_collectors.get(name), "_labelnames", ())
            found[name] = {kind, *(f"by {label}" for label in labels)}
    return found


def _route(found, route, operation, document):
    facts = found[route]
    facts.add(f"is called {operation['operationId']}")
    for parameter in operation.get("parameters", ()):
        facts.add(f"takes {parameter['name']} in {parameter['in']}")
        if parameter.get("required"):
            facts.add(f"needs {parameter['name']}")
    bodies = {"body": operation.get("requestBody", {})}
    for status, response in operation["responses"].items():
        facts.add(f"answers {status}")
        if status.startswith("2"):
            bodies[status] = response
    for part, body in bodies.items():
        for media_type, content in body.get("content", {}).items():
            thing = f"{route} {part} {media_type}"
            _schema(found, thing, content["schema"], demands=part == "body", root=document)


async def temporal(installation):
    """Start each workflow as the first release does, and note what passes through Temporal."""
    ledger = await asyncpg.connect(installation.ledger_url)
    queue = f"delenda-{(await ledger.fetchval('SELECT id FROM delenda.installation')).hex[:12]}"
    await ledger.close()
    arguments = {
        "delenda.deletion": {"batch_id": str(uuid4()), "bulk": True},
        "delenda.ingest": str(uuid4()),
        "delenda.recheck": "",
        "delenda.retention": 0,
    }
    client, found = await Client.connect(installation.temporal_address), defaultdict(set)
    async with internals.worker():
        for name, argument in arguments.items():
            handle = await client.start_workflow(name, argument, id=str(uuid4()), task_queue=queue)
            await handle.result()
            found[name] = await _history(handle, queue)
            if name == "delenda.deletion":
                query = "__temporal_workflow_metadata"
                definition = (await handle.query(query, result_type=WorkflowMetadata)).definition
                found[name] |= {f"hears {each.name}" for each in definition.signal_definitions}
        for name in ("recheck", "retention"):
            action = await _scheduled(client.get_schedule_handle(f"{queue}-{name}"))
            found["schedules"].add(f"QUEUE-{name} starts {action.workflow}")
    return found


async def _history(handle, queue):
    facts, activity = set(), None
    async for event in handle.fetch_history_events():
        if event.HasField("activity_task_scheduled_event_attributes"):
            scheduled = event.activity_task_scheduled_event_attributes
            activity, verb, payloads = scheduled.activity_type.name, "takes", scheduled.input
            facts.add(f"runs {activity} on {scheduled.task_queue.name.replace(queue, 'QUEUE')}")
        elif event.HasField("activity_task_completed_event_attributes"):
            verb, payloads = "gives", event.activity_task_completed_event_attributes.result
        else:
            continue
        for payload in payloads.payloads:
            facts |= {f"{activity} {verb} {field}" for field in fields(json.loads(payload.data))}
    return facts


async def _scheduled(schedule):
    async def described():
        try:
            return await schedule.describe()
        except RPCError:
            return None

    return (await eventually(described)).schedule.action


OF_THE_CODE = (python, commands, configuration, migrations)
OF_AN_INSTALLATION = (service, temporal)


def broken(released, present):
    """Each way in which the present surface would break a user of the released one."""
    problems = []
    for thing, facts in released.items():
        if thing not in present:
            problems.append(f"{thing}: is gone")
            continue
        lost, added = set(facts) - set(present[thing]), set(present[thing]) - set(facts)
        problems += [f"{thing}: no longer {f}" for f in sorted(lost) if not f.startswith("needs ")]
        problems += [f"{thing}: now {f}" for f in sorted(added) if f.startswith("needs ")]
    return problems


def _installed():
    """Every file of the package. An editable install may link whole folders."""
    walk = os.walk(PACKAGE, followlinks=True)
    return [Path(folder, name) for folder, _, names in walk for name in names]
