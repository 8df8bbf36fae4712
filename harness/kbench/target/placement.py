"""Decides which memory region each part of an image goes to."""

from collections.abc import Mapping

from msgspec import Struct

from kbench.errors import InputError
from kbench.options import Options
from kbench.target.spec import Content, Region, Target


class Placement(Struct, frozen=True):
    """The name of the region that holds each part."""

    code: str
    data: str
    weights: str
    arena: str


class RegionUse(Struct, frozen=True):
    name: str
    size: int
    sections: dict[str, int]  # bytes by section name

    @property
    def used(self) -> int:
        return sum(self.sections.values())


# The arena comes before the weights because it is both read and written in every operator.
_SECTIONS: dict[Content, tuple[str, ...]] = {
    "code": (".text", ".rodata"),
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
    choices = {content: _choices(target, content, wishes.get(content)) for content in _SECTIONS}
    candidates = [
        Placement(choices["code"][0].name, choices["data"][0].name, weights.name, arena.name)
        for arena in choices["arena"]
        for weights in choices["weights"]
    ]
    best = min(candidates, key=lambda placement: _excess(budget(target, placement, sizes)))
    for use in budget(target, best, sizes):
        if use.used > use.size:
            parts = ", ".join(f"{name} {size:,}" for name, size in use.sections.items() if size)
            least = "" if ".text" in sizes else "at least "
            raise InputError(
                f"the model is too big for target {target.name}: region {use.name} has "
                f"{use.size:,} bytes and is {least}{use.used - use.size:,} bytes short ({parts}); "
                "use a smaller model or a target with more memory"
            )
    return best


def _excess(uses: tuple[RegionUse, ...]) -> int:
    return sum(max(0, use.used - use.size) for use in uses)


def budget(target: Target, placement: Placement, sizes: Mapping[str, int]) -> tuple[RegionUse, ...]:
    def contents(region: Region) -> dict[str, int]:
        found = {
            section: sizes.get(section, 0)
            for content, sections in _SECTIONS.items()
            if getattr(placement, content) == region.name
            for section in sections
        }
        if region.name == placement.code != placement.data:
            found[".data image"] = sizes.get(".data", 0)
        return found

    return tuple(RegionUse(region.name, region.size, contents(region)) for region in target.memory)
