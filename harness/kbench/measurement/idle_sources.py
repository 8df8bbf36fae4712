"""Warns of a --source file that had no part in the count."""

from collections.abc import Collection, Iterator

from kbench.builder.elf import Elf
from kbench.builder.image import ELF, Image


def idle_sources(image: Image, ran: Collection[int] | None = None) -> Iterator[str]:
    """`ran` has the address of each function that did, where the runner knows."""
    if not (image.manifest.source_functions and image.is_intact(ELF)):
        return
    names = {s.name for s in Elf(image.elf).symbols() if s.address in ran} if ran else None
    for file, functions in image.manifest.source_functions.items():
        if not functions:
            yield (
                f"No code of {file} ran, since nothing in the image calls it; if it has a kernel "
                "for this model, name that with --register OP=FUNCTION."
            )
        elif names is not None and names.isdisjoint(functions):
            yield f"No code of {file} ran: it is in the image, but its callers took other paths."
