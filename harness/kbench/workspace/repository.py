"""Writes the Bazel repository `@kbench`: the rules, and a launcher of this very installation."""

import os
import shlex
import site
import sys
from pathlib import Path

from kbench.base import installation, resources, starlark
from kbench.base.digests import digest_of_values
from kbench.base.files import make_folder, write_atomically
from kbench.base.resources import bundled_targets
from kbench.config.options import Options, names_in, table
from kbench.config.project import NO_PROJECT
from kbench.model.source import bundled_models
from kbench.workspace.ledger import LINKS, Ledger, link_files

_RULES = ("defs.bzl", "image.bzl", "tflm.bzl", "upstream.bzl")
# Actions get no environment, and these decide which kbench and which tools are found.
_INHERITED = ("DOTNET_ROOT", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH")
_OUTSIDE = "outside.txt"


def write_repository(
    folder: Path, tflm: str | None, core_sim: str | None, cannot_watch: bool = False
) -> list[Path]:
    """Gives the files on whose change Bazel must ask again."""
    ledger = Ledger.of_repository(folder)
    public = ["//visibility:public"]
    models = (starlark.call("bundled_model", name=n, visibility=public) for n in bundled_models())
    links = starlark.Code(f'glob(["{LINKS}/*"], allow_empty = True)')
    settings = {
        "CORE_SIM": core_sim,
        "KERNEL_SETS": resources.bundled_kernel_sets(),
        "OPTIONS": _option_traits(),
        "TARGETS": bundled_targets(),
        "TFLM": tflm,
    }
    files = {
        **{name: (resources.BAZEL / name).read_bytes() for name in _RULES},
        "BUILD.bazel": starlark.file(
            f'exports_files(["launcher", "{_OUTSIDE}"])',
            starlark.call("filegroup", name="outside_links", srcs=links, visibility=public),
        ),
        _OUTSIDE: ledger.state(),
        "installation.bzl": starlark.file(
            '"""What this kbench has, and what the workspace told kbench_repository."""',
            *(f"{key} = {starlark.literal(value)}" for key, value in settings.items()),
        ),
        "launcher": os.fsencode(_launcher()),
        "models/BUILD.bazel": starlark.file('load("//:image.bzl", "bundled_model")', *models),
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    (folder / "launcher").chmod(0o755)
    if cannot_watch:
        link_files(make_folder(folder / LINKS), ledger.files())
    return [*installation.own_files(), ledger.path, *ledger.files()]


def _option_traits() -> dict[str, dict[str, str]]:
    """What the macros must know to pass each option on."""
    rows = (table()[name] for name in names_in("bazel"))
    return {
        row.name: {
            "contents": row.kind.contents or "",
            "form": row.kind.form,
            "stage": "build" if row.group is Options else "test",
        }
        for row in rows
    }


def _launcher() -> str:
    """Every action has it as an input, so whatever changes its text rebuilds them all."""
    identity = digest_of_values(installation.fingerprint(), installation.package_versions())
    environment = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "KBENCH_CACHE": str(resources.cache_folder()),
        **NO_PROJECT,  # Bazel would not know of a kbench.toml
        "PYTHONSAFEPATH": "1",  # a workspace's folders are not Python packages
        "PYTHONUSERBASE": site.getuserbase(),  # a test has a HOME of its own
    }
    lines = [
        "#!/bin/sh",
        f"# kbench {identity}",
        *(f"export {name}={shlex.quote(value)}" for name, value in environment.items()),
        f'exec {shlex.quote(sys.executable)} -m kbench "$@"',
    ]
    return "\n".join(lines) + "\n"
