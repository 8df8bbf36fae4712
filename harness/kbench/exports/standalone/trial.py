"""Builds the example once, which proves that the export builds and gives the sizes to place."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbench.base import progress
from kbench.base.files import write_atomically
from kbench.builder import compilation
from kbench.builder.elf import Elf
from kbench.builder.linker_script import render_measuring_script
from kbench.exports.standalone.build_flags import C_FLAGS
from kbench.measurement.plan import Plan
from kbench.runtimes.sources import Sources, Unit
from kbench.target.placement import needs_cold_region

_SCRIPT, _ELF = "obj/measure.ld", "obj/measure.elf"


@dataclass(frozen=True)
class Trial:
    plan: Plan
    name: str
    folder: Path
    outside: set[str] = field(default_factory=set)  # the files that the build read, but lacks

    def compile(self, files: Mapping[str, bytes], units: Sequence[Unit]) -> Sources:
        # As the user's units, they are cached by all the files that the compiler read.
        listed = tuple(
            replace(u, flags=("-xc", *C_FLAGS, *u.flags) if u.source.endswith(".c") else u.flags)
            for u in (replace(unit, is_users=True) for unit in units)
        )
        sources = Sources(files, listed, (), (), 0)
        ninja = compilation.ninja_file(sources, self.plan.toolchain)
        for path, text in {**files, "build.ninja": ninja}.items():
            write_atomically(self.folder / path, text)
        self.outside.update(compilation.compile_units(self.folder, sources, self.plan.toolchain))
        return sources

    def link(self, files: Mapping[str, bytes], units: Sequence[Unit]) -> Elf:
        sources = self.compile(files, units)
        progress.step("Linking the example")
        elf = self._linked(sources, has_cold=False)
        is_tight = needs_cold_region(self.plan.target, elf.section_sizes())
        return self._linked(sources, has_cold=True) if is_tight else elf

    def _users_outside_files(self) -> list[str]:
        """Not those of the compiler's installation, which any other compiler has too."""
        installation = Path(self.plan.toolchain.compiler[0]).resolve().parent.parent
        paths = (Path(name).resolve() for name in sorted(self.outside))
        return [str(p) for p in paths if p.is_file() and not p.is_relative_to(installation)]

    def warn_of_outside_files(self) -> None:
        if outside := self._users_outside_files():
            progress.warn(
                f"the export builds only where there is {', '.join(outside[:3])}; to make it "
                "whole, copy your headers into the folder of --kernels"
            )

    def _linked(self, sources: Sources, has_cold: bool) -> Elf:
        script = render_measuring_script(self.plan.target, has_cold, self.name)
        write_atomically(self.folder / _SCRIPT, script)
        self.outside.update(
            compilation.link(self.folder, sources, self.plan.toolchain, _SCRIPT, _ELF)
        )
        return Elf(self.folder / _ELF)


@contextlib.contextmanager
def trial_of(plan: Plan, name: str) -> Iterator[Trial]:
    folder = Path(tempfile.mkdtemp(prefix="kbench-export-"))
    try:
        yield Trial(plan, name, folder)
    finally:
        if not (folder / compilation.BUILD_LOG).exists():  # an error points to it
            shutil.rmtree(folder)
