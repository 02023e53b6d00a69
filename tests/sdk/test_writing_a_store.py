"""The store and the harness in the guide pass the suite, exactly as printed."""

import re
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "writing-a-store.md"

example = {"__name__": __name__}
exec("\n".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)), example)
TestFolderStore = example["TestFolderStore"]
