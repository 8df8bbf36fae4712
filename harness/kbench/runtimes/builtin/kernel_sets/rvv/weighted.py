"""The operators with weights, which are repacked. All but depthwise ones become passes of one
matrix product."""

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Arguments, Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets import _passes
from kbench.runtimes.builtin.kernel_sets._passes import Product
from kbench.runtimes.builtin.kernel_sets.rvv import _depthwise, _product
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import scaling


def _layer(reference: Call) -> Arguments:
    layer = _passes.constant_layer(reference)
    require(
        not reference.args.get("weight_offset"), "weights with a zero point have no vector kernel"
    )
    is_centered = layer["input"].dtype == "int8" or not layer["input_offset"]
    require(is_centered, "int16 with a zero point has no vector kernel")
    return layer


def _multiplied(reference: Call, product: Product, vlen: int) -> Call:
    layer = _layer(reference)
    rows = layer["weights"].values().reshape(product.output_shape[3], -1)
    return _product.call(layer, product, scaling(layer, reference.types[2], rows), vlen)


def _slid(reference: Call, product: Product, vlen: int) -> Call:
    layer = _layer(reference)
    rows = _depthwise.filters_of(product).reshape(product.output_shape[3], -1)
    call = _depthwise.call if _depthwise.suits(layer, product) else _product.call
    return call(layer, product, scaling(layer, reference.types[2], rows), vlen)


def conv(_op: Operator, reference: Call, vlen: int) -> Call:
    return _slid(reference, _passes.conv(reference), vlen)


def depthwise(_op: Operator, reference: Call, vlen: int) -> Call:
    return _slid(reference, _passes.depthwise(reference), vlen)


def fully_connected(_op: Operator, reference: Call, vlen: int) -> Call:
    return _multiplied(reference, _passes.fully_connected(reference), vlen)


def transpose_conv(_op: Operator, reference: Call, vlen: int) -> Call:
    return _multiplied(reference, _passes.transpose_conv(reference), vlen)


OPERATORS = {
    "CONV_2D": conv,
    "DEPTHWISE_CONV_2D": depthwise,
    "FULLY_CONNECTED": fully_connected,
    "TRANSPOSE_CONV": transpose_conv,
}
