"""SignalFramer, SignalStacker, SignalDelay, SignalOverlapAdd and CIRCULAR_BUFFER."""

from dataclasses import asdict, dataclass

from kbench.model.graph import Model, Operator, Tensor
from kbench.model.schema import TYPE_NAMES
from kbench.model.strides import strides
from kbench.runtimes.builtin.call import Call, State
from kbench.runtimes.builtin.checks import require, require_shape
from kbench.runtimes.builtin.ops._signal import (
    bounded,
    operands,
    require_size,
    require_vectors,
    row_length,
    settings,
)

_HEADER = "streams.h"
_POSITION_BYTES = 12  # stream::Position in the header


@dataclass(frozen=True, kw_only=True)
class _Queue:
    """As SignalQueueArgs explains them."""

    rows: int = 1
    pieces: int = 1
    taken: int
    given: int
    dropped: int
    zeros: int = 0
    repeats: int = 0
    capacity: int

    def call(self, data: Tensor, output: Tensor, valid: Tensor | None = None) -> Call:
        require_size(output, "an output", self.rows * self.pieces * self.given)
        if valid:
            require_size(valid, "a flag", 1)
        state = State(bounded(self.rows * (_POSITION_BYTES + 4 * self.capacity)))
        args = {"input": data, "output": output, "valid": valid, **asdict(self), "state": state}
        return Call(_HEADER, "SignalQueue", ("int16",), args)


def framer(op: Operator, _model: Model) -> Call:
    data, output, valid = operands(op, "int16", "int16 bool")
    size, step, is_prefilled = settings(op, 3)
    row = row_length(data)
    require(step > 0 and row % step == 0, f"with a step of {step:,} in rows of {row:,}")
    require(size >= (step if is_prefilled else 1), f"with frames of {size:,} in steps of {step:,}")
    return _Queue(
        rows=data.size // row,
        pieces=row // step,
        taken=step,
        given=size,
        dropped=step,
        zeros=size - step if is_prefilled else 0,
        capacity=-(-size // step) * step,
    ).call(data, output, valid)


def stacker(op: Operator, _model: Model) -> Call:
    data, output, valid = operands(op, "int16", "int16 bool")
    channels, before, after, step = settings(op, 4)
    require_vectors(data, output)
    require(channels > 0 and min(before, after) >= 0, "with no channels or a negative context")
    require_size(data, "an input", channels, or_more=True)
    frames = before + 1 + after
    require(0 < step <= frames, f"with a step of {step:,} in a stack of {frames:,}")
    size = frames * channels
    queue = _Queue(
        taken=channels, given=size, dropped=step * channels, repeats=before, capacity=size
    )
    return queue.call(data, output, valid)


def delay(op: Operator, _model: Model) -> Call:
    data, output = operands(op, "int16", "int16")
    [lag], row = settings(op, 1), row_length(data)
    require(lag >= 0, "with a negative delay")
    return _Queue(
        rows=data.size // row, taken=row, given=row, dropped=row, zeros=lag, capacity=row + lag
    ).call(data, output)


def overlap_add(op: Operator, _model: Model) -> Call:
    code, step = settings(op, 2)
    dtype = TYPE_NAMES.get(code, "unknown")
    require(dtype in ("int16", "float32"), f"with {dtype} input")
    data, output = operands(op, dtype, dtype)
    require(len(data.shape) >= 2, f"with a tensor of rank {len(data.shape)}")
    frames, length = data.shape[-2:]
    require(0 < step <= length, f"with frames of {length:,} in steps of {step:,}")
    require_size(output, "an output", data.size // length * step)
    sizes = {"rows": data.size // (frames * length), "frames": frames, "length": length}
    args = {"input": data, "output": output, **sizes, "step": step}
    return Call(_HEADER, op.type, (dtype,), {**args, "sums": State(data.nbytes // frames)})


def circular_buffer(op: Operator, model: Model) -> Call:
    data, output = operands(op, "int8", "int8")
    require(len(output.shape) == 4, f"with a tensor of rank {len(output.shape)}")
    require_shape(data, "an input", (output.shape[0], 1, *output.shape[2:]))
    require(op in model.main.operators or strides(model)[op] == 1, "with a stride in a subgraph")
    return Call(_HEADER, "CircularBuffer", ("int8",), {"input": data, "output": output})


OPERATORS = {
    "SignalFramer": framer,
    "SignalStacker": stacker,
    "SignalDelay": delay,
    "SignalOverlapAdd": overlap_add,
    "CIRCULAR_BUFFER": circular_buffer,
}
