"""Works out at build time the shapes and axes that a model computes from constants and shapes.

The operators that compute them still run. Only the preparers that must know a value are told.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kbench.model.graph import Array, Model, Operator, Tensor
from kbench.runtimes.builtin.call import Arguments, Call, Prepare
from kbench.runtimes.builtin.checks import UnknownValues

_MAX_ELEMENTS = 64  # anything larger is data
# TFLM reads the parameters of these in set-up, so it takes only stored ones.
_NEED_STORED = (
    "EXPAND_DIMS",
    "PAD",
    "PADV2",
    "RESIZE_BILINEAR",
    "RESIZE_NEAREST_NEIGHBOR",
    "SPLIT",
    "SPLIT_V",
    "STRIDED_SLICE",
    "TRANSPOSE",
)

# From an operator's checked arguments and its inputs' values, to its outputs' values.
_Rule = Callable[[Arguments, list[Array]], list[Array]]


def _applied(function: Callable[..., Any]) -> _Rule:
    return lambda _, values: [function(*values)]


def _strided_slice(args: Arguments, values: list[Array]) -> list[Array]:
    axes = args["axes"]
    taken = [axis["first"] + np.arange(axis["count"]) * axis["stride"] for axis in axes]
    return [values[0].reshape([axis["length"] for axis in axes])[np.ix_(*taken)]]


def _slice(data: Array, begin: Array, size: Array) -> Array:
    bounds = zip(begin.ravel().tolist(), size.ravel().tolist(), strict=True)
    return data[tuple(slice(first, None if n < 0 else first + n) for first, n in bounds)]


def _split(args: Arguments, data: Array) -> list[Array]:
    ends = np.cumsum([part.shape[args["axis"]] for part in args["outputs"]])
    return np.split(data, ends[:-1], args["axis"])


_RULES: dict[str, _Rule] = {
    **dict.fromkeys(("CAST", "RESHAPE", "SQUEEZE"), lambda _, values: values[:1]),
    "ADD": _applied(np.add),
    "BROADCAST_ARGS": _applied(lambda *shapes: np.broadcast_shapes(*map(tuple, shapes))),
    "BROADCAST_TO": lambda args, values: [np.broadcast_to(values[0], args["output"].shape)],
    "CONCATENATION": lambda args, values: [np.concatenate(values, args["axis"])],
    "DIV": _applied(lambda a, b: (a - np.fmod(a, b)) // b),
    "FILL": lambda args, values: [np.full(args["output"].shape, values[1])],
    "FLOOR_DIV": _applied(np.floor_divide),
    "FLOOR_MOD": _applied(np.mod),
    "MAXIMUM": _applied(np.maximum),
    "MINIMUM": _applied(np.minimum),
    "MUL": _applied(np.multiply),
    "PACK": lambda args, values: [np.stack(values, args["axis"])],
    "SLICE": _applied(_slice),
    "SPLIT": lambda args, values: _split(args, values[1]),
    "SPLIT_V": lambda args, values: _split(args, values[0]),
    "STRIDED_SLICE": _strided_slice,
    "SUB": _applied(np.subtract),
    "UNPACK": lambda args, values: list(np.moveaxis(values[0], args["axis"], 0)),
    "ZEROS_LIKE": _applied(np.zeros_like),
}


def _is_small_and_whole(tensor: Tensor) -> bool:
    return tensor.dtype in ("int32", "int64") and tensor.size <= _MAX_ELEMENTS


def _with_tensors(value: object, swaps: Mapping[Tensor, Tensor]) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_tensors(item, swaps) for key, item in value.items()}
    if type(value) in (list, tuple):
        assert isinstance(value, list | tuple)
        return type(value)(_with_tensors(item, swaps) for item in value)
    return swaps.get(value, value) if isinstance(value, Tensor) else value


class Folder:
    """Prepares operators in the order in which they run, and learns from each."""

    def __init__(self) -> None:
        self._known: dict[Tensor, Tensor] = {}  # each as the constant that it amounts to

    def prepare(self, preparer: Prepare, op: Operator, model: Model) -> Call:
        told: dict[Tensor, Tensor] = {}
        while True:
            try:
                shown = replace(op, inputs=_with_tensors(op.inputs, told)) if told else op
                call = preparer(shown, model)
                break
            except UnknownValues as unknown:
                tensor = unknown.tensor
                if op.type in _NEED_STORED or tensor in told or tensor not in self._known:
                    raise
                told[tensor] = self._known[tensor]
        if told:  # the kernel gets the tensor that the model computes
            call = replace(call, args=_with_tensors(call.args, {v: k for k, v in told.items()}))
        if all(map(_is_small_and_whole, op.outputs)):
            self._learn(op, call)
        return call

    def _learn(self, op: Operator, call: Call) -> None:
        inputs = [self._known.get(tensor, tensor) for tensor in op.inputs if tensor]
        if op.type == "SHAPE":
            self._keep(op, [np.array(inputs[0].shape)])
        elif (
            op.type in _RULES
            and not op.options.get("fused_activation_function")
            and not any(tensor.quantization for tensor in op.outputs)
            and all(tensor.data and _is_small_and_whole(tensor) for tensor in inputs)
        ):
            try:
                with np.errstate(divide="raise", over="ignore"):
                    self._keep(op, _RULES[op.type](call.args, [t.values() for t in inputs]))
            except (ValueError, FloatingPointError):
                return  # such as a division by 0: the values stay unknown

    def _keep(self, op: Operator, results: list[Array]) -> None:
        for tensor, values in zip(op.outputs, results, strict=True):
            data = np.asarray(values).astype(tensor.dtype).reshape(tensor.shape).tobytes()
            self._known[tensor] = replace(tensor, data=data)
