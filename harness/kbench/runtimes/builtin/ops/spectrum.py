"""SignalWindow, SignalFftAutoScale and SignalEnergy."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._signal import (
    operands,
    require_shift,
    require_size,
    require_vectors,
    settings,
)

_HEADER = "spectrum.h"


def window(op: Operator, _model: Model) -> Call:
    data, weights, output = operands(op, "int16 int16", "int16")
    [shift] = settings(op, 1)
    require_shift(shift)
    require_vectors(weights)
    require(data.size % weights.size == 0, "with an input that is not a whole number of windows")
    require_size(output, "an output", data.size)
    args = {"input": data, "weights": weights, "output": output, "shift": shift}
    return Call(_HEADER, "SignalWindow", ("int16",), args)


def auto_scale(op: Operator, _model: Model) -> Call:
    data, output, shift = operands(op, "int16", "int16 int32")
    require_vectors(data, output)
    require_size(data, "an input", output.size, or_more=True)
    require_size(shift, "a shift", 1)
    args = {"input": data, "output": output, "shift": shift}
    return Call(_HEADER, "SignalFftAutoScale", ("int16",), args)


def energy(op: Operator, _model: Model) -> Call:
    data, output = operands(op, "int16", "uint32")
    end, start = settings(op, 2)
    require_vectors(data, output)
    is_inside = start >= 0 and end <= min(data.size // 2, output.size)
    require(is_inside or start >= end, f"with bins {start} to {end}, which it does not have")
    args = {"input": data, "output": output, "start": start, "end": end}
    return Call(_HEADER, "SignalEnergy", ("int16",), args)


OPERATORS = {"SignalWindow": window, "SignalFftAutoScale": auto_scale, "SignalEnergy": energy}
