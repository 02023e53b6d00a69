"""The draft of a store's configuration, and its spelling in TOML."""

from __future__ import annotations

import json
import re
import textwrap
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from delenda.stores.rules.mapping import ColumnPath

_WIDTH = 100


@dataclass
class RuleDraft:
    values: dict[str, object] = field(default_factory=dict)
    remark: str = ""
    doubt: str = ""
    """With a doubt, the rule is written as a comment."""

    def text(self, header: str) -> str:
        lines = [header]
        for name, value in self.values.items():
            line = f"{key(name)} = {toml(value)}"
            if len(line) > _WIDTH and name == "set" and isinstance(value, dict):
                lines += [f"set.{key(column)} = {toml(each)}" for column, each in value.items()]
            elif len(line) > _WIDTH and isinstance(value, list):
                lines += [f"{name} = [", *(f"    {toml(each)}," for each in value), "]"]
            else:
                lines.append(line)
        if self.doubt:
            lines = [f"# {line}" for line in lines]
        return comment(self.doubt) + comment(self.remark) + "".join(f"{line}\n" for line in lines)


@dataclass
class SectionDraft(RuleDraft):
    also: list[RuleDraft] = field(default_factory=list)
    allow: dict[str, str] = field(default_factory=dict)
    """Columns that need no rule, each with the reason."""

    @property
    def is_live(self) -> bool:
        return not self.doubt and bool(self.values or self.also)

    @property
    def acts(self) -> bool:
        """Whether one of its rules deletes or changes rows."""
        rules = (rule.values for rule in (self, *self.also) if rule.values)
        return self.is_live and any(
            rule.keys().isdisjoint(("keep", "block", "refresh")) for rule in rules
        )

    @property
    def settings(self) -> dict[str, object]:
        return self.values | ({"also": [rule.values for rule in self.also]} if self.also else {})

    def redact(self, columns: list[str], scope: dict[str, object]) -> None:
        """Add columns to the table's one rule that redacts any row."""
        if columns:
            anyones = (rule for rule in self.also if rule.values.keys().isdisjoint(("user", "via")))
            rule = next((rule for rule in anyones if "redact" in rule.values), None)
            if rule is None:
                self.also.append(rule := RuleDraft(dict(scope)))
            known = rule.values.get("redact")
            rule.values["redact"] = [*(known if isinstance(known, list) else ()), *columns]
            rule.values["distinctive_only"] = True

    def texts(self, path: str) -> list[str]:
        own = [self.text(f"[{path}]")] if self.values or self.doubt else []
        also = [rule.text(f"[[{path}.also]]") for rule in self.also]
        return own + [re.sub("(?m)^(?=[^#])", "# ", text) if self.doubt else text for text in also]


@dataclass
class StoreDraft:
    tables: dict[str, SectionDraft] = field(default_factory=dict)
    presets: dict[str, SectionDraft] = field(default_factory=dict)
    person: RuleDraft | None = None
    frameworks: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """What is left to decide."""

    @property
    def acts(self) -> bool:
        return any(section.acts for section in (*self.tables.values(), *self.presets.values()))

    def settings(self) -> dict[str, Any]:
        """The live rules, as the store's section of a file would give them."""
        section = {
            "tables": {name: s.settings for name, s in self.tables.items() if s.is_live},
            "presets": {name: s.settings for name, s in self.presets.items() if not s.doubt},
            "allow": {name: s.allow for name, s in self.tables.items() if s.allow},
        }
        return as_read(section)


def as_read(values: Mapping[str, object]) -> dict[str, Any]:
    """The values as they would be read back from a file."""
    return dict(tomllib.loads(f"values = {toml(dict(values))}")["values"])


def comment(text: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return "".join(
        f"# {line}\n" for line in textwrap.wrap(printable, _WIDTH - 2, break_on_hyphens=False)
    )


def toml(value: object) -> str:
    if isinstance(value, ColumnPath):
        path = value.key[0] if len(value.key) == 1 else list(value.key)
        rest = {"key": path, "as": value.identifier, "each": value.each}
        rest = {name: each for name, each in rest.items() if each}
        value = {"column": value.column, **rest} if rest else value.column
    if isinstance(value, dict):
        pairs = ", ".join(f"{key(name)} = {toml(each)}" for name, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else toml(name)
