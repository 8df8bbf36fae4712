"""L2_NORMALIZATION and LOG_SOFTMAX."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._curves import fixed_point_input
from kbench.runtimes.builtin.ops._elementwise import same_type_tensors
from kbench.runtimes.builtin.quantization import scale, stored_zero_point, zero_point

_HEADER = "normalization.h"
_INT8_INTEGER_BITS = 5


def _rows(op: Operator) -> tuple[Tensor, Tensor]:
    data, output = same_type_tensors(op, "int8", "float32")
    require(data.shape and data.shape[-1], "with no elements along the last axis")
    return data, output


def prepare_l2(op: Operator, _model: Model) -> Call:
    data, output = _rows(op)
    require(not op.options.get("fused_activation_function"), "with a fused activation")
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call(_HEADER, "L2Normalization", (data.dtype,), args, struct="UnaryArgs")
    args["input_offset"] = -stored_zero_point(data)
    return Call(_HEADER, "QuantizedL2Normalization", (data.dtype,), args)


def prepare_log_softmax(op: Operator, _model: Model) -> Call:
    data, output = _rows(op)
    args: dict[str, object] = {"input": data, "output": output}
    if data.dtype == "float32":
        return Call(_HEADER, "LogSoftmax", (data.dtype,), args, struct="UnaryArgs")
    require(scale(output) == 1 / 16, "with an output scale other than 1/16")
    require(zero_point(output) == 127, "with an output zero point other than 127")
    scaling, radius = fixed_point_input(scale(data), _INT8_INTEGER_BITS)
    args |= {"factor": scaling, "radius": radius}
    return Call(_HEADER, "FixedPointLogSoftmax", (data.dtype,), args, "FixedPointSoftmaxArgs")


OPERATORS = {"L2_NORMALIZATION": prepare_l2, "LOG_SOFTMAX": prepare_log_softmax}
