"""The operators that move elements without changing them, whatever their type, and resizing."""

from dataclasses import replace

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._copies import PLANS, nearest_samples
from kbench.runtimes.builtin.kernel_sets._moves import Loop, strides_of, width_of
from kbench.runtimes.builtin.kernel_sets.kelvin._moves import as_runs, planned
from kbench.runtimes.builtin.kernel_sets.kelvin._simd import REGISTER_BYTES

_MATRIX_LOOPS = 3


def move(op: Operator, reference: Call) -> Call:
    return Call("kelvin/moves.h", "KelvinMoves", (), planned(PLANS[op.type](reference.args)))


def transpose(op: Operator, reference: Call) -> Call:
    [whole] = PLANS[op.type](reference.args)
    runs = as_runs(whole)[1]
    width, loops = runs.width, list(runs.loops)
    if whole.is_empty or not loops or width not in (1, 2, 4):
        return move(op, reference)
    down = loops.pop()
    across = next(loop for loop in loops if loop.from_stride == width)
    loops.remove(across)
    lanes = REGISTER_BYTES // width
    is_zip = down.turns == 2 and across.to_stride == 2 * width
    # A square takes about as long as moving two of its rows element by element.
    if not is_zip and min(down.turns, lanes) * min(across.turns, lanes) < 2 * lanes:
        return move(op, reference)
    args = {
        "input": whole.source,
        "output": whole.target,
        "loops": list(map(list, [Loop(1, 0, 0)] * (_MATRIX_LOOPS - len(loops)) + loops)),
        "turn": [down.turns, across.turns, down.from_stride, across.to_stride],
    }
    return Call("kelvin/transpose.h", "KelvinTranspose", (f"int{8 * width}",), args)


def gather(_op: Operator, reference: Call) -> Call:
    return replace(reference, header="kelvin/gather.h", kernel="KelvinGather", struct="GatherArgs")


def resize_bilinear(_op: Operator, reference: Call) -> Call:
    require(reference.types == ("int8",), "float32 has no Kelvin kernel")
    header, kernel = "kelvin/resize_bilinear.h", "KelvinResizeBilinear"
    return replace(reference, header=header, kernel=kernel, struct=reference.args_type)


def resize(_op: Operator, reference: Call) -> Call:
    given = reference.args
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
    **dict.fromkeys(PLANS, move),
    "TRANSPOSE": transpose,
    "GATHER": gather,
    "RESIZE_NEAREST_NEIGHBOR": resize,
    "RESIZE_BILINEAR": resize_bilinear,
}
