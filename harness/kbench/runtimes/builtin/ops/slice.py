"""SLICE and DYNAMIC_UPDATE_SLICE. Their kernels read the bounds, which may vary."""

from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape, required_input
from kbench.runtimes.builtin.ops._elementwise import ACTIVATION_TYPES
from kbench.runtimes.builtin.ops._movement import (
    live_integers,
    moved,
    require_movable,
    require_size,
)

_RANK = 5  # TFLM's limit for SLICE, and kSliceRank


def _require_inside(data: Tensor, begin: Tensor, size: Tensor, output: Tensor) -> None:
    lengths = []
    for length, first, count in zip(
        data.shape, begin.values().ravel().tolist(), size.values().ravel().tolist(), strict=True
    ):
        lengths.append(length - first if count == -1 else count)
        require(0 <= first <= first + lengths[-1] <= length, "with bounds outside its input")
    require_size(output, "output", lengths)


def prepare_slice(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 3, (*ACTIVATION_TYPES, "int32", "bool"), _RANK)
    args = {
        "input": data,
        "output": output,
        "begin": live_integers(op, 1, "begin", len(data.shape)),
        "size": live_integers(op, 2, "size", len(data.shape)),
    }
    begin, size = required_input(op, 1), required_input(op, 2)
    if begin.data and size.data:
        _require_inside(data, begin, size, output)
    return Call("slice.h", "Slice", (data.dtype,), args)


def prepare_update(op: Operator, _model: Model) -> Call:
    data, output = moved(op, 3, (*ACTIVATION_TYPES, "int32"))
    patch = required_input(op, 1)
    require_movable([data, patch], [], [data.dtype])
    require_shape(output, "output", data.shape)
    require(len(patch.shape) == len(data.shape), "with tensors of different ranks")
    fits = all(part <= whole for part, whole in zip(patch.shape, data.shape, strict=True))
    require(fits, "with an update that is larger than its input")
    corner = live_integers(op, 2, "start indices", len(data.shape))
    args = {"input": data, "patch": patch, "output": output, "corner": corner}
    return Call("slice.h", "UpdateSlice", (data.dtype,), args)


OPERATORS = {"SLICE": prepare_slice, "DYNAMIC_UPDATE_SLICE": prepare_update}
