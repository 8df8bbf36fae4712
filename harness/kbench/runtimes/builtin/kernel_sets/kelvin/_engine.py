"""Plans a matrix product for the convolution engine. firmware/builtin/kernels/kelvin/conv.h
defines the terms."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments, Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._passes import Pass, Product
from kbench.runtimes.builtin.kernel_sets.kelvin._rescaling import Rescaling, rescaling
from kbench.runtimes.builtin.kernel_sets.kelvin._simd import REGISTER_BYTES, SIGNED_DATA_AND_WEIGHTS
from kbench.runtimes.builtin.kernel_sets.kelvin._tiles import (
    QUAD_PIXELS,
    Image,
    Tile,
    scratch_allowance,
    tiled,
)

_BLOCK_CHANNELS = 8  # kBlockChannels
_SHORTEST_STRIP, _LONGEST_STRIP = 10, 64  # kLongestStrip
_STRIP_BYTES = 11 * 1024  # of the data cache's 16 KiB; weights stream through the rest
# The channel in each of the engine's columns. Narrowing to int16 parts even columns from odd ones.
_COLUMNS = {"int8": np.arange(8), "int16": np.array([0, 4, 1, 5, 2, 6, 3, 7])}


class _PixelAxis(NamedTuple):
    pixels: int
    input_stride: int
    output_stride: int


def _quads(axes: Sequence[_PixelAxis]) -> int:
    outer, middle, line = axes
    return outer.pixels * middle.pixels * math.ceil(line.pixels / QUAD_PIXELS)


def _arranged(axes: Sequence[_PixelAxis]) -> list[_PixelAxis]:
    """Joins axes that continue each other, and lays quads along the one that needs fewest."""
    joined: list[_PixelAxis] = []
    for axis in (axis for axis in axes if axis.pixels != 1):
        spans = axis.pixels * axis.input_stride, axis.pixels * axis.output_stride
        outer = joined.pop().pixels if joined and joined[-1][1:] == spans else 1
        joined.append(axis._replace(pixels=outer * axis.pixels))
    joined = [_PixelAxis(1, 0, 0)] * (3 - len(joined)) + joined
    return min(([*joined[:n], *joined[n + 1 :], joined[n]] for n in (2, 1, 0)), key=_quads)


def _walk(each: Pass, tile: Tile, product: Product, image: Image, itemsize: int) -> list[int]:
    """The fields of an EnginePass, as far as `strip`."""
    batches, (_, height, width, channels) = tile.batches, product.output_shape
    y, x, row, pixel = each.y, each.x, image.width * image.depth, channels * itemsize
    axes = _arranged(
        [
            _PixelAxis(batches, image.height * row, height * width * pixel),
            _PixelAxis(y.steps, y.stride * row, y.spacing * width * pixel),
            _PixelAxis(x.steps, x.stride * image.depth, x.spacing * pixel),
        ]
    )
    corner = y.origin * row + x.origin * image.depth
    first_pixel = (tile.first_batch * height + y.first) * width + x.first
    first_output = first_pixel * pixel + each.first_output * itemsize
    quads, (outputs, _, _, depth) = _quads(axes), each.weights.shape
    touched = batches * (image.height * image.width * depth + y.steps * x.steps * outputs)
    strips = math.ceil(touched * itemsize / _STRIP_BYTES)
    strip = min(max(2 * math.ceil(quads / strips / 2), _SHORTEST_STRIP), _LONGEST_STRIP)
    place = [corner + each.first_input, first_output, outputs, strip]
    return [*(field for axis in axes for field in axis), *place]


def _chunked(each: Pass, image: Image, zero: int) -> tuple[list[int], Array]:
    """The chunks of a window, and the weights as [channel, step, 4], with `zero` in the gaps."""
    channels = len(each.weights)
    y, x, z = np.indices(each.weights.shape[1:]).reshape(3, each.weights[0].size)
    places = (y * each.y.dilation * image.width + x * each.x.dilation) * image.depth + z
    chunks, columns, done, length = [], np.empty_like(places), 0, 0
    while done < len(places):
        start = int(places[done])
        end = int(np.searchsorted(places, start + REGISTER_BYTES))
        steps = (int(places[end - 1]) - start) // 4 + 1
        chunks.append(start << 3 | steps - 1)
        columns[done:end] = places[done:end] - start + length
        done, length = end, length + 4 * steps
    weights = np.full((channels, max(length, 4)), zero, np.int8)
    weights[:, columns] = each.weights.reshape(channels, len(places))
    return chunks or [0], weights.reshape(channels, -1, 4)


def _blocks(
    weights: Array, biases: Array, first_output: int, how: Rescaling, dtype: str
) -> Iterator[Array]:
    count = len(weights)
    for first in range(0, count, _BLOCK_CHANNELS):
        start = max(min(first, count - _BLOCK_CHANNELS), 0)
        columns = np.minimum(start + _COLUMNS[dtype], count - 1)
        lanes = np.tile(columns, QUAD_PIXELS)
        table = how.table(first_output + lanes, biases[lanes])
        yield np.concatenate([weights[columns].transpose(1, 0, 2).ravel(), table])


def engine(layer: Arguments, product: Product, sum_type: str, zero: int = 0) -> dict[str, object]:
    """The C++ struct `Engine`. `layer` is as in a reference call, and `zero` is the weights' zero
    point. int8 input may have int16 output."""
    data, output = layer["input"], layer["output"]
    require(min(*product.input_shape, *product.output_shape) > 0, "an empty tensor needs no SIMD")
    require(-128 <= zero <= 127, "the weights' zero point does not fit a byte")
    channels, planes = product.output_shape[3], np.dtype(output.dtype).itemsize
    biases = (layer["bias"].values().ravel() if layer["bias"] else np.zeros(channels)).astype("i8")
    centered = [each.weights.astype(np.int64) - zero for each in product.passes]
    gain = max(int(np.abs(each).sum(axis=(1, 2, 3)).max()) for each in centered)
    require(sum_type == "int32" or gain < 2**24, "sums this long could overflow the engine")
    reach = gain * (2**15 + abs(layer["input_offset"])) + int(np.abs(biases).max())
    how = rescaling(layer, channels, sum_type, reach)
    # What the engine's bytes lack goes into the bias. The low bytes of int16 are 128 short.
    lack = layer["input_offset"] + (128 if data.dtype == "int16" else 0)

    image, tiles = tiled(product, planes, math.inf)
    # Only the arena has room for the loads that run past a tensor.
    is_ready = planes == 1 and image == tuple(product.input_shape) and data.data is None
    if not is_ready:
        image, tiles = tiled(product, planes, scratch_allowance(data, output))

    places: list[list[int]] = []
    chunks: list[int] = []
    blocks: list[Array] = []
    size = 0
    for each, values in zip(product.passes, centered, strict=True):
        own_chunks, weights = _chunked(each, image, zero)
        whole = biases[each.first_output :][: len(values)] + lack * values.sum(axis=(1, 2, 3))
        own_blocks = list(_blocks(weights, whole, each.first_output, how, output.dtype))
        places.append([len(chunks), len(own_chunks), size])
        chunks += own_chunks
        blocks += own_blocks
        size += sum(map(len, own_blocks))
    plan: list[int] = []
    for tile in tiles:
        plan += [] if is_ready else tile.staging
        for each, place in zip(tile.passes, places, strict=True):
            plan += [*_walk(each, tile, product, image, planes), *place]
    return {
        "staging": {
            "scratch": None if is_ready else Scratch(image.scratch_bytes(planes)),
            "plane_bytes": image.plane_bytes,
            "zero_point": -layer["input_offset"],
        },
        "plan": np.array(plan, np.int32),
        "tile_count": len(tiles),
        "pass_count": len(places),
        "chunks": np.array([*chunks, 0], np.uint32),  # one is read ahead
        "blocks": Packed(np.concatenate(blocks), REGISTER_BYTES),
        "command": SIGNED_DATA_AND_WEIGHTS | (-zero & 0x1FF) << 22,
        "rescaling": how.args,
    }


def engine_call(layer: Arguments, product: Product, sum_type: str, zero: int) -> Call:
    data, output = layer["input"], layer["output"]
    args = {"input": data, "output": output, "engine": engine(layer, product, sum_type, zero)}
    return Call("kelvin/conv.h", "EngineConv", (data.dtype,), args, reads_past=REGISTER_BYTES)
