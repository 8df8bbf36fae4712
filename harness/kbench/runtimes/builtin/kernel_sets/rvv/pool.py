"""AVERAGE_POOL_2D, MAX_POOL_2D, MEAN and SUM."""

import math

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._moves import width_of


def pool(_op: Operator, reference: Call, vlen: int) -> Call:
    given = reference.args
    channels, size = given["input"].shape[3], width_of(given["input"])
    step = given["window"]["x"]["stride"] * channels * size
    pixels = min(vlen // 4 // channels, given["output"].shape[2], 2**16 // step)
    offsets = np.add.outer(np.arange(pixels) * step, np.arange(channels) * size)
    args = {
        "pool": given,
        "pixels": pixels,
        "offsets": offsets.astype(np.uint16) if pixels > 1 else None,
    }
    return Call("rvv/pool.h", f"Vector{reference.kernel}", reference.types, args, "VectorPoolArgs")


def mean(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    shape = given["input"].shape
    summed = [axis for axis in given["axes"] if shape[axis] > 1]
    first, end = (min(summed), max(summed) + 1) if summed else (0, 0)
    terms = math.prod(shape[first:end])
    require(terms * given["output"].size == given["input"].size, "its axes are not neighbours")
    args = {
        "input": given["input"],
        "output": given["output"],
        "outer": math.prod(shape[:first]),
        "terms": terms,
        "inner": math.prod(shape[end:]),
        **{key: given[key] for key in ("sum_offset", "output_offset", "factor", "bounds")},
    }
    return Call("rvv/mean.h", "VectorMean", reference.types, args)


OPERATORS = {"AVERAGE_POOL_2D": pool, "MAX_POOL_2D": pool, "MEAN": mean, "SUM": mean}
