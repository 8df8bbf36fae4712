"""The files with which Bazel builds a rendered folder."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from kbench.base import resources, starlark
from kbench.base.files import make_folder
from kbench.builder.toolchain import Toolchain
from kbench.runtimes.sources import Sources, Unit

_LINKS = "obj/outside"


def bazel_files(sources: Sources, toolchain: Toolchain) -> dict[str, bytes]:
    embedded = {name for unit in sources.units for name in unit.embeds}
    code = {name for name in sources.files if name.endswith((".S", ".c", ".cc", ".cpp", ".h"))}
    rule = starlark.call(
        "folder_image",
        name="benchmark",
        compiler=toolchain.compiler,
        # Bazel cannot see the compiler, which is outside the folder, but it sees this.
        environment={**toolchain.env, "KBENCH_TOOLCHAIN_STAMP": toolchain.identity},
        flags=toolchain.flags,
        inputs=sorted(code | embedded),
        libraries=toolchain.libraries,
        link_flags=toolchain.link_flags,
        outside=starlark.Code(
            f'glob(\n        ["{_LINKS}/*"],\n        allow_empty = True,\n    )'
        ),
        script="link.ld",
        units={unit.source: _own_flags(unit, sources, toolchain) for unit in sources.units},
    )
    return {
        "BUILD.bazel": starlark.file(
            "# Run `bazel build :benchmark` here to build benchmark.elf in bazel-bin.",
            'load(":folder.bzl", "folder_image")',
            rule,
        ),
        "MODULE.bazel": starlark.file('"""Makes this folder a workspace of its own."""'),
        "WORKSPACE.bazel": starlark.file('"""The same as MODULE.bazel, for Bazel 6."""'),
        "folder.bzl": (resources.BAZEL / "folder.bzl").read_bytes(),
    }


def _own_flags(unit: Unit, sources: Sources, toolchain: Toolchain) -> tuple[str, ...]:
    return *toolchain.flags_after(unit), *(sources.defines if unit.source == "benchmark.cc" else ())


def link_outside_files(folder: Path, paths: Iterable[str]) -> None:
    """Bazel notices an edit only in a file of its workspace, which may be a link."""
    for number, path in enumerate(filter(Path.is_file, map(Path, paths))):
        with contextlib.suppress(OSError):  # a file system without links has no Bazel either
            (make_folder(folder / _LINKS) / str(number)).symlink_to(path)
