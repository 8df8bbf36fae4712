"""UNIDIRECTIONAL_SEQUENCE_LSTM, SVDF and BATCH_MATMUL, which multiply vectors by matrices."""

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._tables import sigmoid_segments
from kbench.runtimes.builtin.ops.lstm import GATES

_LSTM_BYTES_PER_LANE = 20
_TILE_BYTES = 4096


def _same(given: Arguments, *keys: str) -> dict[str, object]:
    return {key: given[key] for key in keys}


def _turned(weights: Tensor) -> Packed:
    require(weights.data is not None, "its weights are not constant")
    return Packed(weights.values().swapaxes(-1, -2).copy())


def _gate_layer(layer: Arguments, dtype: str) -> dict[str, object]:
    is_centered = dtype == "int8" or not layer["input_offset"]
    require(is_centered, "int16 with a zero point has no vector kernel")
    rest = _same(layer, "bias", "input_offset", "weight_offset", "factor")
    return {"weights": _turned(layer["weights"]), **rest}


def lstm(_op: Operator, reference: Call, vlen: int) -> Call:
    given = reference.args
    dtype = given["input"].dtype
    args = {
        **_same(given, "input", "hidden", "cell", "output"),
        **_same(given, "sequences", "steps", "rows", "depth", "units"),
        "layers": [[_gate_layer(each, dtype) for each in given[gate].values()] for gate in GATES],
        **_same(given, "kept", "admitted", "emitted", "has_tanh", "is_clipped"),
        **_same(given, "cell_bounds", "cell_multiplier", "cell_shift"),
        "segments": sigmoid_segments(given["table"], 0x7FFF),
        "work": Scratch(_LSTM_BYTES_PER_LANE * min(vlen // 4, given["units"])),
    }
    return Call("rvv/lstm.h", "VectorLstm", (dtype,), args)


def svdf(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    args = {
        "input": given["input"],
        "feature_weights": _turned(given["feature_weights"]),
        **_same(given, "time_weights", "bias", "history", "output", "rank"),
        **_same(given, "input_offset", "history_zero_point", "output_offset"),
        **_same(given, "to_history", "to_output"),
        "sums": Scratch(4 * given["output"].shape[1]),
    }
    return Call("rvv/svdf.h", "VectorSvdf", (given["history"].dtype,), args)


def _matrices(side: Arguments, lines: int, depth: int, is_depth_last: bool) -> dict[str, object]:
    """The C++ struct `VectorMatrices`."""
    return {
        "tensor": side["tensor"],
        "packed": None,
        **_same(side, "offset", "steps"),
        "line_step": depth if is_depth_last else 1,
        "depth_step": 1 if is_depth_last else lines,
    }


def batch_matmul(op: Operator, reference: Call, vlen: int) -> Call:
    given = reference.args
    require(given["output"].dtype == "int8", "sums of int16 products need 64 bits")
    rows, columns, depth = given["rows"], given["columns"], given["depth"]
    weights, is_turned = given["right"]["tensor"], bool(op.options.get("adj_y"))
    needs_tile = is_turned and weights.data is None
    right = _matrices(given["right"], columns, depth, needs_tile)
    if is_turned and not needs_tile:
        right |= {"tensor": None, "packed": _turned(weights)}
    tile_columns = min(vlen // 4, _TILE_BYTES // max(depth, 1)) if needs_tile else vlen // 4
    require(tile_columns, f"it has transposed lines of more than {_TILE_BYTES} elements")
    args = {
        "left": _matrices(given["left"], rows, depth, not op.options.get("adj_x")),
        "right": right,
        **_same(given, "output", "batches", "rows", "columns", "depth", "factor", "output_offset"),
        "tile_columns": tile_columns,
        "tile": Scratch(depth * min(tile_columns, columns)) if needs_tile else None,
    }
    return Call("rvv/batch_matmul.h", "VectorBatchMatMul", (), args)


OPERATORS = {"UNIDIRECTIONAL_SEQUENCE_LSTM": lstm, "SVDF": svdf, "BATCH_MATMUL": batch_matmul}
