"""What the kernels with weights share. firmware/builtin/kernels/rvv/tiles.h defines the terms."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.call import Arguments, Packed, Scratch
from kbench.runtimes.builtin.kernel_sets._passes import Axis, Product
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import Scaling


@dataclass(frozen=True)
class Shape:
    name: str  # the end of its kernels' names
    pixels: int
    registers: int  # of int8, in a group of lanes

    def lanes(self, vlen: int) -> int:
        return self.registers * vlen // 8

    def tiles(self, pixels: int) -> int:
        return -(-pixels // self.pixels)

    def groups(self, channels: int, vlen: int) -> tuple[int, int]:
        """How many groups of lanes need two registers of int8, and how many need one."""
        registers = -(-channels * 8 // vlen)
        return divmod(registers, 2) if self.registers == 2 else (0, registers)


FOUR_PIXELS = Shape("FourPixels", 4, 1)
TWO_PIXELS = Shape("TwoPixels", 2, 2)
ONE_PIXEL = Shape("OnePixel", 1, 2)


@dataclass
class Pool:
    """Arrays laid end to end, each only once."""

    size: int = 0
    _starts: dict[bytes, int] = field(default_factory=dict)

    def start_of(self, values: Array) -> int:
        key = values.tobytes()
        if key not in self._starts:
            self._starts[key] = self.size
            self.size += values.size
        return self._starts[key]

    def packed(self, spare_bytes: int = 0) -> Packed:
        return Packed(np.frombuffer(b"".join([*self._starts, bytes(spare_bytes)]), np.uint8))


def part(axis: Axis, steps: range) -> Axis:
    """Only those steps."""
    return replace(
        axis,
        steps=len(steps),
        first=axis.first + steps.start * axis.spacing,
        origin=axis.origin + steps.start * axis.stride,
    )


@lru_cache(maxsize=16)  # every group of a convolution asks the same
def spans(axis: Axis, extent: int) -> Sequence[tuple[range, range]]:
    """Stretches of steps, each with the taps that it has inside the image."""

    def inside(step: int) -> range:
        origin = axis.origin + step * axis.stride
        first, end = -(origin // axis.dilation), -((origin - extent) // axis.dilation)
        return range(max(first, 0), min(end, axis.taps))

    alike = ((list(steps), taps) for taps, steps in itertools.groupby(range(axis.steps), inside))
    return [(range(steps[0], steps[-1] + 1), taps) for steps, taps in alike]


def input_walk(y: Axis, x: Axis, shape: Sequence[int], channel: int) -> tuple[int, int, int]:
    """The first window's place, and the distances to the next along each axis."""
    *_, width, depth = shape
    line = width * depth
    return y.origin * line + x.origin * depth + channel, y.stride * line, x.stride * depth


def walks(
    y: Axis, x: Axis, source: tuple[int, int, int], shape: Sequence[int], channel: int
) -> list[int]:
    """A `Pass` up to its output's walk. `source` is as `input_walk` gives it."""
    *_, width, depth = shape
    line = width * depth
    target = y.first * line + x.first * depth + channel, y.spacing * line, x.spacing * depth
    pixels, both = y.steps * x.steps, (source, target)
    if x.steps == 1:  # a column is walked as one line
        return [pixels, pixels, *(n for first, down, _ in both for n in (first, down, 0))]
    fields = [(first, across, down - x.steps * across) for first, down, across in both]
    has_wraps = any(wrap for *_, wrap in fields)
    return [pixels, x.steps if has_wraps else pixels, *itertools.chain(*fields)]


def tiling(
    layer: Arguments,
    product: Product,
    passes: Sequence[Sequence[int]],
    constants: tuple[Packed, Packed],
    scaling: Scaling,
    tile_lanes: int,
) -> dict[str, object]:
    """The C++ struct `Tiling`. `constants` are the weights and the tables of `scaling`."""
    return {
        "input": layer["input"],
        "output": layer["output"],
        "batches": product.input_shape[0],
        "batch_input": math.prod(product.input_shape[1:]),
        "batch_output": math.prod(product.output_shape[1:]),
        "passes": Packed(np.array(passes, np.int32)),
        "pass_count": len(passes),
        "weights": constants[0],
        "scaling": constants[1],
        "long_sums": Scratch(2 * 4 * tile_lanes) if scaling.sum_type == "int64" else None,
        "finish": scaling.finish,
    }
