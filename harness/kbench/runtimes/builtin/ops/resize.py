"""RESIZE_NEAREST_NEIGHBOR."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import only_output, require, require_shape, required_input
from kbench.runtimes.builtin.ops._movement import (
    ACTIVATION_TYPES,
    int32_parameter,
    require_input_count,
    require_movable,
)


def prepare(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    data, output = required_input(op, 0), only_output(op)
    require_movable([data], [output], ACTIVATION_TYPES)
    require(len(data.shape) == 4, f"with an input of {len(data.shape)} dimensions")
    batches, height, width, channels = data.shape
    require(height and width, "with an empty image")
    require_shape(output, "output", (batches, *int32_parameter(op, 1, "size", [2]), channels))
    args = {
        "input": data,
        "output": output,
        "align_corners": bool(op.options.get("align_corners")),
        "half_pixel_centers": bool(op.options.get("half_pixel_centers")),
    }
    return Call("resize.h", "ResizeNearestNeighbor", (data.dtype,), args)


OPERATORS = {"RESIZE_NEAREST_NEIGHBOR": prepare}
