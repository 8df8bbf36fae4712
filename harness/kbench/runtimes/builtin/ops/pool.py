"""AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D."""

from functools import partial

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    option,
    require_shape,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES, require_same_units
from kbench.runtimes.builtin.ops._window import require_image, slide
from kbench.runtimes.builtin.quantization import activation

_SCALE_TOLERANCE = 1e-6  # TFLM refuses more


def prepare(kernel: str, dtypes: tuple[str, ...], op: Operator, _model: Model) -> Call:
    data, output = required_input(op, 0), only_output(op)
    require_type(data, "input", *dtypes)
    require_type(output, f"output for {data.dtype} input", data.dtype)
    require_image(data, "input")
    height, width = option(op, "filter_height"), option(op, "filter_width")
    window = slide(op, data, (height, width))
    require_shape(output, "output", (data.shape[0], *window.steps, data.shape[3]))
    if data.dtype != "float32":
        require_same_units(data, output, _SCALE_TOLERANCE)
    args = {
        "input": data,
        "output": output,
        "height": height,
        "width": width,
        "window": window.args,
        "bounds": activation(op, output),
    }
    return Call("pool.h", kernel, (data.dtype,), args, "PoolArgs")


OPERATORS = {
    "AVERAGE_POOL_2D": partial(prepare, "AveragePool", ACTIVATION_TYPES),
    "MAX_POOL_2D": partial(prepare, "MaxPool", ACTIVATION_TYPES),
    "L2_POOL_2D": partial(prepare, "L2Pool", ("float32",)),
}
