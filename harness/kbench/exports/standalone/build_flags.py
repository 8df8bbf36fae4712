"""The flags that were measured, sorted into those for any compiler and those for one."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.builder.toolchain import CXX_FLAGS, EXACT_FLOATS, STRICT_MATHS, Toolchain
from kbench.runtimes.sources import Unit

C_FLAGS = ("-std=gnu11",)
# Another compiler may have warnings that this one lacks, which must not stop a product's build.
_CXX_FLAGS = tuple(flag for flag in CXX_FLAGS if flag != "-Werror")
_WITH_AN_ARGUMENT = ("-mllvm", "-Xclang")


@dataclass(frozen=True)
class BuildFlags:
    machine: tuple[str, ...]  # kbench's, for this compiler and core
    common: tuple[str, ...]
    users_machine: tuple[str, ...]  # those of --cflags that are for this compiler and core
    users: tuple[str, ...]

    @staticmethod
    def of(toolchain: Toolchain) -> "BuildFlags":
        level = next(at for at, flag in enumerate(toolchain.flags) if flag.startswith("-O"))
        specific, common = _parted([f for f in toolchain.flags[level:] if not f.startswith("-I")])
        if "-Ofast" not in common:  # first, to undo an application's flags and none of these
            common = (STRICT_MATHS, *common)
        machine = (*toolchain.flags[:level], *specific)
        return BuildFlags(machine, common, *_parted(toolchain.user_flags))

    def language(self, suffix: str) -> tuple[str, ...]:
        by_suffix = {"c": (*C_FLAGS, EXACT_FLOATS, "-Wall", "-Wextra"), "S": ()}
        return by_suffix.get(suffix, _CXX_FLAGS)

    def grouped(self, units: Sequence[Unit]) -> dict[tuple[str, ...], list[str]]:
        """The sources that get each whole list of flags."""
        groups: dict[tuple[str, ...], list[str]] = {}
        for unit in units:
            language = self.language(unit.source.rpartition(".")[2])
            flags = (*self.common, *language, *self.users, *unit.flags)
            groups.setdefault(flags, []).append(unit.source)
        return groups


def _parted(flags: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    specific: list[str] = []
    common, words = [], iter(flags)
    for word in words:
        if word in _WITH_AN_ARGUMENT:
            specific += [word, next(words, "")]
        elif word.startswith("-m"):
            specific.append(word)
        else:
            common.append(word)
    return tuple(specific), tuple(common)
