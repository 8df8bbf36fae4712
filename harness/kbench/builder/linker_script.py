"""Renders linker scripts."""

from collections.abc import Sequence

from kbench.base.templates import fill
from kbench.target.placement import Placement, header_region
from kbench.target.spec import Loader, Region, Target
from kbench.target.spreading import INPUTS

GUARD_BYTES = 1024  # how far past the arena a write is noticed, where no stack follows it


def render_linker_script(target: Target, placement: Placement, library: str = "") -> bytes:
    """`library` is the name of an export, for its example."""
    return _script(target, target.memory, placement, target.header_address, library)


def render_measuring_script(target: Target, has_cold: bool = False, library: str = "") -> bytes:
    """A script under which any image links, so that its sections can be measured."""
    regions = [Region(name="all", origin=0x10000, size=0x7FFF0000)]
    if has_cold:  # far away, since the linker shortens calls to what is near
        regions.append(Region(name="far", origin=0x8000_0000, size=0x1000_0000))
    placement = Placement("all", "all", "all", "all", "all", cold="far" if has_cold else None)
    return _script(target, regions, placement, None, library)


def render_resident_script(home: Loader) -> bytes:
    return fill("link_resident.ld", home=home)


def _script(
    target: Target,
    regions: Sequence[Region],
    placement: Placement,
    header_address: int | None,
    library: str,
) -> bytes:
    [home] = (region for region in regions if region.name == placement.arena)
    has_header = header_address and header_region(target, placement) == home.name
    return fill(
        "link.ld",
        guard_bytes=GUARD_BYTES,
        guard_limit=header_address if has_header else min(home.end, 2**32 - 1) & ~3,
        target=target,
        library=library,
        inputs_key=INPUTS,
        regions=regions,
        placement=placement,
        header_region=header_region(target, placement),
        header_address=header_address,
    )
