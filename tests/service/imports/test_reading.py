"""What a file means, before any ledger is asked."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from delenda import Target
from delenda.model.errors import InvalidInput
from delenda.service.imports import files
from delenda.service.imports.cells import DateOrder
from delenda.service.imports.rows import Options, read_sheet

PARIS = ZoneInfo("Europe/Paris")
CLEAN = [Target.for_user("007", tenant="acme"), Target.for_user("zoë", tenant="globex")]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "requests"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, Options(**options))

    return read


def targets(sheet):
    assert sheet.problems == []
    return [row.target for row in sheet.rows]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("tenant,user\nacme,007\nglobex,zoë", {}),
        ("\ufefftenant,user\r\nacme,007\r\nglobex,zoë\r\n", {}),
        ("tenant,user\racme,007\rglobex,zoë\r", {}),
        ("sep=;\ntenant;user\nacme;007\nglobex;zoë\n", {}),
        ("User\tTENANT \n007\tacme\nzoë\tglobex\n", {}),
        ('"tenant"|"user"\n"acme"|"007"\n"globex"|"zoë"\n', {}),
        ("Erasure requests,\n\ntenant,user\nacme,007\n,\n\nglobex,zoë\n,\n", {}),
        (",tenant,user,,\n,acme,007,,\n,globex,zoë,,\n", {}),
        ("Requests,March\ntenant,user\nacme,007\nglobex,zoë\n", {"skip_lines": 1}),
        ('tenant, user\nacme, "007"\nglobex , zoë \n', {"trim": True}),
        ('tenant,user,My note\nacme,007,"a,\nb"\nglobex,zoë,\n', {"ignore": ["my note"]}),
        (",tenant,user\n0,acme,007\n1,globex,zoë\n", {"ignore": [""]}),
        ("tenant,user\nacme,007\nglobex,zoë\n".encode("utf-16"), {"encoding": "utf-16"}),
        ('{"tenant":"acme","user":"007"}\r\n\n{"User":"zo\\u00eb","tenant":"globex"}', {}),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content, options):
    assert targets(read(content, **options)) == CLEAN


def test_ids_stay_text(read):
    ids = ["7", "007", "*", "u_1", "U1", "o'neil", "a b", "1e5", "=1+1", "<b>", "a;b", "#12", "1.5"]
    assert [t.user for t in targets(read("\n".join(["user", *ids])))] == ids
    assert targets(read('{"user": 7}')) == [Target.for_user("7")]


@pytest.mark.parametrize(
    "damaged",
    [
        *("1.23E+15", "1,23E+15", "7.0", "1,234", "1 234 567", "1234567890123450000", "1-Mar"),
        *(" u1", "u1\xa0", "u\u200b1", "zo\ufffd", "zoe\u0308", "'007", '="007"', "'u1'"),
        *("o\u2019neil", "a\u2013b", "\uff17", "\uff55\uff53", "zo\xc3\xab", "u1;", "u1,"),
        *("NULL", "nan", "#N/A", "#REF!", "Total", "(2 rows)", "# exported"),
    ],
)
def test_an_id_that_looks_damaged_is_refused_unless_said_to_be_literal(read, damaged):
    content = 'user\nu2\n"{}"\n'.format(damaged.replace('"', '""'))
    (problem,) = read(content).problems
    assert problem.line == 3
    assert "--literal-ids" in problem.message
    assert targets(read(content, literal_ids=True))[1].user == damaged


@pytest.mark.parametrize("respelled", ["Acme", "acme."])
def test_a_tenant_spelled_two_ways_is_refused_unless_said_to_be_literal(read, respelled):
    content = f"tenant,user\nacme,u1\nAcme Inc.,u1\n{respelled},u2\n"
    (problem,) = read(content).problems
    assert (problem.line, "line 2's" in problem.message) == (4, True)
    assert targets(read(content, literal_ids=True))[2].tenant == respelled


def test_a_long_id_may_end_in_zeros_among_others_that_do_not(read):
    assert len(targets(read("user\n1234567890123450\n1234567890123451\n"))) == 2


def test_numbers_that_may_have_lost_their_zeros_draw_a_caution(read):
    assert "007" in read("user\n7\n12\n").notes[0]
    assert read("user\n007\n123\n").notes == []


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("user,thread\nu1,t1\nu2,\n", 3, "thread is blank"),
        ("user,tenant\nu1, \n", 2, "tenant is blank"),
        ("user,tenant\n,acme\n", 2, "user is blank"),
        ("user,thread\nu1\n", 2, "1 cells"),
        ("user\nu1,t1\n", 2, "2 cells"),
        (",user\nt1,u1\n", 2, "no name"),
        ("user,tenant\nu1,acme\nUser,Tenant\n", 3, "repeats the header"),
        ('user\nu1\n"u2\nu3\n', 3, "quote"),
        ('user\n"u1\nu2"\n', 2, "control character"),
        ("user\n" + "u" * 513, 2, "longer than"),
        ('{"user":"u1","thread":null}', 1, "thread is blank"),
        ('{"user":"u1"}\n{"user":"u2","thread":"t"}', 1, "thread is blank or missing"),
        ('{"user":"u1","thread_id":"t"}', 1, "'thread_id' is unknown"),
        ('{"user":"u1","user":"u2"}', 1, "twice"),
        ('{"user":"u1"}\n{}', 2, "user is blank"),
        ('{"user":7.0}', 1, "in quotes"),
        ('{"user":true}', 1, "in quotes"),
        ('{"user":["u1"]}', 1, "in quotes"),
        ('{"user":9007199254740993}', 1, "in quotes"),
        ('{"user":"\\ud800"}', 1, "control character"),
        ('{"user":"u1"}\n{"user":"u', 2, "not one JSON object"),
        pytest.param('{"user":"u1"}\n' + "[" * 100_000, 2, "not one JSON object", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_never_widens_a_target(read, content, line, cause):
    sheet = read(content)
    (problem,) = sheet.problems
    assert problem.line == line
    assert cause in problem.message
    assert line not in [row.line for row in sheet.rows]


def test_lines_are_counted_as_an_editor_shows_them(read):
    sheet = read('\nuser,note\nu1,"a\nb"\n\n,x\n', ignore=["note"])
    assert [problem.line for problem in sheet.problems] == [6]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("user,thread_id\nu1,t1\n", {}, "'thread_id' is unknown"),
        ("user,thr\u0435ad\nu1,t1\n", {}, "is unknown"),
        ("user,User\nu1,u2\n", {}, "twice"),
        ("user,thread\nu1,t1\n", {"ignore": ["Thread"]}, "none can be ignored"),
        ("u1\nu2\n", {}, "no header"),
        ("tenant\nacme\n", {}, "no header"),
        ("alice\nuser\nzed\n", {}, "line 1 is above the header"),
        ("user\n", {}, "no rows"),
        (" \n", {}, "empty"),
        ('[{"user":"u1"}]', {}, "JSON array"),
        ("user\nzoë\n".encode("cp1252"), {}, "--encoding"),
        ("user\nu1\n", {"encoding": "rot13"}, "not an encoding"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_whole(read, content, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content, **options)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_LINES", "MAX_BYTES", "MAX_COLUMNS"])
def test_a_file_at_a_limit_is_read_and_one_past_it_is_refused(read, monkeypatch, limit):
    content = "user,tenant\na,t\nb,t\n"
    size = {"MAX_ROWS": 2, "MAX_LINES": 3, "MAX_BYTES": len(content), "MAX_COLUMNS": 2}[limit]
    monkeypatch.setattr(files, limit, size)
    assert len(targets(read(content))) == 2
    monkeypatch.setattr(files, limit, size - 1)
    with pytest.raises(InvalidInput, match=f"than {size - 1} "):
        read(content)


@pytest.mark.parametrize(
    ("text", "options", "parts"),
    [
        ("2025-02-01T13:05:00Z", {}, (2, 1, 13, 5)),
        ("2025-02-01 14:05:00.000+01", {}, (2, 1, 13, 5)),
        ("2025-02-01T08:05-0500", {"zone": PARIS}, (2, 1, 13, 5)),
        ("2025/2/1 1:05 PM UTC", {}, (2, 1, 13, 5)),
        ("2/1/25 12:05 AM", {"zone": UTC, "date_order": DateOrder.MDY}, (2, 1, 0, 5)),
        ("01.02.2025 14:05", {"zone": PARIS, "date_order": DateOrder.DMY}, (2, 1, 13, 5)),
        ("2025-02-01", {}, (2, 1)),
        ("2025-02-01", {"zone": PARIS}, (1, 31, 23)),
        ("31/01/2025", {}, (1, 31)),
        ("1/31/2025", {}, (1, 31)),
        ("1-Feb-25", {}, (2, 1)),
        ("February 1, 2025", {}, (2, 1)),
    ],
)
def test_a_time_is_read_however_it_is_spelled(read, text, options, parts):
    (row,) = read(f'user,received_at\nu1,"{text}"\n', **options).rows
    assert row.received_at == datetime(2025, *parts, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "options", "fix"),
    [
        ("01/02/2025", {}, "--date-order"),
        ("25-01-13", {}, "--date-order"),
        ("2025-02-01 13:05", {}, "--timezone"),
        ("2025-10-26 02:30", {"zone": PARIS}, "offset"),
        ("2025-03-30 02:30", {"zone": PARIS}, "offset"),
        ("31/01/2025", {"date_order": DateOrder.MDY}, "write it as"),
        ("2025-02-01 13:05 CST", {"zone": PARIS}, "write it as"),
        ("2025-02-30", {}, "write it as"),
        ("45689", {}, "write it as"),
        ("1738415100", {}, "write it as"),
        ("0001-01-01T00:00+05:00", {}, "write it as"),
    ],
)
def test_a_time_is_never_guessed(read, text, options, fix):
    (problem,) = read(f"user,received_at\nu1,{text}\n", **options).problems
    assert fix in problem.message


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("tenant;Email \r\nacme; ann@x.test \r\n", {}),
        ("Tenant,E-Mail\nacme,ann@x.test\n", {}),
        ("tenant,Email Address,role\nacme,ann@x.test,user\n", {"ignore": ["role"]}),
        ("Requests by email\ntenant,email\nacme,ann@x.test\n", {}),
        ("tenant,identifier.email,name\nacme,ann@x.test,Ann\n", {"ignore": ["name"]}),
        ('{"tenant": "acme", "email": "ann@x.test"}\n', {}),
    ],
)
def test_column_of_identifiers_stands_in_for_the_user(read, content, options):
    wanted = Target.for_identifier("email", "ann@x.test", "acme")
    assert targets(read(content, **options)) == [wanted]


def test_row_that_names_a_person_twice_or_badly_is_refused(read):
    with pytest.raises(InvalidInput, match="user and email each name a person"):
        read("user,email\n7,ann@x.test\n")
    assert targets(read("user,email\n7,ann@x.test\n", ignore=["email"])) == [Target.for_user("7")]
    sheet = read("email,received_at\nAnn <ann@x.test>,\n,2025-01-31\n")
    assert [problem.line for problem in sheet.problems] == [2, 3]
