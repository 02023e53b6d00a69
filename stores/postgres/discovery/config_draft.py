"""A first configuration for a database, as the text of a file."""

from __future__ import annotations

from dataclasses import dataclass

from delenda.database.pool import Database
from delenda.stores.postgres.discovery.inference.evidence import ROWS
from delenda.stores.postgres.discovery.inference.inferring import Inference, infer
from delenda.stores.postgres.discovery.inference.sections import (
    RuleDraft,
    StoreDraft,
    as_read,
    comment,
    key,
)
from delenda.stores.postgres.discovery.trial import Trial, try_rules
from delenda.stores.postgres.errors import translated

_HEAD = """\
# Where people's data is, as `delenda init` inferred it from keys, names and sampled rows.
# Read every rule. A table's section says whose its rows are, and deletes them unless it has clear,
# set or keep. The rules under `also` are for rows that only mention the person.
# Then run `delenda setup`, `delenda check` and `delenda preview --user ID --search`.

# To delete again after a restore, keep a journal, apart from the databases' backups:
# journal = "./journal"
"""


@dataclass(frozen=True)
class ConfigDraft:
    text: str
    mapped: list[str]
    presets: list[str]
    unplaced: list[str]
    """What is written as a comment, with a question."""
    questions: list[str]
    inference: Inference
    tried: int
    """How many sampled people the rules were tried on."""


async def read_database(url: str, people: str | None) -> Inference:
    database = Database(url, label="the database", size=1)
    try:
        with translated():
            async with database.connection() as connection:
                return await infer(connection, people)
    finally:
        await database.close()


async def write_starter(
    url: str, written_url: str, store: str = "app", *, people: str | None = None
) -> ConfigDraft:
    inference = await read_database(url, people)
    draft, path = inference.draft, f"stores.{key(store)}"
    trial = await _try_and_mend(url, store, inference)
    parts = [_HEAD, *_person(draft, store)]
    parts.append(
        RuleDraft({"kind": "postgres", "url": written_url, "allow_updates": True}).text(f"[{path}]")
    )
    first = draft.person and draft.person.values["table"]
    names = sorted(draft.tables, key=lambda name: (name != first, not draft.tables[name].values))
    entries = [(f"{path}.tables.{key(name)}", name, draft.tables[name]) for name in names]
    entries += [(f"{path}.presets.{name}", name, each) for name, each in draft.presets.items()]
    for doubted in (False, True):
        chosen = [(at, each) for at, _, each in entries if bool(each.doubt) == doubted]
        if doubted and chosen:
            parts.append(
                "# ---- Not placed. Only ON DELETE CASCADE reaches these until you map them.\n"
            )
        parts += [text for at, each in chosen for text in each.texts(at)]
    allowed = [(name, each.allow) for name, each in draft.tables.items() if each.allow]
    if allowed:
        parts.append("# ---- Columns that need no rule. Each reason goes on the receipt.\n")
        parts += [
            RuleDraft(dict(each)).text(f"[{path}.allow.{key(name)}]") for name, each in allowed
        ]
    return ConfigDraft(
        "\n".join([*parts, *_without_rules(draft)]),
        mapped=[name for name, each in draft.tables.items() if each.is_live],
        presets=[name for name, each in draft.presets.items() if not each.doubt],
        unplaced=[name for _, name, each in entries if each.doubt],
        questions=[*draft.questions, *trial.questions],
        inference=inference,
        tried=trial.people,
    )


async def _try_and_mend(url: str, store: str, inference: Inference) -> Trial:
    """Try the draft, and have it redact the columns in which it would leave a trace."""
    draft = inference.draft
    if draft.person is None or not draft.acts:
        return Trial()
    person = as_read({"store": store, **draft.person.values})
    trial = await try_rules(store, {"url": url, **draft.settings()}, person, inference)
    trial.traces = {at: what for at, what in trial.traces.items() if not inference.redact(*at)}
    return trial


def _person(draft: StoreDraft, store: str) -> list[str]:
    if draft.person is None:
        return []
    return [
        RuleDraft({"store": store, **draft.person.values}, draft.person.remark).text("[person]")
    ]


def _without_rules(draft: StoreDraft) -> list[str]:
    names = [
        n for n, each in draft.tables.items() if not (each.is_live or each.doubt or each.allow)
    ]
    looked_for = (
        "---- No rule. In these, no key or column name leads to a row that is deleted, and their "
        f"first {ROWS} rows show nobody's ID or identifier. Names and free text were not judged: "
    )
    return [comment(looked_for + ", ".join(names))] if names else []
