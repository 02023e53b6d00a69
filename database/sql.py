"""Named queries from `.sql` files, and quoting for the few statements that are built."""

from __future__ import annotations

import re
from pathlib import Path


def queries(module_file: str) -> dict[str, str]:
    """The queries in the `.sql` file beside a module, each introduced by `-- name: …`."""
    text = Path(module_file).with_suffix(".sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return {name: body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)}


def identifier(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def literal(text: str) -> str:
    # The E form means the same whatever standard_conforming_strings is.
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
