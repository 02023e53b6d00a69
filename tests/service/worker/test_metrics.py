from dataclasses import replace
from datetime import UTC, datetime, timedelta

from prometheus_client.parser import text_string_to_metric_families

from delenda import Target
from delenda.database.pool import Database
from delenda.service.telemetry.metrics import SQL, exposition


async def scrape(ledger, **options):
    text = (await exposition(ledger, **options)).decode()
    return {
        (sample.name.removeprefix("delenda_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


async def test_gauges_count_what_is_open_blocked_and_overdue(idle_system, ledger, connect):
    client, db = idle_system.client, await connect(idle_system.url)
    ages = {"new": 0, "soon": 28, "late": 40, "stuck": 0, "dropped": 40}
    for name, days in (ages | {"rechecked soon": 28, "rechecked late": 40}).items():
        received = datetime.now(UTC) - timedelta(days=days)
        await client.delete(Target.for_user(name), operation_id=name, received_at=received)
    await client.cancel("dropped")
    await db.execute(
        """UPDATE delenda.requests SET state = 'fencing', cause = 'recheck', completed_at = now()
           WHERE operation_id LIKE 'rechecked%'"""
    )
    await db.execute(
        """UPDATE delenda.requests SET state = 'blocked', created_at = now() - interval '1 hour',
               sweep_at = now() - interval '10 minutes',
               blocked = '{"code": "STORE_UNAVAILABLE", "store": "app", "hint": "wait"}'
           WHERE operation_id = 'stuck'"""
    )

    values = await scrape(ledger)

    opened = {key[1]: n for key, n in values.items() if key[0] == "requests_open" and n}
    assert opened == {"accepted": 3, "fencing": 2, "blocked": 1}
    assert values["requests_open", "held"] == 0
    assert values["requests_blocked", "STORE_UNAVAILABLE", "app"] == 1
    assert (values["requests_overdue",], values["requests_due_soon",]) == (1, 1)
    assert 3600 <= values["oldest_open_request_age_seconds",] < 3900
    assert 600 <= values["sweep_lag_seconds",] < 900
    assert values["ledger_up",] == 1
    assert ("events_unjournaled",) not in values
    assert (await scrape(ledger, journal=True))["events_unjournaled",] == 8


async def test_an_unreadable_ledger_shows_as_down_and_not_as_nothing_open(ledger):
    missing = Database(ledger.database._url + "_missing", label="the ledger")
    values = await scrape(replace(ledger, database=missing))
    await missing.close()
    assert values["ledger_up",] == 0
    assert not [key for key in values if key[0].startswith("requests_")]


async def test_a_scrape_does_not_read_past_requests(ledger, ledger_settings, connect):
    db = await connect(ledger_settings.database_url)
    await db.execute(
        """INSERT INTO delenda.requests (
               id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
               received_at, due_at, generation, stores, state)
           SELECT gen_random_uuid(), n, gen_random_uuid(), '', 'user', n, '', '', false,
                  now(), now(), 0, '{}', 'cancelled'
           FROM generate_series(1, 5000) AS n;
           INSERT INTO delenda.events (request_id, kind, journaled)
           SELECT id, 'accepted', true FROM delenda.requests;
           ANALYZE delenda.requests, delenda.events"""
    )
    for query in SQL.values():
        plan = "\n".join(row[0] for row in await db.fetch(f"EXPLAIN {query}"))
        assert "Seq Scan on requests" not in plan
        assert "Seq Scan on events" not in plan
