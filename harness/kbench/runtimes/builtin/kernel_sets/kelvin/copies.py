"""The operators that move elements without changing them, whatever their type."""

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.kernel_sets._copies import PLANS, Arguments, nearest_samples
from kbench.runtimes.builtin.kernel_sets._moves import strides_of, width_of
from kbench.runtimes.builtin.kernel_sets.kelvin._moves import planned


def move(op: Operator, reference: Call) -> Call:
    return Call("kelvin/moves.h", "KelvinMoves", (), planned(PLANS[op.type](reference.args)))


def resize(_op: Operator, reference: Call) -> Call:
    given: Arguments = reference.args
    data, output = given["input"], given["output"]
    image, row, pixel, _ = strides_of(data.shape, width_of(data))
    rows = [
        (batch * image + index * row, repeats)
        for batch in range(data.shape[0])
        for index, repeats in zip(*nearest_samples(given, 1), strict=True)
    ]
    columns: list[list[int]] = []
    for index, repeats in zip(*nearest_samples(given, 2), strict=True):
        if columns and columns[-1][:2] == [(index - columns[-1][2]) * pixel, repeats]:
            columns[-1][2] += 1
        else:
            columns.append([index * pixel, repeats, 1])
    args = {
        "input": data,
        "output": output,
        "rows": np.array(rows, np.int32),
        "columns": np.array(columns, np.int32),
        "row_count": len(rows),
        "column_count": len(columns),
        "pixel_bytes": pixel,
        "output_row_bytes": output.shape[2] * pixel,
    }
    return Call("kelvin/resize.h", "KelvinResize", (), args)


OPERATORS = {
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "SPLIT", "SPLIT_V"), move),
    **dict.fromkeys(("READ_VARIABLE", "ASSIGN_VARIABLE"), move),
    **dict.fromkeys(("CONCATENATION", "STRIDED_SLICE", "PAD"), move),
    "RESIZE_NEAREST_NEIGHBOR": resize,
}
