"""The Makefile, CMakeLists.txt and BUILD, which give each file the flags that were measured."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from kbench.base import starlark
from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder.toolchain import find_toolchain, gcc_isa, library_isas
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.exports.standalone import example
from kbench.exports.standalone.build_flags import BuildFlags
from kbench.measurement.plan import Plan
from kbench.runtimes.sources import Unit
from kbench.runtimes.user_sources import HEADERS


def build_files(
    plan: Plan, name: str, files: Collection[str], units: Sequence[Unit], examples: Sequence[Unit]
) -> dict[str, bytes]:
    """`files` and `units` are the library's."""
    flags, target = BuildFlags.of(plan.toolchain), plan.target
    values = {
        "prefix": name,
        "target": target,
        "flags": flags,
        "is_portable": set(plan.options.kernel_sets) <= {REFERENCE_KERNELS},
        "units": units,
        "examples": examples,
        "script": example.SCRIPT,
        "host_examples": [example.MAIN, example.HOST] if examples else [],
        "gcc_isa": gcc_isa(target, plan.options.cflags),
        "library_isas": library_isas(target),
    }
    bare = replace(plan.options, cflags="")
    zig = find_toolchain(target, replace(bare, toolchain=None))
    plain = plan.toolchain if not plan.options.cflags else find_toolchain(target, bare)
    is_zig = plan.options.toolchain is None
    return {
        "Makefile": fill(
            "export/Makefile",
            **values,
            words=_for_make,
            compiler=plan.toolchain.compiler,
            zig_flags=flags.machine if is_zig else BuildFlags.of(zig).machine,
            zig_link_flags=zig.link_flags,
            link_flags=plan.toolchain.link_flags[len(plain.link_flags) :],
            libraries=[word for word in plan.toolchain.libraries if word not in plain.libraries],
        ),
        "CMakeLists.txt": fill("export/CMakeLists.txt", **values, quoted=_for_cmake),
        "BUILD": _bazel_file(name, files, flags.grouped(units)),
    }


def _for_make(words: Iterable[str]) -> str:
    line = shlex.join(words)
    if re.search(r"[\r\n]", line):
        raise InputError(f"a flag or a path has a line break; remove it from {line}")
    return line.replace("$", "$$").replace("#", "$(HASH)")


def _for_cmake(words: Iterable[str]) -> str:
    """One quoted argument, which is a list."""
    escapes = {"\\": "\\\\", '"': '\\"', "$": "$<1:$>", ";": "$<SEMICOLON>"}
    items = ("".join(escapes.get(c, c) for c in word) for word in words)
    own = f"-I{example.ROOT}/"  # a board's headers; CMake compiles from another folder
    text = ";".join(items).replace(own, f"-I${{CMAKE_CURRENT_SOURCE_DIR}}/{example.ROOT}/")
    return f'"{text}"'


def _bazel_file(
    name: str, files: Collection[str], groups: dict[tuple[str, ...], list[str]]
) -> bytes:
    """Flags belong to a whole rule. The parts call one another, so each is always linked."""
    headers = sorted(path for path in files if path.endswith(HEADERS))
    parts = {
        f"{name}_part{position}": starlark.call(
            "cc_library",
            name=f"{name}_part{position}",
            alwayslink=True,
            copts=[shlex.quote(flag).replace("$", "$$") for flag in flags],
            linkstatic=True,
            srcs=starlark.Code(starlark.literal(sorted(sources), " " * 4) + " + _HEADERS"),
        )
        for position, (flags, sources) in enumerate(groups.items())
    }
    whole = starlark.call(
        "cc_library",
        name=name,
        hdrs=[f"{name}.h"],
        deps=[f":{part}" for part in parts],
        includes=["."],
        linkopts=["-lm"],
        visibility=["//visibility:public"],
    )
    return starlark.file(
        f"# Depend on :{name}. Your C++ toolchain gives the flags for the core; see README.md.",
        'load("@rules_cc//cc:defs.bzl", "cc_library")',
        f"_HEADERS = {starlark.literal(headers)}",
        whole,
        *parts.values(),
    )
