"""Install conda-forge packages: `python -m ...download PREFIX CACHE SPEC...`.

This runs as a process of its own, so that the caller needs no event loop, can interrupt it, and
is not left with the installer's threads and memory.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def download(prefix: Path, cache: Path, specs: list[str]) -> None:
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=cache / "index", show_progress=True),
        virtual_packages=VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"Installing {len(records)} packages ({megabytes:.0f} MB) in {prefix}", file=sys.stderr)
    await install(
        records,
        prefix,
        cache_dir=cache / "packages",
        execute_link_scripts=False,
        show_progress=True,
    )


def main() -> int:
    try:
        asyncio.run(download(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # The installer's errors share no base class. The caller reads the cause from stdout.
        print(" ".join(str(error).split()), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # The installer's threads can crash an interpreter that is shutting down, so skip that.
    os._exit(main())
