"""Installs a conda-forge package. A child does the work, since rattler cannot be interrupted."""

import importlib.util
import os
import sys
import time
from pathlib import Path

from kbench.base import progress, resources
from kbench.base.errors import RunError
from kbench.base.processes import spawn
from kbench.tools import catalog

_CHILD = Path(__file__).with_name("conda_child.py")
_TEN_YEARS = 3650 * 24 * 3600  # seconds


def fetch(package: str, version: str, prefix: Path) -> None:
    if importlib.util.find_spec("rattler") is None:
        raise RunError("py-rattler is missing; run `pip install py-rattler`")
    downloads = resources.cache_folder("conda")
    stage, last_line = "starting", ""
    with spawn([sys.executable, "-P", _CHILD, package, version, prefix, downloads]) as child:
        assert child.stdout
        for line in child.stdout:
            text = line.decode(errors="replace").strip()
            match text.split():
                case ["stage", name]:
                    stage = name
                case ["bytes", done, total]:
                    progress.transferred(int(done), int(total))
                case _:
                    last_line = text or last_line
        status = child.wait()
    if status and stage == "unsolvable":
        raise catalog.not_offered("conda-forge")
    if status:
        cause = last_line[: catalog.MAX_QUOTED] or f"exit status {status}"
        raise RunError(
            f"{stage} from conda-forge failed ({cause}); check the network and the free space"
        )
    _date_unpacked_bazel(prefix)


def _date_unpacked_bazel(prefix: Path) -> None:
    """Bazel 6.0.0 comes unpacked, and Bazel takes its files for corrupt unless dated far ahead."""
    future = time.time() + _TEN_YEARS
    for path in prefix.glob("share/bazel/install/**/*"):
        os.utime(path, (future, future), follow_symlinks=False)
