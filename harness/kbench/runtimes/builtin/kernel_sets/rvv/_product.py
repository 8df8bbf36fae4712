"""Lays a matrix product out for firmware/builtin/kernels/rvv/conv.h, which defines the terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments, Call, Scratch
from kbench.runtimes.builtin.kernel_sets._passes import Product
from kbench.runtimes.builtin.kernel_sets.rvv import _tiles, _windows
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import Scaling, padded
from kbench.runtimes.builtin.kernel_sets.rvv._tiles import (
    FOUR_PIXELS,
    ONE_PIXEL,
    TWO_PIXELS,
    Pool,
    Shape,
)
from kbench.runtimes.builtin.kernel_sets.rvv._windows import Rectangle, Window

_UNPAIRED = replace(TWO_PIXELS, name="Unpaired")
_FEW_CHANNELS = Shape("FewChannels", 1, 1)
_WINDOWS_BYTES = 4096  # are gathered at once, unless one tile needs more
_MOST_ABREAST_WEIGHTS = 8192  # for pixels abreast, which repeat them

# Coral NPU's cycles, which only choose between kernels that give the same result. A step is one
# value of every window in a tile, with lanes of two registers and of one.
_STEP_CYCLES = {FOUR_PIXELS: (0, 10), TWO_PIXELS: (8, 6), ONE_PIXEL: (5.5, 4.5), _UNPAIRED: (10, 7)}
_PASS_CYCLES, _TILE_CYCLES, _RUN_CYCLES, _COPY_CYCLES = 200, 80, 15, 13
_CHANNEL_CYCLES, _LOAD_CYCLES = 35, 12  # with few channels


def _cycles(each: Rectangle, shape: Shape, vlen: int) -> float:
    window, channels = each.window, len(each.window.whole.weights)
    runs, length, _ = each.runs or (1, window.values, 0)
    if shape == _FEW_CHANNELS:
        run = -(-length * 4 // vlen) * _LOAD_CYCLES + _RUN_CYCLES
        tile: float = channels * (_CHANNEL_CYCLES + runs * run) + _TILE_CYCLES
    else:
        groups = zip(shape.groups(channels, vlen), _STEP_CYCLES[shape], strict=True)
        tile = sum(n * (runs * (length * step + _RUN_CYCLES) + _TILE_CYCLES) for n, step in groups)
    copies = 0 if each.runs else each.pixels * len(window.starts)
    return _PASS_CYCLES + shape.tiles(each.pixels) * tile + copies * _COPY_CYCLES


def _shapes(windows: set[Window], dtype: str, scaling: Scaling) -> list[Shape]:
    least = np.iinfo(np.int8).min
    pairs = (window.rows.reshape(-1, 2) for window in windows)
    overflows = dtype == "int8" and any((pair == least).all(axis=1).any() for pair in pairs)
    by_rows = [_UNPAIRED] if overflows else [TWO_PIXELS, FOUR_PIXELS, ONE_PIXEL]
    return [*by_rows, _FEW_CHANNELS] if scaling.sum_type == "int32" else by_rows


def _layouts(
    product: Product, dtype: str, scaling: Scaling, vlen: int
) -> Iterator[tuple[Shape, list[Rectangle]]]:
    widened = (_windows.abreast(product, shape.lanes(vlen)) for shape in (FOUR_PIXELS, TWO_PIXELS))
    for each in (product, *filter(None, widened)):
        rectangles = _windows.rectangles(each, np.dtype(dtype).itemsize)
        windows = {rectangle.window for rectangle in rectangles}
        if each is product or sum(w.rows.size for w in windows) <= _MOST_ABREAST_WEIGHTS:
            yield from ((shape, rectangles) for shape in _shapes(windows, dtype, scaling))


def _at_once(window_bytes: int, shape: Shape, layer: Arguments) -> int:
    """Large tensors leave room for a whole tile of large windows."""
    room = _WINDOWS_BYTES * 3 // 2 + (layer["input"].nbytes + layer["output"].nbytes) // 5
    tiles = _WINDOWS_BYTES // window_bytes // shape.pixels
    return int(tiles * shape.pixels or max(min(room // window_bytes, shape.pixels), 1))


def _pieces(window: Window, line_bytes: int, size: int, most: int) -> Array:
    run_bytes = window.length * size
    pieces = [
        (line * line_bytes, place * size + done, min(run_bytes - done, most))
        for line, place in window.starts
        for done in range(0, run_bytes, most)
    ]
    return np.array(pieces, np.int32).reshape(-1, 3)


def _gathering(each: Rectangle, product: Product, size: int) -> Sequence[int]:
    """The C++ struct `Gathering`, after its pieces."""
    first, down, across = each.walk(product)
    top = each.y.origin * product.input_shape[2] * product.input_shape[3]
    return [each.x.steps, *(place * size for place in (top, first - top, down, across))]


def _weights(rows: Array, shape: Shape, lanes: int) -> Array:
    if shape == _FEW_CHANNELS:
        return rows
    return padded(rows, lanes).reshape(-1, lanes, rows.shape[1]).transpose(0, 2, 1)


def call(layer: Arguments, product: Product, scaling: Scaling, vlen: int) -> Call:
    dtype, zero_point = layer["input"].dtype, -layer["input_offset"]
    shape, rectangles = min(
        _layouts(product, dtype, scaling, vlen),
        key=lambda layout: sum(_cycles(each, layout[0], vlen) for each in layout[1]),
    )
    size, lanes, four_registers = np.dtype(dtype).itemsize, shape.lanes(vlen), vlen // 2
    _, height, width, depth = product.input_shape
    weights, tables, pieces, passes, gathered = Pool(), Pool(), Pool(), [], 0
    for each in rectangles:
        rows, values, first = each.window.rows, each.window.values, each.window.whole.first_output
        source, gathering = each.walk(product), [0] * 8
        if not each.runs:
            source = 0, each.x.steps * values, values
            at_once = min(_at_once(values * size, shape, layer), each.pixels)
            gathered = max(gathered, at_once * values * size)
            copies = _pieces(each.window, width * depth * size, size, four_registers)
            gathering = [at_once, pieces.start_of(copies) // 3, len(copies)]
            gathering += _gathering(each, product, size)
        channels = (first + np.arange(len(rows))) % product.output_shape[3]
        table = scaling.table(channels, lanes, -zero_point * rows.sum(axis=1, dtype=np.int64))
        passes.append(
            [
                *_tiles.walks(each.y, each.x, source, product.output_shape, first),
                *(each.runs or (1, values, 0)),
                len(rows),
                weights.start_of(_weights(rows, shape, lanes)),
                values * lanes,
                tables.start_of(table),
                *gathering,
            ]
        )
    # Weights and values are loaded a step ahead, and padding is stored four registers at a time.
    constants = weights.packed(spare_bytes=four_registers), tables.packed()
    past = (_windows.UNROLLED - 1) * size + _windows.WORD
    args = {
        "tiling": _tiles.tiling(layer, product, passes, constants, scaling, shape.pixels * lanes),
        "padding": zero_point,
        "line_bytes": width * depth * size,
        "image_bytes": height * width * depth * size,
        "pieces": pieces.packed() if pieces.size else None,
        "windows": Scratch(gathered + four_registers) if gathered else None,
    }
    types = dtype, scaling.sum_type
    return Call("rvv/conv.h", f"Conv{shape.name}", types, args, "tiled::ConvArgs", reads_past=past)
