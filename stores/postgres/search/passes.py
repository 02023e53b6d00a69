"""One search of a database for many people: before their receipts, or for a preview."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import aclosing

from delenda.database.pool import Database
from delenda.model.codes import Code
from delenda.model.deletion import now
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.model.traces import Trace, counted, listed, traces_hint
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.search import forecast, statistics
from delenda.stores.postgres.search.scan import Scan, Skip
from delenda.stores.postgres.search.statistics import STATISTICS, Sampled
from delenda.stores.postgres.search.traces import Sought, Tally
from delenda.stores.rules.allowances import Allowances
from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.tokens import Token

_SHORTEST_IN_FULL = 4
_SAMPLED_PAGES = 64
_UNSEEN = (
    "compressed, encoded, hashed or encrypted values cannot be seen, nor can files that rows name, "
    "nor a row that is tied to the person only by a name, a key, or a short ID in any spelling, "
    "such as the records of a team or an organisation whose only member they were"
)
_WHY_SKIPPED: dict[Skip, str] = {
    "foreign": "its rows are on another server",
    "unreadable": "this role cannot read all of it",
    "extension": "it belongs to an extension, and this role cannot read all of it",
}


class Search:
    """`plans` and `allowances` are those of all stores on this database."""

    def __init__(self, database: Database, plans: Sequence[Plan], allowances: Allowances) -> None:
        self._database = database
        self._plans = plans
        self._allowances = allowances

    async def obstacle(self) -> StoreBlocked | None:
        """Say why no search could be complete, if that is so. It reads no table."""
        skipped = await Scan(self._database, [Token.of("0" * 32)]).unreadable()
        return self._refusal(skipped)

    async def verdicts(self, people: Sequence[Sought]) -> list[list[Statement] | StoreBlocked]:
        """Give each person what their receipt says of the search, or why there can be none yet."""
        if obstacle := await self.obstacle():
            raise obstacle
        tally, started = Tally(people, self._plans, self._allowances), now()
        stale, empty = await self._refresh_statistics(tally)
        scan = Scan(self._database, tally.whose)
        async for hits in scan.slices():
            for n, own in tally.by_person(hits).items():
                tally.add(n, own)
        if obstacle := self._refusal(scan.skipped):
            raise obstacle
        extent = (
            f"in {counted(scan.columns, 'column')} of {counted(scan.tables, 'table')}, "
            f"{counted(scan.large_objects, 'large object')} and pg_stats; {_UNSEEN}"
        )
        verdicts: list[list[Statement] | StoreBlocked] = []
        for n, sought in enumerate(people):
            traces = tally.traces(n)
            traces += self._in_statistics(sought, traces, stale, empty)
            if hint := traces_hint(traces):
                verdicts.append(StoreBlocked(Code.TRACES_FOUND, hint))
                continue
            text = f"for the person's {', '.join(sorted(set(sought.values())))}, {extent}"
            verdicts.append(
                [
                    Statement(kind="searched", subject="the database", text=text, at=started),
                    *map(_statement, traces),
                    *(
                        Statement(kind="not_searched", subject=str(table), text=_WHY_SKIPPED[why])
                        for table, why in scan.skipped.items()
                    ),
                ]
            )
        return verdicts

    async def preview(
        self, targets: Sequence[Target], people: Sequence[Sought], pages: int | None
    ) -> list[list[Trace]]:
        """List each person's traces that the rules would leave. It changes nothing."""
        tally = Tally(people, self._plans, self._allowances)
        # A value such as 7 is in most rows, each of which would have to be parsed.
        short = [token for token in tally.whose if len(token.value) < _SHORTEST_IN_FULL]
        others = [token for token in tally.whose if token not in short]
        scans = [Scan(self._database, others, pages=pages)] if others else []
        scans += [Scan(self._database, short, pages=_SAMPLED_PAGES)] if short else []
        for scan in scans:
            async with aclosing(scan.slices()) as slices:
                async for hits in slices:
                    for n, left in tally.by_person(hits).items():
                        for plan in self._plans:
                            left = await forecast.left_by(
                                scan.connection, plan, targets[n], people[n], left
                            )
                        tally.add(n, left)
        return [tally.traces(n) for n in range(len(people))]

    def _refusal(self, skipped: dict[TableName, Skip]) -> StoreBlocked | None:
        tally = Tally([], self._plans, self._allowances)
        names = [t for t, why in skipped.items() if why == "unreadable" and not tally.is_decided(t)]
        if not names:
            return None
        return StoreBlocked(
            Code.PRIVILEGE_MISSING,
            f"the search cannot read all of {listed(map(str, names))}; give this role SELECT, and "
            "BYPASSRLS where there are policies, or give a reason under allow",
        )

    async def _refresh_statistics(
        self, tally: Tally
    ) -> tuple[dict[Sampled, set[Token]], set[Sampled]]:
        """Return the tokens that statistics hold even after ANALYZE, and the empty tables."""
        found = await statistics.sampled(self._database, tally.whose)
        tables = [table for table in found if not any(map(tally.is_decided, table))]
        if not tables:
            return {}, set()
        empty = {each for each in tables if await statistics.refresh(self._database, each.table)}
        found = await statistics.sampled(self._database, tally.whose)
        return {table: found[table] for table in tables if table in found}, empty

    def _in_statistics(
        self,
        sought: Sought,
        traces: Sequence[Trace],
        stale: dict[Sampled, set[Token]],
        empty: set[Sampled],
    ) -> list[Trace]:
        """List what statistics hold of a table that no longer holds it itself."""
        found = []
        for each, tokens in stale.items():
            table, root = map(str, each)
            live = {name for trace in traces if trace.table == root for name in trace.found}
            if names := {sought[token] for token in tokens if token in sought} - live:
                allowed = self._allowances.reason(STATISTICS, table)
                stuck = "the table is empty, so ANALYZE leaves its statistics" * (each in empty)
                found.append(
                    Trace(
                        table=str(STATISTICS),
                        column=table,
                        rows=1,
                        found=tuple(sorted(names)),
                        verdict="allowed" if allowed else "kept" if stuck else "blocks",
                        reason=allowed or stuck or None,
                    )
                )
        return found


def _statement(trace: Trace) -> Statement:
    return Statement(
        kind="allowed" if trace.verdict == "allowed" else "kept",
        subject=trace.place,
        text=f"still holds the person's {', '.join(trace.found)}: {trace.reason}",
        count=trace.rows,
    )
