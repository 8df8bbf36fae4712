"""BATCH_MATMUL."""

import math

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Scratch, State
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._weighted import NO_FACTOR, sum_factor
from kbench.runtimes.builtin.quantization import scale, source_scale, stored_zero_point

_RANK = 5  # kBatchAxes, and the matrix's two
_SUM_TYPES = {"float32": "float32", "int8": "int32", "int16": "int64"}


def _extended(tensor: Tensor) -> tuple[int, ...]:
    rank = len(tensor.shape)
    require(2 <= rank <= _RANK, f"with input of rank {rank}")
    return (1,) * (_RANK - rank) + tensor.shape


def _matrices(tensor: Tensor, needs_turning: bool, is_kept: bool = False) -> dict[str, object]:
    """The C++ struct `Matrices`."""
    shape = _extended(tensor)
    steps = [0 if shape[axis] == 1 else math.prod(shape[axis + 1 :]) for axis in range(_RANK - 2)]
    room = State if is_kept else Scratch
    return {
        "tensor": tensor,
        "offset": -stored_zero_point(tensor),
        "steps": steps,
        "turned": room(tensor.nbytes) if needs_turning else None,
        "is_turned": State(1) if needs_turning and is_kept else None,
    }


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    left, right, output = required_input(op, 0), required_input(op, 1), only_output(op)
    require_type(left, "input", *_SUM_TYPES)
    require_type(right, f"weights for {left.dtype} input", left.dtype)
    require_type(output, f"output for {left.dtype} input", left.dtype)
    adj_x, adj_y = bool(op.options.get("adj_x")), bool(op.options.get("adj_y"))
    lefts, rights = _extended(left), _extended(right)
    rows, depth = lefts[:-3:-1] if adj_x else lefts[-2:]
    other_depth, columns = rights[:-3:-1] if adj_y else rights[-2:]
    pairs = list(zip(lefts[:-2], rights[:-2], strict=True))
    batches = [b if a == 1 else a for a, b in pairs]
    require(
        all(a == b or 1 in (a, b) for a, b in pairs)
        and depth == other_depth
        and output.size == math.prod(batches) * rows * columns,
        "with shapes that do not fit together",
    )
    sum_type, scaling = _SUM_TYPES[left.dtype], NO_FACTOR
    if left.dtype != "float32":
        scaling = sum_factor(source_scale(left) * source_scale(right) / scale(output), sum_type)
    if left.dtype == "int16":
        zero_points = map(stored_zero_point, (left, right, output))
        require(not any(zero_points), "with an int16 tensor that has a zero point")
    args = {
        "left": _matrices(left, adj_x),
        "right": _matrices(right, not adj_y, is_kept=right.data is not None),
        "output": output,
        "batches": batches,
        "rows": rows,
        "columns": columns,
        "depth": depth,
        "factor": scaling,
        "output_offset": stored_zero_point(output),
    }
    return Call("batch_matmul.h", "BatchMatMul", (left.dtype, sum_type), args)


OPERATORS = {"BATCH_MATMUL": prepare}
