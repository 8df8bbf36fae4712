"""Renders linker scripts."""

from kbench.render.templating import fill
from kbench.target.placement import Placement
from kbench.target.spec import Region, Target


def render_linker_script(target: Target, placement: Placement) -> bytes:
    return fill("link.ld", target=target, regions=target.memory, placement=placement)


def render_measuring_script(target: Target) -> bytes:
    """A script under which any image links, so that its sections can be measured."""
    everything = Region(name="all", origin=0x10000, size=0x7FFF0000)
    placement = Placement(*[everything.name] * 4)
    return fill("link.ld", target=target, regions=[everything], placement=placement)
