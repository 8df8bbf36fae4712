"""The memory budget of an image."""

from kbench.base.text import printable
from kbench.builder.image import Image
from kbench.reports.numbers import percent
from kbench.result.build_facts import Repacking
from kbench.target.placement import RegionUse


def region_line(use: RegionUse) -> str:
    return f"{use.used:,} of {use.size:,} bytes ({percent(use.used / (use.size or 1))})"


def repacking_line(repacking: Repacking) -> str:
    packed, replaced = repacking.packed, repacking.replaced
    if repacking.unread:
        return (
            f"{packed:,} bytes of weights beside the model (+{packed:,}), which keeps "
            f"{repacking.unread:,} that are no longer read"
        )
    return f"{packed:,} bytes of weights in place of {replaced:,} ({packed - replaced:+,})"


def format_image(image: Image) -> str:
    manifest = image.manifest
    lines = [f"Built {manifest.model.name} for {manifest.target.name} in {image.folder}"]
    lines += filter(None, [manifest.model.description])
    for use in manifest.memory:
        lines.append(f"Memory in {use.name}: {region_line(use)}")
        lines += [f"  {name:<12}{size:>12,}" for name, size in use.sections.items()]
    if manifest.repacking:
        lines.append(f"Repacked: {repacking_line(manifest.repacking)}")
    return "\n".join(map(printable, lines))
