"""What the operators that combine tensors element by element have in common."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from kbench.model.graph import Operator, Tensor, format_shape
from kbench.runtimes.builtin.call import MAX_RANK
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.quantization import factor, scale, stored_zero_point


def binary_tensors(
    op: Operator, dtypes: Sequence[str], result: str = ""
) -> tuple[Tensor, Tensor, Tensor]:
    """Two inputs of one type, and an output of the type `result` or else of theirs."""
    require_input_count(op, 2)
    left, right, output = required_input(op, 0), required_input(op, 1), only_output(op)
    require_type(left, "input", *dtypes)
    require(right.dtype == left.dtype, f"with {left.dtype} and {right.dtype} inputs")
    require_type(output, f"output for {left.dtype} input", result or left.dtype)
    return left, right, output


def operands(left: Tensor, right: Tensor, output: Tensor) -> dict[str, object]:
    """The C++ struct `Operands`."""
    return loops({"left": left, "right": right}, output)


def loops(inputs: Mapping[str, Tensor], output: Tensor) -> dict[str, object]:
    """The tensors, and the loops that walk them."""
    axes = _axes(inputs, output)
    require(len(axes) <= MAX_RANK, f"with more than {MAX_RANK} dimensions")
    if not axes or not output.size:
        axes = [{"count": output.size} | {f"{name}_stride": 1 for name in inputs}]
    return {**inputs, "output": output, "rank": len(axes), "axes": axes}


def _axes(inputs: Mapping[str, Tensor], output: Tensor) -> list[dict[str, int]]:
    """Innermost first. Neighbours that broadcast alike merge."""
    shapes = [tensor.shape for tensor in inputs.values()]
    if len(set(shapes)) == 1 and math.prod(shapes[0]) == output.size:
        return []  # TFLM does not look at the output's shape then
    listed = " and ".join(map(format_shape, shapes))
    misfit = f"with shapes {listed} that do not broadcast to {format_shape(output.shape)}"
    axes: list[dict[str, int]] = []
    sizes = dict.fromkeys(inputs, 1)
    previous = None
    for count, *extents in zip_longest(*(s[::-1] for s in (output.shape, *shapes)), fillvalue=1):
        require(count in extents and set(extents) <= {1, count}, misfit)
        if count == 1:
            continue
        moving = [name for name, extent in zip(inputs, extents, strict=True) if extent != 1]
        if moving == previous:
            axes[-1]["count"] *= count
        else:
            strides = {f"{name}_stride": sizes[name] if name in moving else 0 for name in inputs}
            axes.append({"count": count} | strides)
        previous = moving
        for name in moving:
            sizes[name] *= count
    return axes


def offsets(left: Tensor, right: Tensor, output: Tensor) -> dict[str, int]:
    """The C++ struct `OperandOffsets`."""
    return {
        "left": -stored_zero_point(left),
        "right": -stored_zero_point(right),
        "output": stored_zero_point(output),
    }


def shrinking(real: float) -> dict[str, int]:
    """A factor for the C++ function `Shrink`. TFLM aborts on one that is not below 1."""
    found = factor(real)
    require(real > 0 and found["shift"] <= 0, "with scales that are too far apart")
    return found


def common_scaling(left: Tensor, right: Tensor) -> tuple[float, dict[str, object]]:
    """A scale at which a sum of the two cannot overflow, and the factors that lead to it."""
    common = 2 * max(scale(left), scale(right))
    return common, {
        "left_factor": shrinking(scale(left) / common),
        "right_factor": shrinking(scale(right) / common),
    }
