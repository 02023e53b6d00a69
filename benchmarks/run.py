"""Every figure of docs/performance.md, as a Markdown table.

make bench [ARGS="guard deletions ledger recall big_user wide_schema many_keys search init proxy"]
"""

import argparse
import asyncio
import importlib

from figures import report

BENCHMARKS = (
    "guard",
    "deletions",
    "ledger",
    "recall",
    "big_user",
    "wide_schema",
    "many_keys",
    "search",
    "init",
    "proxy",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    names = parser.parse_args().names
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    print("| Measure | Baseline | Delenda | Unit | Ratio |\n| --- | --: | --: | --- | --: |")
    for name in names or BENCHMARKS:
        report(asyncio.run(importlib.import_module(name).measure()))
