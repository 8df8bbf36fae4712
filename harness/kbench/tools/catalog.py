"""The tools that kbench can install, and their folders in its cache."""

import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError, RunError

SPIKE_IN_WHEEL = ("riscv", "data", "bin", "spike")
LAUNCHERS = "launch"  # the folder, beside a tool's `bin`, of the script that people run

_VERSION = re.compile(r"[0-9][0-9A-Za-z._]{0,39}")
_MARKER = ".installed"
MAX_QUOTED = 300  # characters of an installer's last line that go in a message


@dataclass(frozen=True)
class Package:
    name: str  # on PyPI for Spike, on conda-forge for the others
    default_version: str
    # The variables by which it finds its runtime, and their folders in a conda environment.
    homes: Mapping[str, str] = field(default_factory=dict)
    runs_its_neighbours: bool = False  # by name, so their folder must be on PATH


PACKAGES = {
    "renode": Package("renode-cli", "1.16.1", {"DOTNET_ROOT": "lib/dotnet"}),
    "bazel": Package("bazel", "7.7.1", {"JAVA_HOME": "lib/jvm"}, runs_its_neighbours=True),
    "spike": Package("spike", "0.0.5.dev20"),  # the one that pyproject.toml pins
    "buildifier": Package("buildifier", "8.5.1"),
    "actionlint": Package("actionlint", "1.7.12"),
}


def package_of(name: str) -> Package:
    if name not in PACKAGES:
        raise InputError(f"there is no tool named {name!r}; choose from {', '.join(PACKAGES)}")
    return PACKAGES[name]


def not_offered(source: str) -> RunError:
    return RunError(
        f"{source} does not offer it for {platform.system()} {platform.machine()}; "
        "choose another --version, or put your own on PATH"
    )


def prefix_of(name: str, version: str) -> Path:
    if not _VERSION.fullmatch(version):
        example = package_of(name).default_version
        raise InputError(f"{version!r} is not a version of {name}; give one such as {example}")
    return resources.cache_folder("tools", f"{name}-{version}")


def cached_versions(name: str) -> list[str]:
    """The default version first, and then the others from the newest down."""
    folders = resources.cache_folder("tools").glob(f"{name}-*")
    versions = (folder.name.removeprefix(f"{name}-") for folder in folders)
    default = package_of(name).default_version
    return sorted(
        filter(_VERSION.fullmatch, versions),
        key=lambda version: (version == default, [int(n) for n in re.findall(r"\d+", version)]),
        reverse=True,
    )


def mark_complete(prefix: Path) -> None:
    (prefix / _MARKER).write_bytes(bytes(prefix.resolve()))


def is_complete(prefix: Path) -> bool:
    """Conda writes the prefix into the files, so one that has been moved does not count."""
    try:
        return (prefix / _MARKER).read_bytes() == bytes(prefix.resolve())
    except OSError:
        return False
