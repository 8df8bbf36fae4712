"""Decides which memory region each part of an image goes to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace as changed
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from kbench.base.errors import InputError, TooBig
from kbench.config.options import Options
from kbench.target.spec import Content, Region, Target
from kbench.target.spreading import ALIGNMENT, Piece, Share, homes, slowness, spread

COLD = ".cold"  # the section of the untimed code, in an image that has it apart
CODE_SECTIONS = (".text", COLD, ".rodata")


class Placement(Struct, frozen=True):
    """The name of the region that holds each part."""

    code: str
    data: str
    weights: str
    arena: str
    log: str | None = None  # where the console is a buffer
    constants: str | None = None  # where .rodata has no room beside the code
    cold: str | None = None  # where the untimed code has no room beside the rest
    shares: tuple[Share, ...] = ()  # where the weights are spread; `weights` is then the fastest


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


_DATA_SOURCE_BYTES = 16  # the .data_source sections of link.ld
_SECTIONS = {
    "code": (".text",),
    "cold": (COLD,),
    "constants": (".rodata",),
    "data": (".data", ".bss", ".stack"),
    "arena": (".arena",),
    "weights": (".weights",),
}


def _choices(target: Target, content: Content, wishes: Sequence[str] = ()) -> list[str]:
    """Fastest first."""
    able = [region.name for region in target.memory if content in region.holds]
    if unknown := [wish for wish in wishes if wish not in able]:
        raise InputError(
            f"target {target.name} has no region {unknown[0]!r} that holds the {content}; "
            f"for --{content}-in choose from {', '.join(able)}"
        )
    return [name for name in able if name in wishes or not wishes]


def _arenas(target: Target, options: Options) -> list[str]:
    return _choices(target, "arena", () if options.arena_in is None else [options.arena_in])


def is_spread(options: Options, pieces: Sequence[Piece]) -> bool:
    is_asked = len(options.weight_regions) > 1
    return any(is_asked or piece.is_apart for piece in pieces)


def cold_region(target: Target) -> str | None:
    return next(iter(_choices(target, "code")[1:]), None)


def needs_cold_region(target: Target, sizes: Mapping[str, int]) -> bool:
    """Whether the code's region is too small even for what can go nowhere else."""
    code, data = target.code_region.name, _choices(target, "data")[0]
    uses = budget(target, Placement(code, data, weights="", arena="", constants="none"), sizes)
    return bool(cold_region(target)) and any(u.name == code and u.used > u.size for u in uses)


def _candidates(
    target: Target, options: Options, sizes: Mapping[str, int], pieces: Sequence[Piece]
) -> Iterator[Placement]:
    """Best first."""
    homes_of_weights = _choices(target, "weights", options.weight_regions)
    code, data = target.code_region.name, _choices(target, "data")
    cold = cold_region(target) if COLD in sizes else None
    # The log is written outside the timed code, so it takes whatever room is left.
    logs: list[str | None] = [*data] if target.console.is_buffer else [None]
    # The arena comes before the weights because it is both read and written in every operator.
    for beside_code, arena, weights in product(
        (True, False), _arenas(target, options), homes_of_weights
    ):
        constants = None if beside_code else weights
        found = [Placement(code, data[0], weights, arena, log, constants, cold) for log in logs]
        if is_spread(options, pieces):
            found = [_spread(each, target, homes_of_weights, sizes, pieces) for each in found]
            found.sort(key=lambda each: slowness(pieces, each.shares, homes_of_weights))
        yield from found


def _spread(
    placement: Placement,
    target: Target,
    regions: Sequence[str],
    sizes: Mapping[str, int],
    pieces: Sequence[Piece],
) -> Placement:
    """In the room that the other parts leave. What `placement` has spread already stays."""
    uses = budget(target, replace(placement, shares=()), {**sizes, ".weights": 0})
    free = {use.name: use.size - use.used for use in uses if use.name in regions}
    shares = spread(pieces, free, homes(placement.shares))
    return replace(placement, weights=shares[0].region, shares=shares)


