"""DEPTHWISE_CONV_2D. firmware/builtin/kernels/kelvin/depthwise.h defines the terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kbench.model.graph import Array, Operator
from kbench.runtimes.builtin.call import Arguments, Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._passes import require_constant
from kbench.runtimes.builtin.kernel_sets.kelvin._rescaling import Rescaling, rescaling
from kbench.runtimes.builtin.kernel_sets.kelvin._simd import REGISTER_BYTES, SIGNED_DATA_AND_WEIGHTS
from kbench.runtimes.builtin.kernel_sets.kelvin._tiles import scratch_allowance

_SUM_BYTES = 4 * REGISTER_BYTES
_SWEEP_TAPS = 9
# Together they leave room in the data cache for the input and the output to stream through.
_TILE_BYTES = 6144
_PARTIAL_SUM_BYTES = 4096
_MOST_TAPS = 2**16  # so many products of two bytes, one with an offset, fit 32 bits


def _ceil(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


@dataclass(frozen=True)
class _TileRow:
    """Where the columns of the padded image lie."""

    pixel: int  # in bytes
    abreast: int  # the pixels in a vector
    phases: int
    columns: int

    @property
    def nbytes(self) -> int:
        return self.phases * _ceil(self.columns, self.phases) * self.pixel

    def offset(self, column: int) -> int:
        place, phase = divmod(column, self.phases)
        return phase * self.nbytes // self.phases + place * self.pixel


def _tile_row(pixel: int, stride: int, columns: int) -> _TileRow:
    if (abreast := REGISTER_BYTES // pixel) > 1:
        return _TileRow(pixel, abreast, stride, columns)
    return _TileRow(REGISTER_BYTES, 1, 1, columns)


@dataclass(frozen=True)
class _Cut:
    """How much of the output is made at a time."""

    columns: int
    row: _TileRow
    band_rows: int
    sweep_rows: int
    tile_bytes: int
    partial_sum_bytes: int


def _cuts(layer: Arguments, window: Arguments) -> Iterator[_Cut]:
    """From the quickest to the smallest."""
    (_, tall, wide, channels), (_, height, width, _) = layer["weights"].shape, layer["output"].shape
    down, across = window["y"], window["x"]
    pixel = channels * np.dtype(layer["output"].dtype).itemsize
    reach, is_one_sweep = (tall - 1) * down["dilation"] + 1, tall * wide <= _SWEEP_TAPS
    for columns in dict.fromkeys(_ceil(width, strips) for strips in range(1, width + 1)):
        read = (columns - 1) * across["stride"] + (wide - 1) * across["dilation"] + 1
        row = _tile_row(pixel, across["stride"], read)
        # Bands overlap by the window's reach, so one that is too low would copy rows many times.
        fitting = (_TILE_BYTES // row.nbytes - reach) // down["stride"] + 1
        lowest = 1 if columns == 1 else _ceil(reach, down["stride"])
        for most_rows in range(max(fitting, lowest), lowest - 1, -1):
            band_rows, vectors = (
                _ceil(height, _ceil(height, most_rows)),
                _ceil(columns, row.abreast),
            )
            # The last vector of a row may reach beyond it.
            tile = ((band_rows - 1) * down["stride"] + reach) * row.nbytes + REGISTER_BYTES
            if is_one_sweep:
                yield _Cut(columns, row, band_rows, band_rows, tile, 0)
                continue
            rows = min(_ceil(_PARTIAL_SUM_BYTES, vectors * _SUM_BYTES), band_rows)
            yield _Cut(columns, row, band_rows, rows, tile, (rows * vectors + 1) * _SUM_BYTES)


def _cut(layer: Arguments, window: Arguments) -> _Cut:
    allowance = scratch_allowance(layer["input"], layer["output"])
    for cut in _cuts(layer, window):
        if cut.tile_bytes + cut.partial_sum_bytes <= allowance:
            break
    return cut


def _tile_shape(layer: Arguments, row: _TileRow, origin: int) -> dict[str, object]:
    """For a tile that starts at this column of the input, which is negative in the padding."""
    _, _, width, depth = layer["input"].shape
    pixel, padding = depth * np.dtype(layer["input"].dtype).itemsize, max(-origin, 0)
    start = origin + padding
    used = min(width - start, row.columns - padding)
    phases = [
        ((start + first) * pixel, row.offset(padding + first), len(range(first, used, row.phases)))
        for first in range(min(row.phases, used))
    ]
    return {
        "source_row": width * pixel,
        "pixel": row.pixel,
        "row": row.nbytes,
        "source_step": row.phases * pixel,
        "copies": layer["output"].shape[3] // depth,
        "phases": np.array(phases, np.int32),
        "phase_count": len(phases),
    }


def _constants(weights: Array, biases: Array, size: int, finish: Rescaling) -> Iterator[Array]:
    """`weights` are [taps, channels], and an element of the input has `size` bytes."""
    lanes, channels = REGISTER_BYTES // size, len(biases)
    for first in range(0, channels, lanes):
        # Wrapping round suits pixels that lie abreast. Other lanes beyond the end are not stored.
        by_byte = np.repeat(np.arange(first, first + lanes) % channels, size)
        yield finish.table(by_byte, biases[by_byte])
        yield weights[:, by_byte].ravel()


def _finish(layer: Arguments, weights: Array, sum_type: str) -> tuple[Array, Rescaling]:
    channels, wide = weights.shape[1], weights.astype(np.int64)
    biases = np.zeros(channels, np.int64)
    if layer["bias"]:
        biases += layer["bias"].values().ravel()
    is_int16 = layer["input"].dtype == "int16"
    reach = int((np.abs(wide).sum(0) * (2**15 if is_int16 else 255) + np.abs(biases)).max())
    if is_int16:
        biases += 128 * wide.sum(0)
    return biases, rescaling(layer, channels, sum_type, reach)


def depthwise(_op: Operator, reference: Call) -> Call:
    layer, window = reference.args["layer"], reference.args["window"]
    (dtype, _, sum_type), down, across = reference.types, window["y"], window["x"]
    require(dtype != "float32", "float32 has no Kelvin kernel")
    require_constant(layer["weights"], layer["bias"])
    _, tall, wide, channels = layer["weights"].shape
    require(tall * wide <= _MOST_TAPS, "the filter's sum may not fit 32 bits")
    require(layer["output"].size, "an empty tensor needs no SIMD")
    width, size = layer["output"].shape[2], np.dtype(dtype).itemsize
    cut, pixel = _cut(layer, window), channels * size
    row = cut.row

    taps = [
        y * down["dilation"] * row.nbytes + row.offset(x * across["dilation"])
        for y in range(tall)
        for x in range(wide)
    ]
    spare = -len(taps) % 3
    weights = np.pad(layer["weights"].values().reshape(-1, channels), [(0, spare), (0, 0)])
    biases, finish = _finish(layer, weights, sum_type)

    vectors = _ceil(cut.columns, row.abreast)
    tile_step, output_step = row.offset(row.abreast * across["stride"]), row.abreast * pixel
    args = {
        "input": layer["input"],
        "output": layer["output"],
        "zero_point": -layer["input_offset"],
        "command": SIGNED_DATA_AND_WEIGHTS | layer["input_offset"] % 512 << 12,
        "down": down,
        "reach": (tall - 1) * down["dilation"] + 1,
        "shape": None,
        "tile": Scratch(cut.tile_bytes),
        "first_column": 0,
        "columns": cut.columns,
        "band_rows": cut.band_rows,
        "sweep_rows": cut.sweep_rows,
        "vectors": vectors,
        "vector_bytes": min(output_step, REGISTER_BYTES),
        "tile_step": tile_step,
        "output_step": output_step,
        "tile_skip": down["stride"] * row.nbytes - vectors * tile_step,
        "output_skip": width * pixel - vectors * output_step,
        "taps": np.array(taps + taps[-1:] * spare, np.int32),
        "triples": len(weights) // 3,
        "partial_sums": Scratch(cut.partial_sum_bytes) if cut.partial_sum_bytes else None,
        "constants": Packed(np.concatenate([*_constants(weights, biases, size, finish)])),
        "rescaling": finish.args,
    }
    strips = []
    for column in range(0, width, cut.columns):
        first = min(column, width - cut.columns)  # the last strip overlaps, to be as wide
        shape = _tile_shape(layer, row, first * across["stride"] - across["padding"])
        own = args | {"shape": shape, "first_column": first}
        strips.append(Call("kelvin/depthwise.h", "KelvinDepthwise", (dtype,), own))
    return replace(strips[-1], before=tuple(strips[:-1]))


OPERATORS = {"DEPTHWISE_CONV_2D": depthwise}
