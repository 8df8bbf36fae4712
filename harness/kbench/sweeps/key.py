"""A run's key: a hash of all that can change its result."""

import hashlib
import importlib.metadata
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kbench.base import resources
from kbench.base.errors import InputError
from kbench.measurement.plan import BuildArguments, Settings, resolve
from kbench.sweeps.arguments import BUILD_OPTIONS
from kbench.sweeps.plan import Run
from kbench.tools.search import find

SIMULATORS = ("spike", "renode", "cyclesim")  # those that always count the same

_PACKAGES = ("flatbuffers", "jinja2", "numpy", "spike", "tflite", "tflite-micro", "ziglang")
_HEADERS = (".h", ".hh", ".hpp", ".inc", ".def")
_SELF_CONTAINED = re.compile(r"-[DUOgm][^/]*|-f(?!plugin|pass|profile)[^/]*|-W[^/,]*|-std=.*|-w")


@dataclass(frozen=True)
class Identity:
    key: str
    runner: str
    is_repeatable: bool  # whether the key alone decides the result


def identify(run: Run) -> Identity:
    settings = settings_of(run)
    options, arguments = settings.options, run.arguments
    runner = arguments.get("runner") or (
        "serial" if arguments.get("port") else settings.target.runner
    )
    files = [*map(Path, options.tflm_lib)]
    files += [path for folder in options.tflm_include for path in headers(Path(folder))]
    key = _hash(
        settings.build_id,
        sorted(item for item in arguments.items() if item[0] not in (*BUILD_OPTIONS, "timeout")),
        [(path, _digest(path)) for path in files],
        installation(),
        simulators(runner),
    )
    return Identity(key, runner, runner in SIMULATORS and not outside_files(settings))


def settings_of(run: Run) -> Settings:
    arguments: BuildArguments = {}
    arguments.update({k: v for k, v in run.arguments.items() if k in BUILD_OPTIONS})  # type: ignore[typeddict-item]
    return resolve(run.source, arguments)


def outside_files(settings: Settings) -> str | None:
    """The option, if any, through which a build may read files that kbench cannot list."""
    if settings.options.toolchain:
        return "--toolchain"
    words = shlex.split(settings.options.cflags)
    return next((f"--cflags {word}" for word in words if not _SELF_CONTAINED.fullmatch(word)), None)


def headers(root: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(root, followlinks=True):
        here = Path(place)
        above = {folder.resolve() for folder in (here, *here.parents)}
        folders[:] = sorted(f for f in folders if f[0] != "." and (here / f).resolve() not in above)
        paths = (here / name for name in sorted(names) if name.endswith(_HEADERS))
        yield from (path for path in paths if path.is_file())


@cache
def installation() -> str:
    """The same wherever the same kbench and packages are installed."""
    data = resources.FIRMWARE, resources.MODELS, resources.SIM, resources.TEMPLATES
    paths = sorted(p for p in resources.PACKAGE.rglob("*.py") if not _is_data(p))
    for root in (*data, resources.TARGETS):
        found = (p for p in root.rglob("*") if "__pycache__" not in p.parts and p.name[0] != ".")
        paths += sorted(path for path in found if path.is_file())
    return _hash([(path.name, _digest(path)) for path in paths], [*map(_version, _PACKAGES)])


@cache
def simulators(runner: str) -> str:
    """Spike always counts, since it finds TFLM's arena size."""
    tools = filter(None, map(find, ["spike", *["renode"] * (runner == "renode")]))
    return _hash([(tool.known_version or tool.version(), _digest(tool.path)) for tool in tools])


def _is_data(path: Path) -> bool:
    return path.is_relative_to(resources.PACKAGE / "data")


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _digest(path: Path) -> str:
    try:
        status = path.stat()
        return _read_digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error


@cache
def _read_digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
