"""EMBEDDING_LOOKUP."""

import math

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import only_output, require, require_type, required_input
from kbench.runtimes.builtin.ops._weighted import operand_scale
from kbench.runtimes.builtin.quantization import zero_point


def prepare(op: Operator, _model: Model) -> Call:
    require(len(op.inputs) == 2, f"with {len(op.inputs)} inputs")
    indices, table, output = required_input(op, 0), required_input(op, 1), only_output(op)
    require_type(indices, "indices", "int32")
    require_type(table, "table", "float32", "int8")
    require_type(output, f"output for {table.dtype} rows", table.dtype, "float32")
    require(len(indices.shape) == 1, f"with indices of rank {len(indices.shape)}")
    require(len(table.shape) > 1, f"with a table of rank {len(table.shape)}")
    length = math.prod(table.shape[1:])
    require(output.size == indices.size * length, "with shapes that do not fit together")
    if indices.data is not None:
        rows = indices.values()
        require(((rows >= 0) & (rows < table.shape[0])).all(), "with an index outside the table")
    is_hybrid = table.dtype != output.dtype
    require(not (is_hybrid and zero_point(table)), "with a table that has a zero point")
    args = {
        "indices": indices,
        "table": table,
        "output": output,
        "row_length": length,
        "scale": operand_scale(table) if is_hybrid else 1.0,
    }
    return Call("embedding.h", "EmbeddingLookup", (table.dtype, output.dtype), args)


OPERATORS = {"EMBEDDING_LOOKUP": prepare}
