"""RESIZE_NEAREST_NEIGHBOR and RESIZE_BILINEAR."""

from collections.abc import Sequence
from typing import Any

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import int32_parameter, moved

_MAX_BILINEAR_SIDE = 2**20  # positions have 10 bits after the point, and must fit in 32


def _arguments(op: Operator, dtypes: Sequence[str]) -> dict[str, Any]:
    data, output = moved(op, 2, dtypes)
    require(len(data.shape) == 4, f"with an input of {len(data.shape)} dimensions")
    batches, height, width, channels = data.shape
    require(height and width, "with an empty image")
    require_shape(output, "output", (batches, *int32_parameter(op, 1, "size", [2]), channels))
    return {
        "input": data,
        "output": output,
        "align_corners": bool(op.options.get("align_corners")),
        "half_pixel_centers": bool(op.options.get("half_pixel_centers")),
    }


def nearest(op: Operator, _model: Model) -> Call:
    args = _arguments(op, ACTIVATION_TYPES)
    return Call("resize.h", "ResizeNearestNeighbor", (args["input"].dtype,), args)


def bilinear(op: Operator, _model: Model) -> Call:
    args = _arguments(op, ("int8", "float32"))
    is_both = args["align_corners"] and args["half_pixel_centers"]
    require(not is_both, "with both align_corners and half_pixel_centers")
    sides = args["input"].shape[1:3] + args["output"].shape[1:3]
    require(max(sides) < _MAX_BILINEAR_SIDE, "with too large a tensor")
    return Call("resize_bilinear.h", "ResizeBilinear", (args["input"].dtype,), args)


OPERATORS = {"RESIZE_NEAREST_NEIGHBOR": nearest, "RESIZE_BILINEAR": bilinear}
