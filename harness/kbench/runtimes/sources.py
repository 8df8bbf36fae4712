"""What rendering yields: the files of a build folder, and how to compile them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kbench.base import resources
from kbench.result.arena_map import ArenaMap
from kbench.result.build_facts import KernelChoice, Repacking
from kbench.runtimes import kelvin_mnemonics
from kbench.target.spreading import Piece

# Only what can be one of kbench's own headers, and so no path that leads out of their folder.
_INCLUDE = re.compile(rb'^#include "((?:\w+/)*\w+\.\w+)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """One file to compile."""

    source: str
    flags: tuple[str, ...] = ()
    embeds: tuple[str, ...] = ()  # files that it takes in by .incbin
    is_shared: bool = True  # whether other builds may want the same object
    is_users: bool = False

    @property
    def object(self) -> str:
        return "obj/" + self.source.replace("/", "_") + ".o"

    @property
    def is_assembly(self) -> bool:
        return self.source.endswith(".S")


@dataclass(frozen=True)
class RuntimeSources:
    """A runtime's share of the folder."""

    files: Mapping[str, bytes]
    units: tuple[Unit, ...]
    weights_file: str
    arena_size: int
    choices: tuple[KernelChoice, ...] = ()
    repacking: Repacking | None = None
    library_sha256: str | None = None
    uses_simd: bool = False  # Kelvin's, as far as is known before the link
    uses_vectors: bool = False  # RISC-V's, so that the harness may too
    transient_bytes: int | None = None  # at the arena's start, which hold no state
    # For each operator with a user's kernel, the spans of the arena that are not its own.
    fences: tuple[tuple[int, int, int], ...] = ()
    pieces: tuple[Piece, ...] = ()  # of the weights, if the runtime can have them apart
    warnings: tuple[str, ...] = ()  # that the count may not be of what the user meant
    arena_map: ArenaMap | None = None

    @property
    def user_kernels(self) -> int:
        """How many offers of an operator the user's kernels may get."""
        return sum(choice.is_users for choice in self.choices)


@dataclass(frozen=True)
class Sources:
    files: Mapping[str, bytes]  # by path within the folder
    units: tuple[Unit, ...]
    defines: tuple[str, ...]  # for benchmark.cc
    watches: tuple[tuple[int, int], ...]  # the operator and tensor of each digest in the log
    arena_size: int
    choices: tuple[KernelChoice, ...] = ()
    repacking: Repacking | None = None
    uses_simd: bool = False  # Kelvin's
    pieces: tuple[Piece, ...] = ()  # of the weights and the inputs, if they can be apart
    warnings: tuple[str, ...] = ()


def with_includes(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`path` and the firmware headers that it reaches, from `files` or else from kbench's own."""
    found: dict[str, bytes] = {}
    pending = [path]
    while pending:
        name = pending.pop()
        own = resources.FIRMWARE / name.removeprefix("firmware/")
        if name == kelvin_mnemonics.HEADER:
            found[name] = kelvin_mnemonics.header()
        if name in found or not (name in files or own.is_file()):
            continue
        found[name] = files[name] if name in files else own.read_bytes()
        pending += [f"firmware/{header.decode()}" for header in _INCLUDE.findall(found[name])]
    return found
