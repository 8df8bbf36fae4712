"""ADD_N and CUMSUM, which add up many terms of one scale."""

from dataclasses import replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape, required_input
from kbench.runtimes.builtin.ops._axes import one_axis
from kbench.runtimes.builtin.ops._broadcast import shrinking
from kbench.runtimes.builtin.ops._elementwise import same_type_tensors, zero_offsets
from kbench.runtimes.builtin.quantization import scale, zero_point

_TYPES = ("int8", "float32")
_HEADROOM = 20


def _scaling(data: Tensor, output: Tensor) -> dict[str, object]:
    """The C++ struct `TermScaling`. Terms are summed at twice their own scale."""
    if data.dtype == "float32":
        return {}
    return {
        **zero_offsets(data, output),
        "input_factor": shrinking(0.5),
        "output_factor": shrinking(2 * scale(data) / (scale(output) * 2**_HEADROOM)),
    }


def prepare_add_n(op: Operator, _model: Model) -> Call:
    require(len(op.inputs) >= 2, f"with {len(op.inputs)} inputs")
    first, output = same_type_tensors(replace(op, inputs=op.inputs[:1]), *_TYPES)
    terms = tuple(required_input(op, position) for position in range(len(op.inputs)))
    for term in terms:
        require(term.dtype == first.dtype, f"with {first.dtype} and {term.dtype} inputs")
        require_shape(term, "an input", first.shape)
        if term.dtype == "int8":
            is_alike = (scale(term), zero_point(term)) == (scale(first), zero_point(first))
            require(is_alike, "with inputs quantised differently")
    args = {
        "inputs": terms,
        "count": len(terms),
        "output": output,
        "scaling": _scaling(first, output),
    }
    return Call("accumulation.h", "AddN", (first.dtype,), args)


def prepare_cumsum(op: Operator, _model: Model) -> Call:
    data, output = same_type_tensors(replace(op, inputs=op.inputs[:1]), *_TYPES)
    args = {
        "input": data,
        "output": output,
        "axis": one_axis(op, data),
        "exclusive": bool(op.options.get("exclusive")),
        "reverse": bool(op.options.get("reverse")),
        "scaling": _scaling(data, output),
    }
    return Call("accumulation.h", "Cumsum", (data.dtype,), args)


OPERATORS = {"ADD_N": prepare_add_n, "CUMSUM": prepare_cumsum}
