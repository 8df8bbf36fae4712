"""MEAN and SUM."""

import itertools
import math

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call, Packed
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets.kelvin._rescaling import rescaling

_LANES = 32
_AXES_OF_A_KIND = 3


def _axes(shape: tuple[int, ...], summed: list[int], size: int) -> dict[str, object]:
    """The fields that describe the loops, for elements of `size` bytes."""
    marked = [(axis in summed, extent) for axis, extent in enumerate(shape) if extent > 1]
    *outer, (is_inner_summed, inner) = [
        (is_summed, math.prod(extent for _, extent in group))
        for is_summed, group in itertools.groupby(marked, lambda pair: pair[0])
    ] or [(False, 1)]
    loops: dict[bool, list[list[int]]] = {False: [], True: []}
    step = inner * size
    for is_summed, count in reversed(outer):
        loops[is_summed].insert(0, [count, step])
        step *= count
    kept, added = ([[1, 0]] * (_AXES_OF_A_KIND - len(each)) + each for each in loops.values())
    return {
        "kept": kept,
        "summed": added,
        "inner_bytes": inner * size,
        "is_inner_summed": is_inner_summed,
    }


def mean(_op: Operator, reference: Call) -> Call:
    given, (dtype,) = reference.args, reference.types
    require(dtype != "float32", "float32 has no Kelvin kernel")
    data, output, factor = given["input"], given["output"], given["factor"]
    layer = {**given, "multipliers": [factor["multiplier"]], "shifts": [factor["shift"]]}
    reach = data.size // output.size * -int(np.iinfo(dtype).min) + abs(given["sum_offset"])
    finish = rescaling(layer, 1, "int32", reach)
    table = finish.table(np.zeros(_LANES, int), np.full(_LANES, given["sum_offset"]))
    args = {
        "input": data,
        "output": output,
        **_axes(data.shape, given["axes"], np.dtype(dtype).itemsize),
        "table": Packed(table),
        "rescaling": finish.args,
    }
    return Call("kelvin/mean.h", "KelvinMean", reference.types, args)


OPERATORS = {"MEAN": mean, "SUM": mean}
