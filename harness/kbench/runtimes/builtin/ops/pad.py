"""PAD and PADV2."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_shape,
    required_input,
)
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import int32_parameter, require_movable, require_size
from kbench.runtimes.builtin.quantization import zero_point

_RANK = 5  # TFLM's limit, and the kernel's depth of loops


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2, 3)
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], (*ACTIVATION_TYPES, "int32"), _RANK)
    amounts = int32_parameter(op, 1, "paddings", [len(data.shape), 2])
    require(min(amounts, default=0) >= 0, "with negative paddings")
    axes = [
        {"begin": before, "end": before + length, "length": before + length + after}
        for before, length, after in zip(amounts[::2], data.shape, amounts[1::2], strict=True)
    ]
    require_shape(output, "output", [axis["length"] for axis in axes])
    # TFLM pads the other types with 0 even where they have a zero point.
    fill = zero_point(output) if output.dtype == "int8" else 0
    require(-128 <= fill <= 127, f"with a zero point of {fill}")
    unpadded = [{"begin": 0, "end": 1, "length": 1}] * (_RANK - len(axes))
    args = {"input": data, "output": output, "axes": unpadded + axes, "fill": fill}
    if value := op.input(2):
        require_movable([data, value], [], [data.dtype])
        require_size(value, "a value", ())
        return Call("pad.h", "PadWithValue", (data.dtype,), {"pad": args, "value": value})
    return Call("pad.h", "Pad", (data.dtype,), args)


OPERATORS = {"PAD": prepare, "PADV2": prepare}
