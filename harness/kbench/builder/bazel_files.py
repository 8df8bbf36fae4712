"""The files with which Bazel builds a rendered folder."""

from kbench.builder.toolchain import Toolchain
from kbench.render.sources import Sources


def bazel_files(sources: Sources, toolchain: Toolchain) -> dict[str, bytes]:
    return {}
