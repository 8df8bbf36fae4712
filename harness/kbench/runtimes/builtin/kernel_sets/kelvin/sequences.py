"""UNIDIRECTIONAL_SEQUENCE_LSTM, SVDF and BATCH_MATMUL."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets._passes import matrix_product, require_constant
from kbench.runtimes.builtin.kernel_sets.kelvin._blocks import WORD_BLOCK_BYTES, finish, limits_of
from kbench.runtimes.builtin.kernel_sets.kelvin._engine import engine, engine_call
from kbench.runtimes.builtin.kernel_sets.kelvin._rescaling import rescaling
from kbench.runtimes.builtin.kernel_sets.kelvin._simd import REGISTER_BYTES, SIGNED_DATA_AND_WEIGHTS
from kbench.runtimes.builtin.kernel_sets.kelvin._tiles import scratch_allowance
from kbench.runtimes.builtin.kernel_sets.kelvin.curves import sigmoid_curve

_GATES = ("admit", "forget", "emit", "candidate")  # in kelvin/lstm.h's order
_TABLE_STEPS_PER_Q12 = 3  # kTableStepsPerQ12


def _row_engine(
    source: Tensor, parts: Sequence[Arguments], sum_type: str, bounds: Arguments
) -> dict[str, object]:
    """Several layers as one, from a row of `source` to int16. Each part is like a GateLayer."""
    require_constant(*(part[role] for part in parts for role in ("weights", "bias")))
    weights = np.concatenate([part["weights"].values() for part in parts])
    units, depth = weights.shape
    biases = b"".join(part["bias"].values().tobytes() for part in parts if part["bias"])
    layer = {
        "input": replace(source, shape=(depth,)),
        "bias": Tensor(0, "biases", sum_type, (units,), data=biases) if biases else None,
        "output": Tensor(0, "sums", "int16", (units,)),
        "input_offset": parts[0]["input_offset"],
        "output_offset": 0,
        "bounds": bounds,
    }
    for key in ("multiplier", "shift"):
        layer[f"{key}s"] = np.repeat([part["factor"][key] for part in parts], units // len(parts))
    return engine(layer, matrix_product(weights, 1), sum_type)


def lstm(_op: Operator, reference: Call) -> Call:
    given = reference.args
    dtype, _, sum_type, _ = reference.types
    require(dtype != "float32", "float32 has no Kelvin kernel")
    require(given["cell_multiplier"] < 2**15, "the cell state's scale is too large")
    shared = ("input", "hidden", "cell", "output", "sequences", "steps", "rows", "depth", "units")
    args = {key: given[key] for key in shared}
    for source in ("input", "hidden"):
        parts = [given[gate][f"of_{source}"] for gate in _GATES]
        require(not any(part["weight_offset"] for part in parts), "its weights have a zero point")
        args[f"of_{source}"] = _row_engine(given[source], parts, sum_type, limits_of("int16"))
    scratch = Scratch(WORD_BLOCK_BYTES)
    of_gate = {"multiplier": _TABLE_STEPS_PER_Q12, "shift": 0, "table": given["table"]}
    of_cell = of_gate | {"multiplier": given["cell_multiplier"], "shift": given["cell_shift"]}
    args |= {
        "gate_curve": sigmoid_curve(False, of_gate, scratch),
        "candidate_curve": sigmoid_curve(True, of_gate, scratch),
        "cell_curve": sigmoid_curve(True, of_cell, scratch),
        "has_tanh": given["has_tanh"],
    }
    for key in ("kept", "admitted", "emitted"):
        args[key] = finish(given[key]["factor"], given[key]["offset"], given[key]["bounds"])
    bounds = given["cell_bounds"] if given["is_clipped"] else limits_of("int16")
    args |= {"cell_min": bounds["min"], "cell_max": bounds["max"]}
    args["work"] = Scratch(2 * len(_GATES) * given["units"] * 2)
    return Call("kelvin/lstm.h", "KelvinLstm", (dtype,), args)


def svdf(_op: Operator, reference: Call) -> Call:
    given = reference.args
    dtype, history_type, sum_type = reference.types
    require(dtype != "float32", "float32 has no Kelvin kernel")
    times, bias, units = given["time_weights"], given["bias"], given["output"].shape[1]
    require_constant(times, bias)
    part = {
        "weights": given["feature_weights"],
        "bias": None,
        "input_offset": given["input_offset"],
        "factor": given["to_history"],
    }
    gains = times.values().reshape(units, -1).sum(1, dtype=np.int64)
    biases = (bias.values().ravel() if bias else 0) - given["history_zero_point"] * gains
    args = {
        **{key: given[key] for key in ("input", "time_weights", "history", "output")},
        "features": _row_engine(given["input"], [part], sum_type, limits_of(history_type)),
        "history_zero_point": given["history_zero_point"],
        "biases": biases.astype(np.int32),
        "finish": finish(given["to_output"], given["output_offset"], limits_of(dtype)),
        "work": Scratch(max(2 * times.shape[0], 4 * units)),
    }
    return Call("kelvin/svdf.h", "KelvinSvdf", (history_type,), args)


def batch_matmul(op: Operator, reference: Call) -> Call:
    given = reference.args
    dtype, sum_type = reference.types
    require(dtype == "int8", f"{dtype} has no Kelvin kernel")
    sides, output = (given["left"], given["right"]), given["output"]
    left, right = (side["tensor"] for side in sides)
    rows, columns, depth = given["rows"], given["columns"], given["depth"]
    require(output.size and depth, "an empty tensor needs no SIMD")
    left_zero, right_zero = (-side["offset"] for side in sides)
    adj_x, adj_y = op.options.get("adj_x"), op.options.get("adj_y")
    layer = {
        "input": left,
        "bias": None,
        "output": output,
        "input_offset": -left_zero,
        "output_offset": given["output_offset"],
        "multipliers": [given["factor"]["multiplier"]],
        "shifts": [given["factor"]["shift"]],
        "bounds": limits_of(dtype),
    }
    if right.data is not None and right.size == columns * depth and not adj_x:
        matrix = right.values().reshape(right.shape[-2:])
        product = matrix_product(matrix if adj_y else matrix.T, output.size // columns)
        return engine_call(layer, product, sum_type, right_zero)
    batches = np.indices(given["batches"]).reshape(len(given["batches"]), -1).T
    fitting = max(scratch_allowance(left, right, output) // depth, 1) if adj_y else columns
    panel_columns = min(columns, REGISTER_BYTES, fitting)
    how = rescaling(layer, 1, sum_type, depth * 255**2)
    lanes = np.zeros(REGISTER_BYTES, int)
    args = {
        "left": left,
        "right": right,
        "output": output,
        "starts": (batches @ np.transpose([side["steps"] for side in sides])).astype(np.int32),
        "products": len(batches),
        "rows": rows,
        "columns": columns,
        "depth": depth,
        "left_row_step": 1 if adj_x else depth,
        "left_step": rows if adj_x else 1,
        "left_zero_point": left_zero,
        "panel_columns": panel_columns,
        "panel": Scratch(panel_columns * depth) if adj_y else None,
        "command": SIGNED_DATA_AND_WEIGHTS | -right_zero % 512 << 12 | -left_zero % 512 << 22,
        "table": Packed(how.table(lanes, lanes)),
        "rescaling": how.args,
    }
    return Call("kelvin/batch_matmul.h", "KelvinMatMul", (dtype,), args)


OPERATORS = {"UNIDIRECTIONAL_SEQUENCE_LSTM": lstm, "SVDF": svdf, "BATCH_MATMUL": batch_matmul}
