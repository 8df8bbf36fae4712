"""Lays a layer out for firmware/builtin/kernels/rvv/depthwise.h, which defines the terms."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.kernel_sets._passes import Axis, Product
from kbench.runtimes.builtin.kernel_sets.rvv import _tiles
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import Scaling, longest_sums, padded
from kbench.runtimes.builtin.kernel_sets.rvv._tiles import ONE_PIXEL, TWO_PIXELS, Pool, Shape

# Coral NPU's cycles for one tap of every window in a tile, with lanes of two registers and of one.
# They only choose between kernels that give the same result.
_TAP_CYCLES = {TWO_PIXELS: (17, 14), ONE_PIXEL: (11, 9)}
_PASS_CYCLES, _TILE_CYCLES = 100, 80
_MOST_ABREAST_WEIGHTS = 2048  # for pixels abreast, which repeat them


@dataclass(frozen=True)
class _Rectangle:
    y: Axis
    x: Axis
    rows: range  # the taps inside the image
    columns: range
    abreast: int = 1  # neighbouring pixels that count as one, with all their channels

    @property
    def pixels(self) -> int:
        return self.y.steps * self.x.steps


def _clipped(axis: Axis, extent: int) -> Iterator[tuple[Axis, range]]:
    for steps, taps in _tiles.spans(axis, extent):
        found = _tiles.part(axis, steps)
        yield replace(found, origin=found.origin + taps.start * axis.dilation), taps


def _abreast(each: _Rectangle, most: int) -> Iterator[_Rectangle]:
    """Pixels side by side, in the lanes that one alone would leave idle."""
    whole, rest = divmod(each.x.steps, most)
    for start, steps, count in ((0, whole, most), (whole * most, 1, rest)):
        if steps and count:
            x = _tiles.part(each.x, range(start, start + steps))
            x = replace(x, spacing=count, stride=x.stride * count)
            yield replace(each, x=x, abreast=count)


def _counts_abreast(layer: Arguments, product: Product, lanes: int) -> list[int]:
    """Their inputs and outputs must lie end to end, as their lanes do."""
    depth = product.input_shape[3]
    if product.passes[0].x.stride > 1:
        return [1]
    counts = lanes // depth, lanes // math.gcd(lanes, depth)
    return [1, *(n for n in counts if 0 < n * layer["weights"].size <= _MOST_ABREAST_WEIGHTS)]


def _rectangles(product: Product, abreast: int = 1) -> list[_Rectangle]:
    first, (_, height, width, _) = product.passes[0], product.input_shape
    both = itertools.product(_clipped(first.y, height), _clipped(first.x, width))
    return [
        each
        for (y, rows), (x, columns) in both
        for each in _abreast(_Rectangle(y, x, rows, columns), abreast)
    ]


def _cycles(product: Product, shape: Shape, abreast: int, vlen: int) -> int:
    total = 0
    for each in _rectangles(product, abreast):
        taps, groups = (
            len(each.rows) * len(each.columns),
            shape.groups(each.abreast * product.input_shape[3], vlen),
        )
        tile = sum(
            n * (taps * tap + _TILE_CYCLES)
            for n, tap in zip(groups, _TAP_CYCLES[shape], strict=True)
        )
        total += _PASS_CYCLES + shape.tiles(each.pixels) * tile
    return total


def filters_of(product: Product) -> Array:
    """As [channels, height, width, depth]."""
    return np.concatenate([each.weights for each in product.passes])


def suits(layer: Arguments, product: Product) -> bool:
    """Whether each group is one channel of the input, and they fill more lanes than its copies."""
    copies, _, _, depth = product.passes[0].weights.shape
    if depth > 1 or copies > len(product.passes):
        return False
    rows = filters_of(product).reshape(product.output_shape[3], -1)
    fits = layer["input"].dtype == "int8" or longest_sums(rows).max() < 2**31
    return fits and all(each.rows and each.columns for each in _rectangles(product))


def call(layer: Arguments, product: Product, scaling: Scaling, vlen: int) -> Call:
    lanes, (*_, width, depth) = ONE_PIXEL.lanes(vlen), product.input_shape
    shape, abreast = min(
        itertools.product(_TAP_CYCLES, _counts_abreast(layer, product, lanes)),
        key=lambda layout: _cycles(product, layout[0], layout[1], vlen),
    )
    [filters] = filters_of(product).transpose(3, 1, 2, 0)
    rows, columns, outputs = filters.shape
    copies = outputs // depth
    weights, tables, passes = Pool(), Pool(), []
    for copy in range(copies):
        channels = np.tile(np.arange(depth) * copies + copy, abreast)
        groups = padded(filters[:, :, channels], lanes, axis=2).reshape(rows, columns, -1, lanes)
        start = weights.start_of(groups.transpose(2, 0, 1, 3))
        table = tables.start_of(scaling.table(channels, lanes))
        for each in _rectangles(product, abreast):
            # The longer way is the inner loop.
            (runs, run_step, weights_run_step), (length, tap_step, weights_tap_step) = sorted(
                [
                    (len(each.rows), each.y.dilation * width * depth, columns * lanes),
                    (len(each.columns), each.x.dilation * depth, lanes),
                ]
            )
            source = _tiles.input_walk(each.y, each.x, product.input_shape, 0)
            passes.append(
                [
                    *_tiles.walks(each.y, each.x, source, product.output_shape, copy),
                    *(runs, length, run_step, each.abreast * depth),
                    start + (each.rows.start * columns + each.columns.start) * lanes,
                    *(rows * columns * lanes, table, tap_step, weights_tap_step, weights_run_step),
                ]
            )
    constants = weights.packed(), tables.packed()
    args = {
        "tiling": _tiles.tiling(layer, product, passes, constants, scaling, shape.pixels * lanes),
        "zero_point": -layer["input_offset"],
        "copies": copies,
    }
    types = layer["input"].dtype, scaling.sum_type
    return Call("rvv/depthwise.h", f"Depthwise{shape.name}", types, args, "tiled::DepthwiseArgs")
