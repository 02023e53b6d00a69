"""`init --update`: appends to a configuration the rules for what it does not yet decide.

Nothing in the file is rewritten, so its rules and comments stay as they are. A rule that rests on
something the file decides otherwise than `init` would is appended as a comment, with a question.
So is one that TOML does not allow at the end of a file. A rule that stands commented out is not
offered again.
"""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from delenda.stores.postgres.discovery.config_draft import ConfigDraft, read_database
from delenda.stores.postgres.discovery.inference.drafting import LEADS_TO
from delenda.stores.postgres.discovery.inference.sections import (
    RuleDraft,
    SectionDraft,
    StoreDraft,
    as_read,
    key,
)
from delenda.stores.postgres.discovery.trial import Trial, try_rules
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.rules.allowances import Allowances
from delenda.stores.rules.mapping import TableMapping, TableName
from delenda.stores.rules.sections import Rule, TableSettings

_NEW = "# ---- Added by `delenda init --update`.\n"


@dataclass(frozen=True)
class Addition:
    name: str
    header: str
    rule: RuleDraft

    @property
    def text(self) -> str:
        return self.rule.text(self.header)

    def doubted(self, doubt: str) -> Addition:
        return replace(self, rule=RuleDraft(self.rule.values, self.rule.remark, doubt))

    def stands_in(self, text: str) -> bool:
        """Whether the file has it as a comment."""
        lines = RuleDraft(self.rule.values).text(self.header).splitlines()[:2]
        return "\n".join(f"# {line}" for line in lines) in text


async def update_config(
    text: str,
    store: str,
    settings: PostgresSettings,
    people: str | None,
    *,
    has_person: bool,
    loads: Callable[[str], bool],
) -> ConfigDraft:
    """`loads` says whether a text is a valid configuration."""
    inference = await read_database(settings.url.get_secret_value(), people)
    draft, plain_text = inference.draft, text.replace("\r\n", "\n")
    waiting = [
        addition
        for addition in _Differences(draft, store, settings).additions(has_person)
        if not addition.stands_in(plain_text)
    ]
    added: list[Addition] = []

    def joined(*more: Addition) -> str:
        parts = "\n".join(addition.text for addition in (*added, *more))
        ending = "\r\n" if "\r\n" in text else "\n"
        gap = "\n" if text.endswith("\n") else "\n\n"
        return text + f"{gap}{_NEW}\n{parts}".replace("\n", ending) if parts else text

    if loads(joined(*waiting)):
        added, waiting = waiting, []
    # A child is valid only once its parent is there.
    while waiting:
        before = len(waiting)
        for addition in list(waiting):
            if fitting := next((a for a in _variants(addition) if loads(joined(a))), None):
                added.append(fitting)
                waiting.remove(addition)
        if len(waiting) == before:
            break
    added += [a.doubted(f"{a.name}: this does not fit the rules above. Merge it.") for a in waiting]
    live = list(dict.fromkeys(a.name for a in added if not a.rule.doubt))
    blocks = [str(a.rule.values["block"]) for a in added if "block" in a.rule.values]
    file, trial = tomllib.loads(joined()), Trial()
    if file.get("person", {}).get("store") == store:
        section = file["stores"][store] | {"url": settings.url}
        trial = await try_rules(store, section, file["person"], inference)
    return ConfigDraft(
        joined(),
        mapped=[name for name in live if name not in draft.presets],
        presets=[name for name in live if name in draft.presets],
        unplaced=list(dict.fromkeys(a.name for a in added if a.rule.doubt)),
        questions=[*(a.rule.doubt for a in added if a.rule.doubt), *blocks, *trial.questions],
        inference=inference,
        tried=trial.people,
    )


def _variants(addition: Addition) -> Iterator[Addition]:
    yield addition
    values = addition.rule.values
    # The file names tenants where `init` would not, since user IDs are unique across them.
    if values.keys() & {"user", "redact"} and values.keys().isdisjoint(("tenant", "via")):
        yield replace(addition, rule=replace(addition.rule, values=values | {"any_tenant": True}))


