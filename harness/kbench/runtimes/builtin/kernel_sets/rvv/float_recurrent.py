"""UNIDIRECTIONAL_SEQUENCE_LSTM and SVDF in floats."""

from collections.abc import Sequence

import numpy as np

from kbench.model.graph import Array, Operator, Tensor
from kbench.runtimes.builtin.call import Call, Packed, Scratch
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.kernel_sets.rvv._float_walks import (
    Loop,
    Patch,
    is_float_on_float_unit,
    walk,
)

serves = is_float_on_float_unit
_HEADER = "rvv/float_recurrent.h"
_GATES = ("admit", "forget", "emit", "candidate")
_AS_THEY_ARE = ("input", "hidden", "cell", "output", "sequences", "steps", "rows", "depth", "units")


def _stacked(tensors: Sequence[Tensor]) -> Array:
    require(all(t.data for t in tensors), "weights that are not constant cannot be repacked")
    return np.concatenate([tensor.values() for tensor in tensors])


def _layer(weights: Sequence[Tensor], channel_step: int = 1) -> dict[str, object]:
    """The C++ struct `FloatLayer`."""
    matrix = _stacked(weights)
    channels, depth = matrix.shape
    way = walk([Patch(terms=[Loop(depth, 1, channels)])], channels, channel_step=channel_step)
    return {"packed": Packed(matrix.T), "walk": way}


def lstm(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    gates = [given[name] for name in _GATES]
    bounds = given["cell_bounds"] if given["is_clipped"] else given["kept"]["bounds"]
    args = {name: given[name] for name in _AS_THEY_ARE}
    for source in ("of_input", "of_hidden"):
        args[source] = _layer([gate[source]["weights"] for gate in gates])
    args |= {
        "biases": Packed(_stacked([gate["of_input"]["bias"] for gate in gates])),
        "has_tanh": given["has_tanh"],
        "cell_limit": bounds["real_max"],
        "gates": Scratch(4 * len(gates) * given["units"]),
    }
    return Call(_HEADER, "FloatLstm", ("float32",), args)


def svdf(_op: Operator, reference: Call, _vlen: int) -> Call:
    given = reference.args
    times = given["time_weights"]
    args = {
        "svdf": {**given, "feature_weights": None, "time_weights": None},
        "features": _layer([given["feature_weights"]]),
        "times": _layer([times], channel_step=times.shape[1]),
    }
    return Call(_HEADER, "FloatSvdf", ("float32",), args)


OPERATORS = {"UNIDIRECTIONAL_SEQUENCE_LSTM": lstm, "SVDF": svdf}