def _best(
    target: Target, options: Options, sizes: Mapping[str, int], pieces: Sequence[Piece]
) -> tuple[Placement, RegionUse | None]:
    """With the first region that is too small for it."""
    tried = []
    for placement in _candidates(target, options, sizes, pieces):
        if not (excess := _excess(uses := _needs(target, placement, sizes))):
            return placement, None
        tried.append((excess, placement, next(use for use in uses if use.used > use.size)))
    return min(tried, key=lambda each: each[0])[1:]


def _needs(target: Target, placement: Placement, sizes: Mapping[str, int]) -> tuple[RegionUse, ...]:
    """The budget, with what aligning each share may take."""
    shares = tuple(replace(share, nbytes=share.nbytes + ALIGNMENT) for share in placement.shares)
    return budget(target, replace(placement, shares=shares), sizes)


def place(
    target: Target, options: Options, sizes: Mapping[str, int], pieces: Sequence[Piece] = ()
) -> Placement:
    """Puts each part where the options say, or else in the fastest region that has room."""
    best, full = _best(target, options, sizes, pieces)
    if not full:
        return best
    parts = ", ".join(f"{name} {size:,}" for name, size in full.sections.items() if size)
    least = "" if ".text" in sizes else "at least "
    raise TooBig(
        f"the model is too big for target {target.name}: region {full.name} has "
        f"{full.size:,} bytes and is {least}{full.used - full.size:,} bytes short ({parts}); "
        f"{_cure(target, options, sizes, pieces, full.name)}"
    )


def _cure(
    target: Target, options: Options, sizes: Mapping[str, int], pieces: Sequence[Piece], full: str
) -> str:
    everywhere = ",".join(_choices(target, "weights"))
    cures = []
    if pieces and not _best(target, changed(options, weights_in=everywhere), sizes, pieces)[1]:
        cures.append(f"spread the weights with --weights-in {everywhere}")
    wishes = {"weights": options.weight_regions, "arena": [options.arena_in]}
    if forced := [f"--{part}-in" for part, regions in wishes.items() if full in regions]:
        cures.append(f"leave out {' and '.join(forced)}")
    return ", or ".join([*cures, "use a smaller model or a target with more memory"])


def has_choice(target: Target, options: Options) -> bool:
    """Whether the sizes decide where the weights or the arena go."""
    weights = _choices(target, "weights", options.weight_regions)
    return len(weights) > 1 or len(_arenas(target, options)) > 1


def place_like(
    precedent: Precedent | None,
    target: Target,
    options: Options,
    sizes: Mapping[str, int],
    pieces: Sequence[Piece] = (),
) -> tuple[Placement, tuple[str, ...]]:
    """Keeps to the precedent, or else gives a note on where the parts went."""
    kept = precedent.placement if precedent else None
    if kept:
        kept = replace(kept, cold=cold_region(target) if COLD in sizes else None)
        if is_spread(options, pieces):
            regions = _choices(target, "weights", options.weight_regions)
            kept = _spread(kept, target, regions, sizes, pieces)
        else:
            kept = replace(kept, shares=())
        if not _excess(_needs(target, kept, sizes)):
            return kept, ()
    placement = place(target, options, sizes, pieces)
    if not precedent or (kept and _timed_places(kept) == _timed_places(placement)):
        return placement, ()
    why = (
        "with their inputs they do not fit where the whole model has them"
        if kept
        else f"the whole model has no placement to keep: {precedent.obstacle}"
    )
    weights = " and ".join(share.region for share in placement.shares) or placement.weights
    return placement, (
        f"These operators have their weights in {weights} and their arena in "
        f"{placement.arena}, since {why}. --weights-in and --arena-in choose other regions.",
    )


def _timed_places(placement: Placement) -> object:
    return placement.weights, placement.arena, homes(placement.shares)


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
            if section != COLD or placement.cold
        }
        if placement.shares:
            found.pop(".weights", None)
        for share in placement.shares:
            if share.region == region.name:
                found[".weights"] = share.nbytes
        if region.name == placement.code != placement.data and ".data" in sizes:
            found[".data image"] = sizes[".data"] + _DATA_SOURCE_BYTES
        if region.name == placement.log:
            found[".log"] = sizes.get(".log", 0)
        if region.name == header_region(target, placement):
            found[".output_header"] = sizes.get(".output_header", 0)
        return found

    return tuple(RegionUse(region.name, region.size, contents(region)) for region in target.memory)
