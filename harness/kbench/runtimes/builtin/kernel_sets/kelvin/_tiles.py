"""Cuts a product's input into the tiles that kelvin/staging.h copies for the convolution engine."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kbench.model.graph import Tensor
from kbench.runtimes.builtin.kernel_sets._passes import Axis, Pass, Product
from kbench.runtimes.builtin.kernel_sets.kelvin._simd import REGISTER_BYTES

QUAD_PIXELS = 4  # kQuadPixels
_SPARE_BYTES = 4 * REGISTER_BYTES  # after a plane
_FREE_SCRATCH_BYTES = 8000  # what is left of 8 KiB is for alignment


def scratch_allowance(*tensors: Tensor) -> int:
    """The scratch that keeps the arena within 1.25 times that of the reference kernels, plus
    8 KiB. Theirs holds at least these operands."""
    return _FREE_SCRATCH_BYTES + sum(t.nbytes for t in tensors if t.data is None) // 4


class Image(NamedTuple):
    """A tile as the engine reads it, padding included."""

    batches: int
    height: int
    width: int
    depth: int

    @property
    def plane_bytes(self) -> int:
        return math.ceil(math.prod(self) / REGISTER_BYTES) * REGISTER_BYTES + _SPARE_BYTES

    def scratch_bytes(self, planes: int) -> int:
        return planes * self.plane_bytes + REGISTER_BYTES


@dataclass(frozen=True)
class Tile:
    first_batch: int
    batches: int
    passes: Sequence[Pass]  # the product's, cut down. Their origins count from the tile's corner
    staging: list[int]  # the C++ struct `StagedTile`


@dataclass(frozen=True)
class _Span:
    """One axis of all the passes, which have the same stride."""

    axes: Sequence[Axis]
    extent: int  # of the input

    @property
    def steps(self) -> int:
        return max(axis.steps for axis in self.axes)

    @property
    def origin(self) -> int:
        return min(0, *(axis.origin for axis in self.axes))

    def length(self, steps: int) -> int:
        """The input that so many steps read, with its padding. All of them take all of it."""
        is_whole = steps >= self.steps
        last = max(
            a.origin
            + ((a.steps if is_whole else steps) - 1) * a.stride
            + max(a.taps - 1, 0) * a.dilation
            for a in self.axes
        )
        return max(last + 1, self.extent * is_whole) - self.origin

    def cut(self, first: int, steps: int) -> list[Axis]:
        return [
            replace(
                axis,
                steps=max(min(axis.steps - first, steps), 0),
                first=axis.first + first * axis.spacing,
                origin=axis.origin - self.origin,
            )
            for axis in self.axes
        ]

    def inside(self, first: int, length: int) -> tuple[int, int, int]:
        """Of a tile from step `first` on: the padding ahead, then its input's start and length."""
        corner = self.origin + first * self.axes[0].stride
        start = max(corner, 0)
        return start - corner, start, max(min(corner + length, self.extent) - start, 0)


def _fewer(count: int, unit: int) -> Iterator[int]:
    """The sizes of ever more parts, which are even and a multiple of `unit`."""
    units = math.ceil(count / unit)
    return iter(dict.fromkeys(math.ceil(units / parts) * unit for parts in range(1, units + 1)))


def tiled(product: Product, planes: int, allowance: float) -> tuple[Image, list[Tile]]:
    """The largest tiles that the allowance holds, or else the smallest."""
    batches, height, width, depth = product.input_shape
    down = _Span([each.y for each in product.passes], height)
    across = _Span([each.x for each in product.passes], width)
    for together, rows, columns in itertools.chain(
        ((n, down.steps, across.steps) for n in _fewer(batches, 1)),
        ((1, n, across.steps) for n in _fewer(down.steps, 1)),
        ((1, 1, n) for n in _fewer(across.steps, QUAD_PIXELS)),
        ((1, 1, n) for n in _fewer(min(across.steps, QUAD_PIXELS), 1)),
    ):
        image = Image(together, down.length(rows), across.length(columns), depth)
        if image.scratch_bytes(planes) <= allowance:
            break
    tiles = []
    for batch, y, x in itertools.product(
        range(0, batches, together), range(0, down.steps, rows), range(0, across.steps, columns)
    ):
        cuts = zip(product.passes, down.cut(y, rows), across.cut(x, columns), strict=True)
        passes = [replace(each, y=y_axis, x=x_axis) for each, y_axis, x_axis in cuts]
        count = min(together, batches - batch)
        inside = down.inside(y, image.height), across.inside(x, image.width)
        staging = _staging(product.input_shape, image._replace(batches=count), batch, *inside)
        tiles.append(Tile(batch, count, passes, staging))
    return image, tiles


def _staging(
    shape: Sequence[int], image: Image, batch: int, down: Sequence[int], across: Sequence[int]
) -> list[int]:
    (_, height, width, depth), size = shape, math.prod(image[1:])
    (top, y, rows), (left, x, columns) = down, across
    if not (rows and columns):
        return [0, image.batches, 0, 0, 0, 0, 0, size]
    first = ((batch * height + y) * width + x) * depth
    before, between = (top * image.width + left) * depth, (image.width - columns) * depth
    row_length, source_row = columns * depth, width * depth
    if columns == width == image.width:
        rows, row_length, source_row = 1, rows * row_length, rows * source_row
    after = size - before - rows * row_length - (rows - 1) * between
    return [first, image.batches, rows, row_length, source_row, before, between, after]
