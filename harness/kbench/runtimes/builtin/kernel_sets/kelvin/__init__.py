"""Kernels for Kelvin's SIMD unit and convolution engines. Each module lists in `OPERATORS`
functions that take an operator and its reference call."""

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.ops import collect
from kbench.runtimes.builtin.selection import KernelSet
from kbench.target.spec import Target

_PROMISED = (
    *("ADD", "ASSIGN_VARIABLE", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D"),
    *("EXPAND_DIMS", "FULLY_CONNECTED", "LEAKY_RELU", "LOGISTIC", "MAX_POOL_2D", "MEAN", "MUL"),
    *("PAD", "QUANTIZE", "READ_VARIABLE", "RESHAPE", "RESIZE_NEAREST_NEIGHBOR", "SPLIT", "SPLIT_V"),
    *("SQUEEZE", "STRIDED_SLICE", "SUB", "TRANSPOSE_CONV"),
)
_REPLACERS = collect(__name__, __path__)


def _lack(target: Target) -> str | None:
    if target.core_traits.has_kelvin_simd:
        return None
    return f"Kelvin's SIMD unit, which target {target.name} lacks; use --target kelvin-timed"


def _replaced(op: Operator, reference: Call, _target: Target) -> Call:
    call: Call = _REPLACERS[op.type](op, reference.unpacked or reference)
    return call


KERNELS = KernelSet(
    operators=dict.fromkeys(_REPLACERS, _replaced), lack=_lack, uses_simd=True, promised=_PROMISED
)
