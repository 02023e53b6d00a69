import ast
import inspect
from dataclasses import is_dataclass
from importlib import import_module

from pydantic import BaseModel

import delenda

# Only the client makes a writer, and only a replay rebuilds progress from a receipt.
INTERNAL = {"MemoryWriter.open", "StoreReceipt.progress"}


def annotations(name, exported):
    """Each annotation in the public face of an export, as source text, with where it stands."""
    if not inspect.isclass(exported):
        members = {name: exported}
    else:
        members = {
            f"{name}.{member}": getattr(value, "fget", value)
            for member, value in inspect.getmembers(exported)
            if member in vars(exported) and not member.startswith("_")
        }
        if is_dataclass(exported) or issubclass(exported, BaseModel):
            for field, text in inspect.get_annotations(exported).items():
                if not field.startswith("_"):
                    yield f"{name}.{field}", text
    for place, member in members.items():
        if inspect.isroutine(member) and place not in INTERNAL:
            for text in inspect.get_annotations(member).values():
                yield place, text


def is_ours(home, name):
    """Whether the name, as that module sees it, is a class of ours or an alias from the model."""
    value = getattr(import_module(home), name, None)
    if inspect.isclass(value):
        return value.__module__.startswith("delenda")
    return "Literal[" in repr(value)


def test_every_type_in_a_public_signature_is_exported():
    named = {}
    for name in delenda.__all__:
        exported = getattr(delenda, name)
        for place, text in annotations(name, exported):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Name) and is_ours(exported.__module__, node.id):
                    named[node.id] = place, getattr(import_module(exported.__module__), node.id)
    assert {"Hold", "Proposal", "Origin", "Blocked", "StoreReceipt"} <= named.keys()
    assert {
        name: place
        for name, (place, value) in named.items()
        if getattr(delenda, name, None) is not value
    } == {}
