"""Renders linker scripts."""

from collections.abc import Sequence

from kbench.base.templates import fill
from kbench.target.placement import Placement, header_region
from kbench.target.spec import Loader, Region, Target


def render_linker_script(target: Target, placement: Placement) -> bytes:
    return _script(target, target.memory, placement, target.header_address)


def render_measuring_script(target: Target) -> bytes:
    """A script under which any image links, so that its sections can be measured."""
    everything = Region(name="all", origin=0x10000, size=0x7FFF0000)
    return _script(target, [everything], Placement(*[everything.name] * 5), None)


def render_resident_script(home: Loader) -> bytes:
    return fill("link_resident.ld", home=home)


def _script(
    target: Target, regions: Sequence[Region], placement: Placement, header_address: int | None
) -> bytes:
    return fill(
        "link.ld",
        target=target,
        regions=regions,
        placement=placement,
        header_region=header_region(target, placement),
        header_address=header_address,
    )
