"""Writes the Bazel repository `@kbench`: the rules, and a launcher of this very installation."""

import hashlib
import importlib.metadata
import os
import shlex
import site
import sys
from pathlib import Path

from kbench.base import resources, starlark
from kbench.base.files import write_atomically
from kbench.model.source import bundled_models
from kbench.target.loader import bundled_targets

_RULES = ("defs.bzl", "image.bzl", "tflm.bzl")
# Actions get no environment, and these decide which kbench and which tools are found.
_INHERITED = ("DOTNET_ROOT", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH")
# The packages that a count or a verdict depends on.
_TOOL_PACKAGES = ("numpy", "spike", "tflite-micro", "ziglang")


def write_repository(folder: Path, tflm: str | None, core_sim: str | None) -> list[Path]:
    """Gives the files on whose change Bazel must ask again."""
    own_files = _own_files()
    public = ["//visibility:public"]
    models = (starlark.call("bundled_model", name=n, visibility=public) for n in bundled_models())
    settings = {"CORE_SIM": core_sim, "TARGETS": bundled_targets(), "TFLM": tflm}
    files = {
        **{name: (resources.BAZEL / name).read_bytes() for name in _RULES},
        "BUILD.bazel": starlark.file('exports_files(["launcher"])'),
        "installation.bzl": starlark.file(
            '"""What this kbench has, and what the workspace told kbench_repository."""',
            *(f"{key} = {starlark.literal(value)}" for key, value in settings.items()),
        ),
        "launcher": os.fsencode(_launcher(own_files)),
        "models/BUILD.bazel": starlark.file('load("//:image.bzl", "bundled_model")', *models),
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    (folder / "launcher").chmod(0o755)
    return own_files


def _own_files() -> list[Path]:
    roots = resources.FIRMWARE, resources.MODELS, resources.TARGETS, resources.TEMPLATES
    paths = {path for root in (resources.PACKAGE, *roots) for path in root.rglob("*")}
    paths |= {resources.BAZEL / name for name in _RULES}
    return sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)


def _launcher(own_files: list[Path]) -> str:
    """Every action has it as an input, so whatever changes its text rebuilds them all."""
    identity = hashlib.sha256()
    for path in own_files:
        identity.update(path.read_bytes())
    for package in _TOOL_PACKAGES:
        for found in importlib.metadata.distributions(name=package):
            identity.update(f"{package} {found.version}".encode())
    environment = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "KBENCH_CACHE": str(resources.cache_folder()),
        "KBENCH_PROJECT": "none",  # Bazel would not know of a kbench.toml
        "PYTHONSAFEPATH": "1",  # a workspace's folders are not Python packages
        "PYTHONUSERBASE": site.getuserbase(),  # a test has a HOME of its own
    }
    lines = [
        "#!/bin/sh",
        f"# kbench {identity.hexdigest()}",
        *(f"export {name}={shlex.quote(value)}" for name, value in environment.items()),
        "unset KBENCH_TFLM_LIB KBENCH_TFLM_INCLUDE",
        f'exec {shlex.quote(sys.executable)} -m kbench "$@"',
    ]
    return "\n".join(lines) + "\n"
