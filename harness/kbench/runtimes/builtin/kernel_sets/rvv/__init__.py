"""Kernels for the RISC-V vector extension. Each module lists in `OPERATORS` functions that take an
operator, its reference call and VLEN.

Several modules may offer a type of operator, and the first by name that accepts runs it. A module
is asked only about int8 and int16 operators, unless it has its own `serves(op, target)`.
"""

from functools import partial
from types import ModuleType

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call, Unsupported
from kbench.runtimes.builtin.ops import modules
from kbench.runtimes.builtin.selection import KernelSet
from kbench.target.spec import Target

_LEAST_VLEN = 128
_QUANTISED = ("int8", "int16")
_PROMISED = (
    *("ADD", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "LEAKY_RELU", "TRANSPOSE_CONV"),
)


def _lack(target: Target) -> str | None:
    if target.has_vectors and target.vlen >= _LEAST_VLEN:
        return None
    return (
        f"a vector unit (Zve32x, VLEN {_LEAST_VLEN} or more), which target {target.name} lacks; "
        "use --target coralnpu, or --isa rv32im_zve32x with target iss"
    )


def _other_type(op: Operator) -> str | None:
    """The type that keeps an operator from being int8 or int16 throughout. Indices do not count."""
    floats = [t.dtype for t in op.inputs if t and t.dtype == "float32"]
    return next((d for d in (*(t.dtype for t in op.outputs), *floats) if d not in _QUANTISED), None)


def _serves(module: ModuleType, op: Operator, target: Target) -> bool:
    return bool(module.serves(op, target)) if hasattr(module, "serves") else not _other_type(op)


def _first_to_accept(
    offering: list[ModuleType], op: Operator, reference: Call, target: Target
) -> Call:
    reference = reference.unpacked or reference
    reasons = []
    for module in offering:
        if _serves(module, op, target):
            try:
                call: Call = module.OPERATORS[op.type](op, reference, target.vlen)
            except Unsupported as reason:
                reasons.append(str(reason))
            else:
                return call
    dtype = _other_type(op) or op.outputs[0].dtype
    raise Unsupported("; ".join(dict.fromkeys(reasons)) or f"{dtype} has no vector kernel")


def _offers() -> dict[str, list[ModuleType]]:
    offers: dict[str, list[ModuleType]] = {}
    for module in modules(__name__, __path__):
        for kind in module.OPERATORS:
            offers.setdefault(kind, []).append(module)
    return offers


KERNELS = KernelSet(
    operators={kind: partial(_first_to_accept, found) for kind, found in _offers().items()},
    lack=_lack,
    uses_vectors=True,
    promised=_PROMISED,
)
