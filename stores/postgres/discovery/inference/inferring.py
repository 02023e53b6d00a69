"""From a connection to a draft that passes the coverage check, or says why it does not."""

from __future__ import annotations

from dataclasses import dataclass

from pydantic import ValidationError

from delenda.database.pool import Connection
from delenda.model.errors import describe
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.coverage import Gap, gaps
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import Claims
from delenda.stores.postgres.discovery.inference.drafting import Drafter
from delenda.stores.postgres.discovery.inference.evidence import JSON, TEXT, Evidence
from delenda.stores.postgres.discovery.inference.frameworks import add_frameworks
from delenda.stores.postgres.discovery.inference.ownership import Ownership
from delenda.stores.postgres.discovery.inference.people import People
from delenda.stores.postgres.discovery.inference.people_table import find_people
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.questions import Questions
from delenda.stores.postgres.discovery.inference.quotes import Quotes, can_redact
from delenda.stores.postgres.discovery.inference.references import Links
from delenda.stores.postgres.discovery.inference.sections import SectionDraft, StoreDraft
from delenda.stores.postgres.discovery.inference.tenancy import Tenancy
from delenda.stores.postgres.discovery.inference.vocabulary import Kind
from delenda.stores.postgres.discovery.schema_survey import Survey, framework, take_survey
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.rules.allowances import Allowances
from delenda.stores.rules.mapping import TableName, TableSettings, map_tables


@dataclass(frozen=True)
class Inference:
    draft: StoreDraft
    evidence: Evidence
    people: People | None
    tenancy: Tenancy

    def redact(self, name: str, column: str) -> bool:
        """Add a rule that redacts the column, if it can have one."""
        table = self.evidence.survey.catalog.named.get(TableName.parse(name))
        section = self.draft.tables.get(name)
        if (
            table not in self.evidence.tables
            or not section
            or section.doubt
            or "keep" in section.values
        ):
            return False
        assert table is not None
        if can := can_redact(table, column):
            section.redact([column], self.tenancy.scope(table))
        return can


async def infer(connection: Connection, people_table: str | None = None) -> Inference:
    evidence = await Evidence(connection, survey := await take_survey(connection)).gather()
    tables = [t for t in evidence.tables if not framework(t) and t.name != "store_vectors"]
    people = await find_people(evidence, tables, people_table)
    links = await Links(evidence, tables, people).gather()
    references = References(evidence, tables, people, links)
    claims = Claims(evidence, people, references)
    ownership = await Ownership(evidence, references, claims).settle(tables)
    tenancy = Tenancy(evidence, tables, people, references)
    quotes = Quotes(evidence, people, references, ownership)
    questions = Questions(references, claims, ownership, quotes)
    draft = await Drafter(evidence, people, references, ownership, questions, tenancy).draft(tables)
    add_frameworks(draft, survey, people, tenancy.words)
    _refresh_views(draft, survey)
    while misfit := _misfit(draft, survey):
        name, trouble = misfit
        draft.tables[name].doubt = f"The rules that were inferred for {name} do not fit: {trouble}."
        draft.questions.append(draft.tables[name].doubt)
    for gap in (open_ := _gaps(draft, survey, people)):
        table = survey.catalog.named[gap.table]
        section = draft.tables.setdefault(str(gap.table), SectionDraft())
        if gap.types and gap.column and _were_weighed(table, gap, references):
            section.allow[gap.column] = "no row of another type was found to be part of a person's"
        for column in gap.columns if table in tables and not section.doubt else ():
            if people and table is people.table and column in people.identifiers.values():
                section.allow.setdefault(column, "is the row's own identifier, and goes with it")
            elif why := _explained(table, column, references, survey):
                section.allow.setdefault(column, why)
            elif people and _is_for_the_search(table, column):
                section.redact([column], tenancy.scope(table))
    for gap in open_ and _gaps(draft, survey, people):
        section = draft.tables[str(gap.table)]
        if not (section.doubt or framework(survey.catalog.named[gap.table])):
            question = f"{gap.name} {gap.why}, and no rule was found for it. Whose are its rows?"
            if gap.types:
                question = (
                    f"{gap.name} {gap.why}. Which table is that? If its rows are people's, add a "
                    "rule with via and where. If not, give the column a reason under allow."
                )
            draft.questions.append(question)
            section.doubt = "" if section.is_live else question
    return Inference(draft, evidence, people, tenancy)


