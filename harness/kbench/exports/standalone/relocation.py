"""Takes kernels out of the benchmark: into src/, with the export's name in every symbol."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder import maths
from kbench.builder.simd import with_mnemonics
from kbench.exports.standalone.tree import moved
from kbench.exports.standalone.trial import Trial
from kbench.exports.standalone.users_names import names_to_prefix
from kbench.measurement.plan import Plan
from kbench.runtimes.sources import Sources, Unit, with_includes
from kbench.runtimes.user_sources import is_users

ROOT = "src"
_NAMES, _USER_NAMES, _MATHS_NAMES = "names.h", "user_names.h", "maths_names.h"
# Kernels include these, whose own versions would bring in the benchmark.
_STAND_INS = {"firmware/builtin/stop.h": "stop.h", "firmware/bench/region.h": "region.h"}
_HARNESS = ("firmware/bench/", "firmware/platform/")
_MATHS_FUNCTION = re.compile(rb"^KBENCH_MATHS \w+ (\w+)\(", re.MULTILINE)


@dataclass(frozen=True)
class Relocation(ABC):
    plan: Plan
    name: str
    # The global names that the user's kernels define. None while they are being found.
    users_names: Collection[str] | None = field(default=(), kw_only=True)

    @abstractmethod
    def sources(self) -> tuple[dict[str, bytes], list[Unit]]:
        """The files, and those of them that are compiled."""

    def relocated(
        self, given: Mapping[str, bytes], own: Sequence[Unit]
    ) -> tuple[dict[str, bytes], list[Unit]]:
        """With all that those reach, and the maths library."""
        stand_ins = {
            path: fill(f"export/{each}", prefix=self.name) for path, each in _STAND_INS.items()
        }
        units = (*own, *maths.maths_units(self.plan.target, self.plan.options))
        reached = self._reached({**given, **stand_ins}, units)
        whole = with_mnemonics(Sources(reached, units, (), (), 0), self.plan.target)
        return moved(ROOT, self._with_names(whole.files), whole.units, _preludes)

    def with_users_names(self, trial: Trial) -> Self:
        if not self.plan.user_files:
            return self
        files, units = replace(self, users_names=None).sources()
        own = [unit for unit in units if unit.is_users]
        trial.compile(files, own)
        users = {
            path: text for path, text in files.items() if is_users(path.removeprefix(f"{ROOT}/"))
        }
        ours = {path: text for path, text in files.items() if path not in users}
        objects = (trial.folder / unit.object for unit in own)
        return replace(self, users_names=names_to_prefix(self.name, objects, users, ours))

    def _reached(self, files: Mapping[str, bytes], units: Sequence[Unit]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for path in (*(unit.source for unit in units), *self.plan.user_files):
            found |= with_includes(path, files)
            harness = [each for each in found if each.startswith(_HARNESS) and each not in files]
            if harness:
                raise InputError(
                    f"{path} includes {harness[0].removeprefix('firmware/')}, which is part of "
                    "the benchmark and is not exported; take it out of the kernel"
                )
        return found

    def _with_names(self, given: Mapping[str, bytes]) -> dict[str, bytes]:
        files, functions = dict(given), []
        if text := files.get(maths.LIBRARY.source):
            functions = [found.decode() for found in _MATHS_FUNCTION.findall(text)]
            files[maths.LIBRARY.source] = b"#ifdef __riscv_flen\n" + text + b"#endif\n"
            files[_MATHS_NAMES] = self._names(defined=functions)
        files[_NAMES] = self._names(called=functions)
        if self.plan.user_files:
            own = self.users_names
            called = [] if own is None else [each for each in functions if each not in own]
            files[_USER_NAMES] = self._names(defined=sorted(own or ()), called=called)
        return files

    def _names(self, defined: Sequence[str] = (), called: Sequence[str] = ()) -> bytes:
        return fill("export/names.h", prefix=self.name, defined=defined, called=called)


def _preludes(unit: Unit) -> list[str]:
    if unit == maths.LIBRARY:
        return [_MATHS_NAMES]
    if unit.is_users:
        return [_USER_NAMES]
    return [_NAMES] if unit.source.endswith(".cc") else []
