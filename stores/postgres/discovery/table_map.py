"""A database's tables for `delenda map`: their rules, the cascades, and the gaps in coverage."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from delenda.model.data_map import Fate, MapRule, MapTable, StoreMap
from delenda.stores.postgres.discovery.coverage import followers
from delenda.stores.postgres.discovery.schema_survey import take_survey
from delenda.stores.postgres.safety_net import SafetyNet
from delenda.stores.rules.mapping import ColumnPath, TableMapping, TableName

_FATES: dict[str, Fate] = {
    "delete": "deleted",
    "update": "anonymised",
    "block": "blocks",
    "refresh": "refreshed",
    "keep": "kept",
}


async def table_map(net: SafetyNet) -> StoreMap:
    async with net.plans.database.connection() as connection:
        plan, survey = (await net.plans.read(connection)).plan, await take_survey(connection)
    rules: dict[TableName, list[MapRule]] = defaultdict(list)
    for bound in (*plan.tables, *plan.decoded):
        if bound.mapping.action in _FATES:
            rules[bound.mapping.relation].append(_rule(bound.mapping))
    tables = survey.catalog.tables
    for oid, key in followers(survey, plan).items():
        parent, by = str(tables[key.parent].relation), ", ".join(key.on)
        rule = MapRule(fate="deleted", parent=parent, by=by, detail="by ON DELETE CASCADE")
        rules[tables[oid].relation].append(rule)
    for gap in net.gaps_in(survey, plan):
        keys = [] if gap.column else survey.catalog.named[gap.table].references
        parents = (str(tables[key.parent].relation) for key in keys if plan.sharing(key.parent))
        above = next(parents, None)
        rule = MapRule(fate="undecided", parent=above, by=gap.column or "", detail=f"it {gap.why}")
        rules[gap.table].append(rule)
    for table, column, reason in net.allowances:
        rules[table].append(MapRule(fate="kept", by=column or "", detail=f"allowed: {reason}"))
    covered = {oid for bound in plan.tables for oid in plan.catalog.below(bound.table.oid)}
    others = {t.relation for t in survey.tables if t.oid not in covered} - net.elsewhere
    return StoreMap(
        name=net.plans.store,
        people=str(net.people) if net.people in rules else None,
        tables=[
            MapTable(name=str(name), rules=list(dict.fromkeys(rules.get(name, ()))))
            for name in sorted({*rules, *others})
        ],
    )


def _rule(mapping: TableMapping) -> MapRule:
    places = mapping.places
    own = [place for field, place in places.items() if field != "tenant" or len(places) == 1]
    by = [*mapping.on, *map(_spelled, own)] or ["any row"] * mapping.everywhere
    by += [
        f"{column} = {' or '.join(map(str, values))}" for column, values in mapping.where.items()
    ]
    details = [replace(mapping, reason="", until=None).why_kept]
    details += [mapping.why_kept if mapping.reason and mapping.why_kept else mapping.reason]
    details += [f"with the objects in {mapping.objects.column}"] if mapping.objects else []
    return MapRule(
        fate=_FATES[mapping.action],
        parent=str(mapping.parent.relation) if mapping.parent else None,
        by=", ".join(dict.fromkeys(by)),
        detail="; ".join(filter(None, details)).removeprefix("rows kept, with "),
        mention=mapping.mention,
    )


def _spelled(place: ColumnPath) -> str:
    name = ".".join([place.column, *place.key]) + "[]" * place.each
    return f"{name} as {place.identifier}" if place.identifier else name
