"""AVERAGE_POOL_2D, MAX_POOL_2D and MEAN in floats."""

import math

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.kernel_sets._passes import sliding_axes
from kbench.runtimes.builtin.kernel_sets.rvv._float_walks import (
    Loop,
    Patch,
    images,
    is_float_on_float_unit,
    merged,
    walk,
    walking,
    window_patches,
)

serves = is_float_on_float_unit
_KERNELS = {"AVERAGE_POOL_2D": "FloatAverage", "MAX_POOL_2D": "FloatLargest"}


def pool(op: Operator, reference: Call, _vlen: int) -> Call:
    args = reference.args
    data, output = args["input"], args["output"]
    axes = sliding_axes(reference, (args["height"], args["width"]), output)
    patches = window_patches(axes, (data.shape, output.shape))
    way = walk(patches, data.shape[3], args["bounds"], batches=images(data, output))
    return walking("float_channelwise.h", _KERNELS[op.type], args, None, way)


def mean(_op: Operator, reference: Call, _vlen: int) -> Call:
    """The innermost of the axes that stay gives the channels."""
    args = reference.args
    shape, kept, terms = args["input"].shape, list[Loop](), []
    for axis, extent in enumerate(shape):
        step = math.prod(shape[axis + 1 :])
        if axis in args["axes"]:
            terms.append(Loop(extent, step))
        else:
            later = (n for a, n in enumerate(shape) if a > axis and a not in args["axes"])
            kept.append(Loop(extent, step, 0, math.prod(later)))
    *pixels, channels = merged(kept) or [Loop()]
    way = walk([Patch(pixels, terms)], channels.passes, channel_step=channels.input)
    return walking("float_channelwise.h", "FloatAverage", args, None, way)


OPERATORS = {**dict.fromkeys(_KERNELS, pool), "MEAN": mean}
