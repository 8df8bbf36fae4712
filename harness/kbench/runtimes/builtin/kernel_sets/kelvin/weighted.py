"""CONV_2D, FULLY_CONNECTED and TRANSPOSE_CONV, on the convolution engine."""

from collections.abc import Callable
from functools import partial

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets import _passes
from kbench.runtimes.builtin.kernel_sets.kelvin._engine import engine_call


def _on_engine(as_product: Callable[[Call], _passes.Product], _op: Operator, call: Call) -> Call:
    product, (dtype, _, sum_type, *_) = as_product(call), call.types
    require(dtype != "float32", "float32 has no Kelvin kernel")
    zero = -call.args.get("weight_offset", 0)
    return engine_call(_passes.constant_layer(call), product, sum_type, zero)


OPERATORS = {
    "CONV_2D": partial(_on_engine, _passes.conv),
    "FULLY_CONNECTED": partial(_on_engine, _passes.fully_connected),
    "TRANSPOSE_CONV": partial(_on_engine, _passes.transpose_conv),
}
