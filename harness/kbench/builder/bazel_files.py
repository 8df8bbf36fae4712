"""The files with which Bazel builds a rendered folder."""

from kbench.base import resources, starlark
from kbench.builder.image import digest
from kbench.builder.toolchain import CXX_FLAGS, Toolchain
from kbench.runtimes.sources import Sources, Unit


def bazel_files(sources: Sources, toolchain: Toolchain) -> dict[str, bytes]:
    # Bazel cannot see the compiler or the library, which are outside the folder, but it sees this.
    stamp = digest(ascii((toolchain.stamp, [unit.stamp for unit in sources.units])).encode())
    embedded = {name for unit in sources.units for name in unit.embeds}
    code = {name for name in sources.files if name.endswith((".S", ".c", ".cc", ".h"))}
    rule = starlark.call(
        "folder_image",
        name="benchmark",
        compiler=toolchain.compiler,
        environment={**toolchain.env, "KBENCH_TOOLCHAIN_STAMP": stamp},
        flags=toolchain.flags,
        inputs=sorted(code | embedded),
        libraries=toolchain.libraries,
        link_flags=toolchain.link_flags,
        script="link.ld",
        units={unit.source: _own_flags(unit, sources) for unit in sources.units},
    )
    return {
        "BUILD.bazel": starlark.file(
            "# Run `bazel build :benchmark` here to build benchmark.elf in bazel-bin.",
            'load(":folder.bzl", "folder_image")',
            rule,
        ),
        "MODULE.bazel": starlark.file('"""Makes this folder a workspace of its own."""'),
        "folder.bzl": (resources.BAZEL / "folder.bzl").read_bytes(),
    }


def _own_flags(unit: Unit, sources: Sources) -> tuple[str, ...]:
    if unit.is_assembly:
        return ()
    return (*CXX_FLAGS, *(sources.defines if unit.source == "benchmark.cc" else unit.flags))
