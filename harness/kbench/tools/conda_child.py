"""Run as a script by conda.py: PACKAGE VERSION PREFIX DOWNLOADS. It reports on stdout."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

_BYTES_PER_REPORT = 2**20  # rattler calls far more often than a progress bar needs


def _say(*words: object) -> None:
    os.write(1, f"{' '.join(map(str, words))}\n".encode())  # one write, as threads share it


class _Reporter(InstallerReporter):
    """Adds up the bytes. rattler hands each step the number that the step before returned."""

    def __init__(self, records: list[rattler.RepoDataRecord]) -> None:
        self._names = [record.name.normalized for record in records]
        self._sizes = [record.size or 0 for record in records]
        self._done = [0] * len(records)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self._names.index(package_name)

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        is_news = progress // _BYTES_PER_REPORT != self._done[download_idx] // _BYTES_PER_REPORT
        self._done[download_idx] = progress
        if is_news:
            _say("bytes", sum(self._done), sum(self._sizes))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self.on_download_progress(cache_entry, self._sizes[cache_entry], None)


async def _install(package: str, version: str, prefix: str, downloads: str) -> None:
    _say("stage", "listing")
    records = await rattler.solve(
        ["conda-forge"],
        [f"{package} =={version}"],
        gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    _say("stage", "downloading")
    await rattler.install(
        records,
        prefix,
        cache_dir=Path(downloads, "packages"),
        show_progress=False,
        reporter=_Reporter(records),  # type: ignore[abstract]  # the other calls are optional
    )


def _main() -> int:
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except SolverError:
        _say("stage", "unsolvable")
        return 1
    except Exception as error:
        _say(*str(error).split())
        return 1
    return 0


if __name__ == "__main__":
    os._exit(_main())  # rattler's threads must not meet an interpreter that is shutting down
