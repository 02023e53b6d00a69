import ast
import re
from pathlib import Path

from delenda.model.codes import Code

ROOT = Path(__file__).parents[2]
RUNBOOK = (ROOT / "docs/runbook.md").read_text()
SOURCES = (
    "activities/**/*.py",
    "stores/**/*.py",
    "engine/**/*.py",
    "ledger/journal/segments.py",
    "model/journal.py",
)


def entries():
    """The names in the first cell of each row that goes on to say something."""
    first_cells = re.findall(r"^\| (`.+?`) \| \S", RUNBOOK, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(first_cells)))


def is_finding(node):
    """`check` reports these, and no request blocks on them."""
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).endswith(("Finding", "_warning"))
    first = node.elts[0] if isinstance(node, ast.Tuple) and node.elts else None
    return isinstance(first, ast.Constant) and first.value in ("error", "warning")


def codes_in(node):
    """Each string shaped like a code, so that a new way of raising one is not missed."""
    if is_finding(node):
        return
    if isinstance(node, ast.Constant) and re.fullmatch(r"[A-Z]\w*_[A-Z_\d]+", str(node.value)):
        yield node.value
    if isinstance(node, ast.Call):
        yield from re.findall(r"(?:^StoreBlocked\(|reason=)'([A-Z]+)'", ast.unparse(node))
    for child in ast.iter_child_nodes(node):
        yield from codes_in(child)


def test_the_runbook_has_an_entry_for_each_blocked_code_and_for_no_other():
    assert {name for name in entries() if name.isupper()} == set(Code)


def test_every_blocked_code_comes_from_the_registry():
    paths = [path for pattern in SOURCES for path in ROOT.glob(pattern)]
    assert not {code for path in paths for code in codes_in(ast.parse(path.read_text()))}


def test_the_runbook_has_an_entry_for_each_alert():
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/prometheus/alerts.yaml").read_text())
    assert {name for name in entries() if name.startswith("Delenda")} == set(alerts)
