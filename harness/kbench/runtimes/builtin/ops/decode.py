"""TFLM_DECODE, which expands compressed constants. Its inputs come in pairs, one for each output:
the codes, and a header followed by their tables."""

from dataclasses import replace

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Unsupported
from kbench.runtimes.builtin.checks import require, required_input
from kbench.runtimes.builtin.ops import _codes

_HEADER_BYTES = 16
_LOOKUP, _HUFFMAN, _PRUNED = 0, 1, 2


def _decoding(codes: Tensor, tables: Tensor, output: Tensor) -> Call:
    require(codes.data is not None and tables.data, "with inputs that are not constant")
    header = (tables.data or b"")[:_HEADER_BYTES]
    require(len(header) == _HEADER_BYTES, "with a header that is cut short")
    scheme, version, _, _, scheme_version, settings, table_length = header[:7]
    if scheme not in (_LOOKUP, _HUFFMAN, _PRUNED):
        raise Unsupported(f"with decode type {scheme}")
    require(version == scheme_version == 1, "with a header of a version other than 1")
    operands = codes, tables, output, _HEADER_BYTES
    if scheme == _LOOKUP:
        return _codes.lookup(*operands, settings & 7, table_length)
    if scheme == _HUFFMAN:
        return _codes.huffman(*operands, "uint32" if settings & 1 else "uint16", settings // 16 + 1)
    return _codes.pruned(*operands)


def prepare(op: Operator, _model: Model) -> Call:
    require(
        op.outputs and len(op.inputs) == 2 * len(op.outputs),
        f"with {len(op.inputs)} inputs for {len(op.outputs)} outputs",
    )
    *earlier, last = (
        _decoding(required_input(op, 2 * n), required_input(op, 2 * n + 1), output)
        for n, output in enumerate(op.outputs)
    )
    return replace(last, before=tuple(earlier))


OPERATORS = {"TFLM_DECODE": prepare}