def _refresh_views(draft: StoreDraft, survey: Survey) -> None:
    changed = {name for name, section in draft.tables.items() if section.is_live}
    catalog = survey.catalog
    for view, sources in survey.sources.items():
        read = (catalog.tables[o] for s in sources if s in catalog.tables for o in catalog.above(s))
        if view in catalog.tables and any(str(table.relation) in changed for table in read):
            draft.tables[str(catalog.tables[view].relation)] = SectionDraft({"refresh": True})


def _misfit(draft: StoreDraft, survey: Survey) -> tuple[str, str] | None:
    """A table whose rules could not run, and why. It must not cost the user all other tables'."""
    tables = draft.settings()["tables"]
    sections = {}
    for name, values in tables.items():
        try:
            sections[name] = TableSettings.model_validate(values)
        except ValidationError as error:
            return name, describe(error)
    try:
        mappings = map_tables(sections)
    except ValueError as error:
        named = (name for name in tables if str(error).startswith(f"tables.{name}"))
        return max(named, key=len), str(error)
    try:
        Plan(mappings, survey.catalog)
    except StoreBlocked:
        for mapping in sorted(mappings, key=lambda mapping: len(mapping.lineage)):
            try:
                Plan([mapping], survey.catalog)
            except StoreBlocked as problem:
                return str(mapping.relation), problem.hint
        raise
    return None


def _gaps(draft: StoreDraft, survey: Survey, people: People | None) -> list[Gap]:
    if not draft.acts:
        return []
    settings = PostgresSettings.model_validate({"url": "", **draft.settings()})
    plan = Plan(settings.mappings(), survey.catalog)
    found = gaps(
        survey, plan, people.table.relation if people else None, Allowances(settings.allow)
    )
    return [gap for gap in found if not gap.of_tenant]


def _explained(table: Table, column: str, references: References, survey: Survey) -> str | None:
    """What was found of a column that has the name of an owner's, and that no rule needs."""
    links = references.links
    if kind := links.pairs.get((table.oid, column)):
        return f"its type is in {kind}, and no type that was found there has rows that are deleted"
    if other := links.refuted.get((table.oid, column)):
        return f"its type or its sampled values do not fit the key of {other.relation}"
    if survey.primary_key(table) == [column] and words.noun(table.name).endswith(
        words.stem(column)
    ):
        return "is the table's own key"
    if _is_an_organisations_number(table, column, references):
        return "is an organisation's number as a customer, and refers to no table"
    for link in references.of[table.oid]:
        if column in link.on and link.parent and not link.role:
            return f"refers to {link.parent.relation}, and no row that it refers to is deleted"
    return None


def _were_weighed(table: Table, gap: Gap, references: References) -> bool:
    """Whether each of a polymorphic key's types was traced to its table, and given no rule."""
    traced = (link.where.get(gap.column or "") for link in references.of.get(table.oid, ()))
    labels = [label for each in traced for label in (each if isinstance(each, list) else [each])]
    return all(label in labels for label in gap.types)


def _is_an_organisations_number(table: Table, column: str, references: References) -> bool:
    """Whether it is a `customer_id` at a payment provider, in a row that is an organisation's."""
    links = references.of[table.oid]
    wholes = [table, *(e.parent for e in links if e.parent and references.is_required(e))]
    return (
        plain(column) == "customerid"
        and table.columns[column].type in TEXT
        and references.links.is_free(table, column)
        and not any(link.column == column for link in links)
        and any(words.kind_of(whole.name) is Kind.ORGANISATION for whole in wholes)
        and not references.may_hold_ids(table, column)
    )


def _is_for_the_search(table: Table, column: str) -> bool:
    """Whether redacting decides it: it is free text or a document, and no column of user IDs."""
    owner = plain(column) in (*clues.SURELY_USER, *clues.MAYBE_USER)
    return can_redact(table, column) and (table.columns[column].type in JSON or not owner)
