"""Lays a matrix product out for firmware/builtin/kernels/rvv/conv.h, which defines the terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.kernel_sets._passes import Args, Axis, Pass, Product
from kbench.runtimes.builtin.kernel_sets.rvv import _tiles
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import Scaling, padded
from kbench.runtimes.builtin.kernel_sets.rvv._tiles import (
    FOUR_PIXELS,
    ONE_PIXEL,
    TWO_PIXELS,
    Pool,
    Shape,
)

_UNPAIRED = replace(TWO_PIXELS, name="Unpaired")
_FEW_CHANNELS = Shape("FewChannels", 1, 1)
_UNROLLED = 4  # values in a step of the inner loop
_WORD = 4
_WINDOWS_BYTES = 4096  # are gathered at once, unless the tensors are large enough to hide more

# Coral NPU's cycles for one value of every window in a tile, with lanes of two registers and of
# one. They only choose between kernels that give the same result.
_STEP_CYCLES = {FOUR_PIXELS: (0, 9), TWO_PIXELS: (7.5, 5.5), ONE_PIXEL: (5, 4), _UNPAIRED: (10, 7)}
_TILE_CYCLES, _CHANNEL_CYCLES, _LOAD_CYCLES = 60, 35, 11


@dataclass(frozen=True)
class _Rectangle:
    whole: Pass
    y: Axis
    x: Axis
    runs: tuple[int, int, int] | None  # how many, how long and how far apart; None if gathered

    @property
    def pixels(self) -> int:
        return self.y.steps * self.x.steps


def _rows(each: Pass) -> Array:
    """Each channel's weights, in the order of a window's values, and never none."""
    rows = each.weights.reshape(len(each.weights), each.weights[0].size)
    return padded(rows, _UNROLLED, axis=1) if rows.size else np.zeros((len(rows), _UNROLLED), "i1")


def _trimmed(each: Pass, product: Product) -> Pass:
    """Without the taps that only ever see padding."""
    axes, kept = [], []
    for axis, extent in zip((each.y, each.x), product.input_shape[1:3], strict=True):
        used = [taps for _, taps in _tiles.spans(axis, extent) if taps] or [range(0)]
        first, end = min(taps.start for taps in used), max(taps.stop for taps in used)
        axes.append(replace(axis, origin=axis.origin + first * axis.dilation, taps=end - first))
        kept.append(slice(first, end))
    return replace(each, y=axes[0], x=axes[1], weights=each.weights[:, kept[0], kept[1]])


def _runs(each: Pass, product: Product) -> tuple[list[tuple[int, int]], int]:
    """The line and the place in it at which each run of a window starts, and their length."""
    y, x, depth, all_depth = each.y, each.x, each.weights.shape[3], product.input_shape[3]
    is_dense = x.dilation == 1 and depth == all_depth
    places = [0] if is_dense else [tap * x.dilation * all_depth for tap in range(x.taps)]
    starts = [(tap * y.dilation, place) for tap in range(y.taps) for place in places]
    return starts, depth * x.taps if is_dense else depth


def _runs_in_place(inner: Pass, product: Product, size: int) -> tuple[int, int, int] | None:
    """For windows inside the image. None unless they are evenly spaced runs of whole words."""
    batches, height, width, depth = product.input_shape
    starts, length = _runs(inner, product)
    steps = set(np.diff([line * width * depth + place for line, place in starts]).tolist())
    if len(steps) > 1 or not inner.weights.size:
        return None
    runs, step = len(starts), steps.pop() if steps else length
    if step == length:  # what follows a lone run has weights of zero
        runs, length, step = 1, _rows(inner).shape[1], 0
    first, down, across = _tiles.input_walk(inner.y, inner.x, (width, depth), inner.first_input)
    moves = [(down, inner.y.steps), (across, inner.x.steps), (height * width * depth, batches)]
    offsets = [first, step, *(move for move, count in moves if count > 1)]
    is_aligned = not any(offset * size % _WORD for offset in offsets)
    return (runs, length, step) if is_aligned and length % _UNROLLED == 0 else None


def _rectangles(each: Pass, product: Product, size: int) -> Iterator[_Rectangle]:
    """The inside of the image, if its windows can be read in place, and the frame around it."""
    y, x = each.y, each.x
    rows, columns = (
        next((steps for steps, taps in _tiles.spans(a, extent) if len(taps) == a.taps), range(0))
        for a, extent in zip((y, x), product.input_shape[1:3], strict=True)
    )
    inner = replace(each, y=_tiles.part(y, rows), x=_tiles.part(x, columns))
    runs = _runs_in_place(inner, product, size)
    # A frame has up to four sides, each of which may end in a tile that is partly idle.
    if not runs or 2 * len(rows) * len(columns) < y.steps * x.steps:
        yield _Rectangle(each, y, x, None)
        return
    yield _Rectangle(each, inner.y, inner.x, runs)
    for lines, places in (
        (range(rows.start), range(x.steps)),
        (range(rows.stop, y.steps), range(x.steps)),
        (rows, range(columns.start)),
        (rows, range(columns.stop, x.steps)),
    ):
        if lines and places:
            yield _Rectangle(each, _tiles.part(y, lines), _tiles.part(x, places), None)


def _at_once(window_bytes: int, shape: Shape, room: int) -> int:
    tiles = _WINDOWS_BYTES // window_bytes // shape.pixels
    return tiles * shape.pixels or max(min(room // window_bytes, shape.pixels), 1)


def _cycles(rectangle: _Rectangle, shape: Shape, vlen: int) -> float:
    channels, values = len(rectangle.whole.weights), rectangle.whole.weights[0].size
    if shape == _FEW_CHANNELS:
        runs, length, _ = rectangle.runs or (1, values, 0)
        loads = runs * (-(-length * 4 // vlen) + 1)
        return rectangle.pixels * (
            channels * (_CHANNEL_CYCLES + loads * _LOAD_CYCLES) + _TILE_CYCLES
        )
    groups = zip(shape.groups(channels, vlen), _STEP_CYCLES[shape], strict=True)
    tile = sum(count * (values * cycles + _TILE_CYCLES) for count, cycles in groups)
    return shape.tiles(rectangle.pixels) * tile


def _shapes(product: Product, dtype: str, scaling: Scaling) -> list[Shape]:
    least = np.iinfo(np.int8).min
    pairs = (_rows(each).reshape(-1, 2) for each in product.passes)
    overflows = dtype == "int8" and any((pair == least).all(axis=1).any() for pair in pairs)
    by_rows = [_UNPAIRED] if overflows else [TWO_PIXELS, FOUR_PIXELS, ONE_PIXEL]
    return [*by_rows, _FEW_CHANNELS] if scaling.sum_type == "int32" else by_rows


def _pieces(each: Pass, product: Product, size: int, most: int) -> Array:
    starts, length = _runs(each, product)
    line_bytes = product.input_shape[2] * product.input_shape[3] * size
    pieces = [
        (line * line_bytes, place * size + done, min(length * size - done, most))
        for line, place in starts
        for done in range(0, length * size, most)
    ]
    return np.array(pieces, np.int32).reshape(-1, 3)


def _gathering(rectangle: _Rectangle, product: Product, size: int) -> list[int]:
    """The C++ struct `Gathering`, after its pieces."""
    y, x, depth = rectangle.y, rectangle.x, product.input_shape[3]
    line, left = product.input_shape[2] * depth, x.origin * depth + rectangle.whole.first_input
    places = y.origin * line, left, y.stride * line, x.stride * depth
    return [x.steps, *(place * size for place in places)]


def _weights(rows: Array, runs: tuple[int, int, int], shape: Shape, lanes: int) -> Array:
    if shape == _FEW_CHANNELS:
        return rows
    return padded(rows, lanes).reshape(-1, lanes, runs[0] * runs[1]).transpose(0, 2, 1)


def call(layer: Args, product: Product, scaling: Scaling, vlen: int) -> Call:
    dtype = layer["input"].dtype
    size, zero_point = np.dtype(dtype).itemsize, -layer["input_offset"]
    product = replace(product, passes=[_trimmed(each, product) for each in product.passes])
    rectangles = [found for each in product.passes for found in _rectangles(each, product, size)]
    shape = min(
        _shapes(product, dtype, scaling),
        key=lambda shape: sum(_cycles(each, shape, vlen) for each in rectangles),
    )
    lanes, four_registers = shape.lanes(vlen), vlen // 2
    room = _WINDOWS_BYTES * 3 // 2 + (layer["input"].nbytes + layer["output"].nbytes) // 5
    weights, tables, pieces, passes, windows = Pool(), Pool(), Pool(), [], 0
    for each in rectangles:
        whole, rows = each.whole, _rows(each.whole)
        values = rows.shape[1]
        runs, gathering = each.runs or (1, values, 0), [0] * 8
        source = _tiles.input_walk(each.y, each.x, product.input_shape, whole.first_input)
        if not each.runs:
            source = 0, each.x.steps * values, values
            at_once = min(_at_once(values * size, shape, room), each.pixels)
            windows = max(windows, at_once * values * size)
            copies = _pieces(whole, product, size, four_registers)
            gathering = [at_once, pieces.start_of(copies) // 3, len(copies)]
            gathering += _gathering(each, product, size)
        channels = whole.first_output + np.arange(len(rows))
        table = scaling.table(channels, lanes, -zero_point * rows.sum(axis=1, dtype=np.int64))
        passes.append(
            [
                *_tiles.walks(each.y, each.x, source, product.output_shape, whole.first_output),
                *runs,
                len(rows),
                weights.start_of(_weights(rows, runs, shape, lanes)),
                values * lanes,
                tables.start_of(table),
                *gathering,
            ]
        )
    constants = weights.packed(spare_bytes=four_registers), tables.packed()
    _, height, width, depth = product.input_shape
    args = {
        "tiling": _tiles.tiling(layer, product, passes, constants, scaling, shape.pixels * lanes),
        "padding": zero_point,
        "line_bytes": width * depth * size,
        "image_bytes": height * width * depth * size,
        "pieces": pieces.packed() if pieces.size else None,
        "windows": Scratch(windows + four_registers) if windows else None,
    }
    types = dtype, scaling.sum_type
    past = (_UNROLLED - 1) * size + _WORD
    return Call("rvv/conv.h", f"Conv{shape.name}", types, args, "VectorConvArgs", reads_past=past)
