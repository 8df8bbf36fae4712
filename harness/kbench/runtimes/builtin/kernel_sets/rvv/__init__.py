"""Kernels for the RISC-V vector extension. Each module lists in `OPERATORS` functions that take an
operator, its reference call and VLEN."""

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops import collect
from kbench.runtimes.builtin.selection import KernelSet
from kbench.target.spec import Target

_LEAST_VLEN = 128
_PROMISED = (
    *("ADD", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "LEAKY_RELU", "TRANSPOSE_CONV"),
)
_VECTORISERS = collect(__name__, __path__)


def _lack(target: Target) -> str | None:
    if target.has_vectors and target.vlen >= _LEAST_VLEN:
        return None
    return (
        f"a vector unit (Zve32x, VLEN {_LEAST_VLEN} or more), which target {target.name} lacks; "
        "use --target coralnpu, or --isa rv32im_zve32x with target iss"
    )


def _vectorised(op: Operator, reference: Call, target: Target) -> Call:
    dtype = op.outputs[0].dtype
    require(dtype in ("int8", "int16"), f"{dtype} has no vector kernel")
    call: Call = _VECTORISERS[op.type](op, reference, target.vlen)
    return call


KERNELS = KernelSet(
    operators=dict.fromkeys(_VECTORISERS, _vectorised), lack=_lack, promised=_PROMISED
)
