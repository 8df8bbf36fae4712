"""Copies of a model that may cost less. They keep its layers, and say nothing of its accuracy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kbench.model.graph import Model


@dataclass(frozen=True)
class Rewrite:
    name: str  # safe in a file name
    change: str  # in words, with the authors' names for the layers
    data: bytes = field(repr=False)  # a .tflite


def rewrites(model: Model, lanes: int) -> Iterator[Rewrite]:
    """Each that changes something. `lanes` is the vector's width in bytes, or 1 without vectors."""
    # These load numpy.
    from kbench.model.rewrites import channels, conversions, editing, pads, precision

    if not editing.is_writable(model):
        return
    edits: dict[str, Callable[[], editing.Edit | None]] = {
        "int8": lambda: precision.quantized(model.subgraphs, "int8"),
        "16x8": lambda: precision.quantized(model.subgraphs, "int16"),
        "channels-up": lambda: channels.rounded(model.subgraphs, lanes, is_up=True),
        "channels-down": lambda: channels.rounded(model.subgraphs, lanes, is_up=False),
        "conversions": lambda: conversions.without_inner_conversions(model.subgraphs),
        "integer-io": lambda: conversions.without_outer_conversions(model.subgraphs),
        "pads": lambda: pads.without_pads(model.subgraphs),
    }
    for name, make in edits.items():
        if edit := make():
            yield Rewrite(name, edit.change, editing.written(edit.graphs))