class _Differences:
    def __init__(self, draft: StoreDraft, store: str, settings: PostgresSettings) -> None:
        self._draft, self._store, self._settings = draft, store, settings
        self._path = f"stores.{key(store)}"
        self._allowed = Allowances(settings.allow)
        self._sections = {TableName.parse(name): name for name in settings.tables}
        self._mappings: dict[TableName, list[TableMapping]] = {}
        for mapping in settings.mappings():
            self._mappings.setdefault(mapping.relation, []).append(mapping)

    def additions(self, has_person: bool) -> Iterator[Addition]:
        if not has_person and self._draft.person:
            values = {"store": self._store, **self._draft.person.values}
            remark = (
                "With this, a request blocks on what no rule decides, and on what a search finds."
            )
            yield Addition("[person]", "[person]", RuleDraft(values, remark))
        for name, section in self._draft.tables.items():
            relation = TableName.parse(name)
            own = self._mappings.get(relation, [])
            settled = any(mapping.action in ("keep", "refresh") for mapping in own)
            by_preset = own and relation not in self._sections
            if not (settled or by_preset or self._allowed.reason(relation)):
                yield from map(self._checked, self._for_table(name, section))
        for name, section in self._draft.presets.items():
            if getattr(self._settings.presets, name) is None:
                yield Addition(name, f"[{self._path}.presets.{name}]", section)

    def _for_table(self, name: str, section: SectionDraft) -> Iterator[Addition]:
        relation = TableName.parse(name)
        path = f"{self._path}.tables.{key(self._sections.get(relation, name))}"
        own, also = self._mappings.get(relation, []), f"[[{path}.also]]"
        decided = {c for mapping in own for c in (*mapping.selects_by, *mapping.changed)}
        decided |= {column for table, column, _ in self._allowed if table == relation and column}
        if not own:
            if (section.values or section.doubt) and not decided & _columns(
                _parsed(section.values)
            ):
                yield Addition(name, f"[{path}]", section)
        elif question := self._disagreement(name, section):
            yield Addition(name, f"[{path}]", section).doubted(question)
        for rule in section.also:
            parsed = _parsed(rule.values)
            if parsed.redact:
                if fresh := [column for column in parsed.redact if column not in decided]:
                    yield Addition(name, also, RuleDraft(rule.values | {"redact": fresh}))
            elif parsed.where and parsed.via:
                typed = (m.parent.relation for m in own if m.parent and m.where)
                if TableName.parse(parsed.via.table) not in typed:
                    yield Addition(name, also, rule)
            elif not _columns(parsed) <= decided:
                yield Addition(name, also, rule)
        if allow := {
            c: why for c, why in section.allow.items() if c not in decided and self._holds(why)
        }:
            yield Addition(name, f"[{self._path}.allow.{key(name)}]", RuleDraft(dict(allow)))

    def _disagreement(self, name: str, section: SectionDraft) -> str | None:
        """How the schema has outgrown the table's own rule, if it has."""
        if not section.values or section.doubt:
            return None
        new, old = _parsed(section.values), self._old(name)
        assert old is not None
        person = self._draft.person
        if new.updates and not old.updates and person and person.values["table"] == name:
            return (
                f"The file deletes from {name}, but rows that stay need its rows. Use this instead?"
            )
        written = {c for m in self._mappings[TableName.parse(name)] for c in m.changed}
        left = [c for c in (*new.clear, *new.set) if c not in written and c not in _columns(new)]
        if old.updates and left:
            return (
                f"The rows of {name} stay, and nothing erases {', '.join(left)}. Use this instead?"
            )
        return None

    def _old(self, name: str) -> TableSettings | None:
        written = self._sections.get(TableName.parse(name))
        return self._settings.tables[written] if written else None

    def _holds(self, reason: str) -> bool:
        """Whether a reason is true under the file's own rules."""
        _, anonymised, table = reason.partition(LEADS_TO)
        old = self._old(table) if anonymised else None
        return old is None or old.updates

    def _checked(self, addition: Addition) -> Addition:
        """Doubt a rule that follows a parent of which the file takes another view."""
        via = addition.rule.values.get("via")
        if addition.rule.doubt or not isinstance(via, dict):
            return addition
        old, new = self._old(via["table"]), self._draft.tables[via["table"]]
        if old is None:
            return addition
        inferred = _parsed(new.values)
        same_rows = (old.users, old.via, old.where) == (
            inferred.users,
            inferred.via,
            inferred.where,
        )
        if (
            same_rows
            and not old.keep
            and old.updates <= inferred.updates
            and old.shared == inferred.shared
        ):
            return addition
        return addition.doubted(
            f"{addition.name} hangs from {via['table']}, whose rule is your own. Does this follow?"
        )


def _parsed(values: Mapping[str, object]) -> TableSettings:
    return TableSettings.model_validate(as_read(values))


def _columns(rule: Rule) -> set[str]:
    """The columns by which a rule selects."""
    return {*(user.column for user in rule.users), *(rule.via.on if rule.via else ())}
