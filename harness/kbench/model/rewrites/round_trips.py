"""Conversions that undo each other."""

from dataclasses import replace

from kbench.model.graph import Operator, Subgraph, Tensor
from kbench.model.rewrites.editing import substituted, without_unread

CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")
_DIRECT = {("int8", "int8"), ("int8", "int16"), ("int16", "int8"), ("int16", "int16")}


def conversion(source: Tensor, result: Tensor) -> Operator:
    kind = "DEQUANTIZE" if result.dtype == "float32" else "QUANTIZE"
    return Operator(0, kind, (source,), (result,))


def without_round_trips(graph: Subgraph) -> Subgraph:
    """Integers that went through float to integers go there directly, or stay as they are."""
    origins: dict[Tensor | None, Tensor] = {}
    same: dict[Tensor, Tensor] = {}
    kept = []
    for op in graph.operators:
        source = op.input(0)
        if op.type == "DEQUANTIZE" and source:
            origins[op.outputs[0]] = same.get(source, source)
        elif op.type == "QUANTIZE" and (origin := origins.get(source)):
            result = op.outputs[0]
            is_same = (origin.dtype, origin.quantization) == (result.dtype, result.quantization)
            if is_same and result not in graph.outputs:
                same[result] = origin
                continue
            if (origin.dtype, result.dtype) in _DIRECT:
                kept.append(conversion(origin, result))
                continue
        kept.append(op)
    direct = substituted(replace(graph, operators=tuple(kept)), same)
    return without_unread(direct, lambda op: op.type in CONVERSIONS)
