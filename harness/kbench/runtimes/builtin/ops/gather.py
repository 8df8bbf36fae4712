"""GATHER, GATHER_ND and EMBEDDING_LOOKUP. Their kernels read the indices, which may vary."""

import math

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._movement import moved, require_size, resolve_axis
from kbench.runtimes.builtin.quantization import zero_point

_TYPES = ("int8", "float32")
_MAX_INDEXED_AXES = 5  # TFLM's limit for GATHER_ND


def _indices(op: Operator, position: int, rows: int | None = None) -> Tensor:
    indices = required_input(op, position)
    require_type(indices, "indices", "int32")
    if rows is not None and indices.data:
        values = indices.values()
        require(((values >= 0) & (values < rows)).all(), "with an index out of range")
    return indices


def gather(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 2, _TYPES)
    axis = resolve_axis(op.options.get("axis", 0), len(data.shape))
    indices = _indices(op, 1, data.shape[axis])
    stated = op.options.get("batch_dims", 0)
    shared = stated + len(indices.shape) if stated < 0 else stated
    require(
        0 <= shared <= axis and data.shape[:shared] == indices.shape[:shared],
        f"with {stated} batch dimensions",
    )
    picks, row = indices.shape[shared:], data.shape[axis + 1 :]
    require_size(output, "output", data.shape[:axis] + picks + row)
    args = {
        "input": data,
        "indices": indices,
        "output": output,
        "batches": math.prod(data.shape[:shared]),
        "tables": math.prod(data.shape[shared:axis]),
        "rows": data.shape[axis],
        "picks": math.prod(picks),
        "length": math.prod(row),
    }
    return Call("gather.h", "Gather", (data.dtype,), args)


def gather_nd(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 2, _TYPES)
    indices = _indices(op, 1)
    require(data.shape and indices.shape, "with a scalar input")
    require(data.size, "with empty input")
    *picks, depth = indices.shape
    require(depth <= min(len(data.shape), _MAX_INDEXED_AXES), f"with indices into {depth} axes")
    require_size(output, "output", (*picks, *data.shape[depth:]))
    args = {"input": data, "indices": indices, "output": output}
    return Call("gather.h", "GatherNd", (data.dtype,), args)


def embedding_lookup(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    table, output = required_input(op, 1), only_output(op)
    require_type(table, "table", *_TYPES)
    require_type(output, f"output for a {table.dtype} table", table.dtype, "float32")
    require(len(table.shape) >= 2, "with a table that has no rows")
    indices = _indices(op, 0, table.shape[0])
    require(len(indices.shape) == 1, "with indices that are no vector")
    require_size(output, "output", indices.shape + table.shape[1:])
    require(table.dtype == output.dtype or not zero_point(table), "with a zero point in its table")
    scale = table.quantization.scales[0] if table.quantization else 0.0
    args = {"table": table, "indices": indices, "output": output, "scale": scale}
    return Call("gather.h", "EmbeddingLookup", (table.dtype, output.dtype), args)


OPERATORS = {"GATHER": gather, "GATHER_ND": gather_nd, "EMBEDDING_LOOKUP": embedding_lookup}
