"""No SQL of ours leaves anything in a session, which a pooler would hand to the host's clients."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("activities", "database", "engine", "ledger", "sdk", "service", "stores")
# The first knows when the session is ours alone. The others speak to SQLite.
EXEMPT = re.compile(r"database/sessions\.py|mem0_history|sqlite")

STATEMENT = r"(?:\A|;|\bBEGIN\b)\s*"
OFFENCES = {
    "SET without LOCAL": rf"{STATEMENT}SET\s+(?!LOCAL\b|TRANSACTION\b|CONSTRAINTS\b)"
    r"(?:SESSION\b|ROLE\b|TIME ZONE\b|[a-z_.]+\s*(?:=|TO\b)(?!\s*(?:\{\}|\$\d)))",
    "a statement for the session": rf"{STATEMENT}(?:RESET|DISCARD|LISTEN|PREPARE)\s+\w",
    "set_config for the session": r"set_config\([^;]*?,\s*false\s*\)",
    "a session's advisory lock": r"pg_(?:try_)?advisory_lock",
    "a lasting temporary table": r"CREATE TEMP(?:ORARY)? (?![^;]*ON COMMIT DROP)",
    "a lasting cursor": r"\bWITH HOLD\b",
    "a sequence's last value": r"\b(?:currval|lastval)\(",
    "a statement that no transaction allows": r"\AVACUUM\b",
}


def offences(sql):
    sql = re.sub(r"--.*", "", sql)
    return [name for name, pattern in OFFENCES.items() if re.search(pattern, sql)]


def texts(node):
    """Each string in Python code, with {} for what an f-string fills in. No docstrings."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def statements(path):
    text = path.read_text()
    return re.split(r"-- name:.*", text) if path.suffix == ".sql" else texts(ast.parse(text))


def test_no_source_leaves_state_in_a_session():
    paths = [p for folder in FOLDERS for p in (ROOT / folder).rglob("*.*")]
    found = {
        f"{path.relative_to(ROOT)}: {offence}"
        for path in paths
        if path.suffix in (".py", ".sql") and not EXEMPT.search(str(path.relative_to(ROOT)))
        for sql in statements(path)
        for offence in offences(sql)
    }
    assert not found


@pytest.mark.parametrize(
    "sql",
    [
        "SET lock_timeout = '1s'",
        "SET LOCAL jit = off; SET work_mem TO '1GB'",
        "SET ROLE app",
        "SELECT set_config('a.b', $1, false)",
        "SELECT pg_try_advisory_lock(1)",
        "CREATE TEMP TABLE t (id int)",
        "LISTEN work",
    ],
)
def test_an_offender_is_noticed(sql):
    assert offences(sql)
