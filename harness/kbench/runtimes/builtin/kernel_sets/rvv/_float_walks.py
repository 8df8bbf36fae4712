"""The float kernels' loops. firmware/builtin/kernels/rvv/float_patches.h defines the terms."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from kbench.model.graph import Array, Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call, Packed
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._passes import Axis
from kbench.runtimes.builtin.kernel_sets.rvv._tiles import spans
from kbench.target.spec import Target

_UNBOUNDED = {"real_min": -np.inf, "real_max": np.inf}
_MOST_PATCHES = 1024  # their table is then 92 KiB


@dataclass(frozen=True)
class Loop:
    """So many passes, each of which moves on by so many elements in each array."""

    passes: int = 1
    input: int = 0
    weights: int = 0
    output: int = 0

    def times(self, factor: int) -> tuple[int, int, int]:
        return self.input * factor, self.weights * factor, self.output * factor


@dataclass(frozen=True)
class Patch:
    pixels: Sequence[Loop] = ()  # outermost first, like the next
    terms: Sequence[Loop] = ()
    start: tuple[int, int, int] = (0, 0, 0)  # in the input, the weights and the output

    def fields(self) -> list[int]:
        loops = (*_nest(self.pixels, 2), *_nest(self.terms, 3))
        return [*self.start, *(field for loop in loops for field in astuple(loop))]


def is_float_on_float_unit(op: Operator, target: Target) -> bool:
    return target.has_floats and op.outputs[0].dtype == "float32"


def merged(loops: Iterable[Loop]) -> list[Loop]:
    """The same walk in the fewest loops."""
    kept: list[Loop] = []
    for loop in loops:
        if kept and kept[-1].times(1) == loop.times(loop.passes):
            kept[-1] = replace(loop, passes=loop.passes * kept[-1].passes)
        elif loop.passes != 1:
            kept.append(loop)
    return kept


def _nest(loops: Iterable[Loop], depth: int) -> list[Loop]:
    kept = merged(loops)
    if not all(loop.passes for loop in kept):
        kept = [Loop(0)]
    require(len(kept) <= depth, "so many separate axes have no float kernel")
    return [Loop()] * (depth - len(kept)) + kept


def window_patches(
    axes: tuple[Axis, Axis],
    shapes: tuple[Sequence[int], Sequence[int]],
    tap_weights: int = 0,
    depth: Loop = Loop(),
    first_weight: int = 0,
) -> Iterator[Patch]:
    """For one image. `shapes` are the input's and the output's, each tap has `tap_weights` weights,
    and `depth` runs over a tap's terms."""
    (_, height, width, channels), (_, _, out_width, out_channels) = shapes
    units = (
        Loop(1, width * channels, axes[1].taps * tap_weights, out_width * out_channels),
        Loop(1, channels, tap_weights, out_channels),
    )
    for stretches in itertools.product(*map(spans, axes, (height, width))):
        pixels, terms = [], []
        source, weight, result = 0, first_weight, 0
        for axis, unit, (steps, taps) in zip(axes, units, stretches, strict=True):
            first, tap = steps.start, taps.start if taps else 0
            pixels.append(Loop(len(steps), axis.stride * unit.input, 0, axis.spacing * unit.output))
            terms.append(Loop(len(taps), axis.dilation * unit.input, unit.weights))
            source += (axis.origin + first * axis.stride + tap * axis.dilation) * unit.input
            weight += tap * unit.weights
            result += (axis.first + first * axis.spacing) * unit.output
        yield Patch(pixels, [*terms, depth], (source, weight, result))


def images(data: Tensor, output: Tensor) -> Loop:
    count = output.shape[0]
    return Loop(count, data.size // data.shape[0], 0, output.size // count)


def walk(
    patches: Iterable[Patch],
    channels: int,
    bounds: Mapping[str, float] = _UNBOUNDED,
    channel_step: int = 1,
    **repeats: Loop,
) -> dict[str, object]:
    """The C++ struct `FloatWalk`. `repeats` are its `batches` and `groups`."""
    rows = [patch.fields() for patch in itertools.islice(patches, _MOST_PATCHES + 1)]
    require(len(rows) <= _MOST_PATCHES, "a window that the edges cut in so many ways is not tuned")
    require(all(abs(f) < 2**31 for row in rows for f in row), "steps so long have no float kernel")
    return {
        "patches": Packed(np.array(rows, np.int32)),
        "patch_count": len(rows),
        **{name: list(astuple(repeats.get(name, Loop()))) for name in ("batches", "groups")},
        "channels": channels,
        "channel_step": channel_step,
        "low": np.float32(bounds["real_min"]).view(np.int32),
        "high": np.float32(bounds["real_max"]).view(np.int32),
    }


def walking(
    header: str,
    kernel: str,
    tensors: Arguments,
    weights: Tensor | Array | None,
    way: dict[str, object],
) -> Call:
    """`tensors` has the `input`, the `output` and any `bias`."""
    args = {
        "input": tensors["input"],
        "weights": weights if isinstance(weights, Tensor) else None,
        "packed": Packed(weights) if isinstance(weights, np.ndarray) else None,
        "bias": tensors.get("bias"),
        "output": tensors["output"],
        "walk": way,
    }
    return Call(f"rvv/{header}", kernel, ("float32",), args, "FloatWalkArgs")
