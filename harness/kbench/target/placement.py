"""Decides which memory region each part of an image goes to."""

from collections.abc import Mapping
from typing import get_args

from msgspec import Struct

from kbench.base.errors import InputError
from kbench.config.options import Options
from kbench.target.spec import Content, Region, Target


class Placement(Struct, frozen=True):
    """The name of the region that holds each part."""

    code: str
    data: str
    weights: str
    arena: str
    log: str | None = None  # where the console is a buffer
    constants: str | None = None  # where .rodata has no room beside the code


class Precedent(Struct, frozen=True):
    """The placement of the model that some operators were taken from, or why it has none."""

    placement: Placement | None
    obstacle: str = ""


class RegionUse(Struct, frozen=True):
    name: str
    size: int
    sections: dict[str, int]  # bytes by section name

    @property
    def used(self) -> int:
        return sum(self.sections.values())


_SECTIONS = {
    "code": (".text",),
    "constants": (".rodata",),
    "data": (".data", ".bss", ".stack"),
    "arena": (".arena",),
    "weights": (".weights",),
}


def _choices(target: Target, content: Content, wish: str | None) -> list[Region]:
    able = [region for region in target.memory if content in region.holds]
    wished = [region for region in able if wish in (None, region.name)]
    if not wished:
        raise InputError(
            f"target {target.name} has no region {wish!r} that holds the {content}; "
            f"for --{content}-in choose from {', '.join(region.name for region in able)}"
        )
    return wished


def place(target: Target, options: Options, sizes: Mapping[str, int]) -> Placement:
    """Puts each part where the options say, or else in the fastest region that has room."""
    wishes = {"weights": options.weights_in, "arena": options.arena_in}
    choices = {
        content: _choices(target, content, wishes.get(content)) for content in get_args(Content)
    }
    code, data = target.code_region.name, choices["data"][0].name
    # The log is written outside the timed code, so it takes whatever room is left.
    logs: list[str | None] = [region.name for region in choices["data"] if target.console.is_buffer]
    # The arena comes before the weights because it is both read and written in every operator.
    candidates = [
        Placement(code, data, weights.name, arena.name, log, None if beside_code else weights.name)
        for beside_code in (True, False)
        for arena in choices["arena"]
        for weights in choices["weights"]
        for log in logs or [None]
    ]
    best = min(candidates, key=lambda placement: _excess(budget(target, placement, sizes)))
    for use in budget(target, best, sizes):
        if use.used > use.size:
            parts = ", ".join(f"{name} {size:,}" for name, size in use.sections.items() if size)
            least = "" if ".text" in sizes else "at least "
            forced = [f"--{part}-in" for part, wish in wishes.items() if wish == use.name]
            cure = f"leave out {' and '.join(forced)}, or " if forced else ""
            raise InputError(
                f"the model is too big for target {target.name}: region {use.name} has "
                f"{use.size:,} bytes and is {least}{use.used - use.size:,} bytes short ({parts}); "
                f"{cure}use a smaller model or a target with more memory"
            )
    return best


def has_choice(target: Target, options: Options) -> bool:
    """Whether the sizes decide where the weights or the arena go."""
    weights = _choices(target, "weights", options.weights_in)
    return len(weights) > 1 or len(_choices(target, "arena", options.arena_in)) > 1


def place_like(
    precedent: Precedent | None, target: Target, options: Options, sizes: Mapping[str, int]
) -> tuple[Placement, tuple[str, ...]]:
    """Keeps to the precedent, or else gives a note on where the parts went."""
    kept = precedent.placement if precedent else None
    if kept and not _excess(budget(target, kept, sizes)):
        return kept, ()
    placement = place(target, options, sizes)
    if not precedent or (
        kept and (kept.weights, kept.arena) == (placement.weights, placement.arena)
    ):
        return placement, ()
    why = (
        "with their inputs they do not fit where the whole model has them"
        if kept
        else f"the whole model has no placement to keep: {precedent.obstacle}"
    )
    return placement, (
        f"These operators have their weights in {placement.weights} and their arena in "
        f"{placement.arena}, since {why}. --weights-in and --arena-in choose other regions.",
    )


def _excess(uses: tuple[RegionUse, ...]) -> int:
    return sum(max(0, use.used - use.size) for use in uses)


def header_region(target: Target, placement: Placement) -> str | None:
    part = target.halt_traits.header_in
    return getattr(placement, part) if part else None


def budget(target: Target, placement: Placement, sizes: Mapping[str, int]) -> tuple[RegionUse, ...]:
    def contents(region: Region) -> dict[str, int]:
        found = {
            section: sizes.get(section, 0)
            for content, sections in _SECTIONS.items()
            if (getattr(placement, content) or placement.code) == region.name
            for section in sections
        }
        if region.name == placement.code != placement.data:
            found[".data image"] = sizes.get(".data", 0)
        if region.name == placement.log:
            found[".log"] = sizes.get(".log", 0)
        if region.name == header_region(target, placement):
            found[".output_header"] = sizes.get(".output_header", 0)
        return found

    return tuple(RegionUse(region.name, region.size, contents(region)) for region in target.memory)
