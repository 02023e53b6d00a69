import asyncio
import csv
import io

from typer.testing import CliRunner

from delenda import Target
from delenda.service.cli import app

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1+1", "\uff1d1+1"]
SPLITTERS = ['a",=1+1', "a;=1+1"]


async def test_formulas_in_an_exported_list_stay_text(idle_system):
    for operation_id in FORMULAS + SPLITTERS:
        await idle_system.client.delete(Target.for_user("u1"), operation_id=operation_id)
    result = await asyncio.to_thread(
        CliRunner().invoke, app, ["list", "--csv"], env=idle_system.environment()
    )
    exported = [row["operation_id"] for row in csv.DictReader(io.StringIO(result.stdout))]
    assert exported[::-1] == [f"'{formula}" for formula in FORMULAS] + SPLITTERS
    by_semicolon = csv.reader(io.StringIO(result.stdout), delimiter=";")
    assert not [cell for row in by_semicolon for cell in row if cell.startswith("=")]
