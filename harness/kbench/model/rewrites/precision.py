"""Float layers as int8, or as int16 with int8 weights.

The model's inputs and outputs keep their types, and a layer that TFLM has only in float stays so,
between conversions.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from kbench.model.graph import Operator, Quantization, Subgraph, Tensor
from kbench.model.rewrites import constants, sharing
from kbench.model.rewrites.editing import (
    Edit,
    Graphs,
    is_plain_constant,
    listed,
    operands,
    operators,
)
from kbench.model.rewrites.magnitudes import REACH, bounded, magnitudes
from kbench.model.rewrites.round_trips import CONVERSIONS, conversion, without_round_trips

_LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
# The axis of the weights that has a scale for each channel.
_CHANNEL_AXES = {"CONV_2D": 0, "DEPTHWISE_CONV_2D": 3, "TRANSPOSE_CONV": 0, "FULLY_CONNECTED": None}
_EITHER = sharing.KEEPS_SCALE | sharing.RESCALES | {_LSTM, "RELU6"}
_ONLY_INT8 = {
    *("BATCH_TO_SPACE_ND", "DEPTH_TO_SPACE", "GATHER", "GATHER_ND", "HARD_SWISH", "MIRROR_PAD"),
    *("PRELU", "REDUCE_MAX", "REDUCE_MIN", "RESIZE_BILINEAR", "SPACE_TO_BATCH_ND"),
    "SPACE_TO_DEPTH",
}
# The operators that TFLM has for each type.
KERNELS = {
    "int8": _EITHER | {*sharing.FIXED_OUTPUTS["int8"], "ARG_MAX", "ARG_MIN", "ELU", "SVDF"},
    "int16": (_EITHER - _ONLY_INT8) | {*sharing.FIXED_OUTPUTS["int16"]},
}
_WORDS = {"int8": "int8", "int16": "16x8 (int16 activations, int8 weights)"}
_RELU, _RELU6 = 1, 3  # in the schema's ActivationFunctionType
_LSTM_WEIGHTS, _LSTM_BIASES, _LSTM_HIDDEN, _LSTM_CELL = range(1, 9), range(12, 16), 18, 19
_CELL_UNITS = Quantization((2.0**-11,), (0,))
_LSTM_INTERMEDIATES = 5


def quantized(graphs: Graphs, dtype: str) -> Edit | None:
    chosen = [op for op in float_operators(graphs) if can_convert(op, dtype)]
    if not (layers := [op for op in chosen if op.type not in sharing.MOVERS]):
        return None
    change = f"Quantise the float layers to {_WORDS[dtype]}: {listed(layers)}"
    return Edit(converted(graphs, chosen, dtype), change)


def float_operators(graphs: Graphs) -> Iterator[Operator]:
    """Without those on variables, if it is not known which variable each one means."""
    are_known = sharing.variables(graphs) is not None
    for op in operators(graphs):
        is_float = {tensor.dtype for tensor in sharing.values_of(op)} == {"float32"}
        if is_float and (are_known or op.type not in sharing.VARIABLE_ACCESS):
            yield op


def can_convert(op: Operator, dtype: str) -> bool:
    if op.is_custom or op.type not in KERNELS[dtype]:
        return False
    if any(tensor.compression for tensor in operands(op)):
        return False
    if op.type not in (_LSTM, "SVDF") and any(tensor.is_variable for tensor in operands(op)):
        return False
    if not op.facts.weights or op.type == "BATCH_MATMUL":
        return any(t.data is None for t in sharing.values_of(op)) or op.type == "ASSIGN_VARIABLE"
    data = op.input(op.facts.data)
    parameters = [t for t in op.inputs if t and t is not data and t.dtype == "float32"]
    return bool(op.macs) and all(t.is_variable or is_plain_constant(t) for t in parameters)


def converted(graphs: Graphs, chosen: Sequence[Operator], dtype: str) -> Graphs:
    converter = _Converter(graphs, chosen, dtype)
    return [without_round_trips(converter.graph(graph)) for graph in graphs]


class _Converter:
    """Puts each chosen operator between conversions. Those that cancel are then taken out."""

    def __init__(self, graphs: Graphs, chosen: Sequence[Operator], dtype: str) -> None:
        self._chosen, self._dtype = set(chosen), dtype
        self._variables = sharing.variables(graphs) or {}
        self._groups = sharing.scale_groups(graphs, chosen)
        self._units = self._choose_units(graphs)
        self._twins: dict[Tensor, Tensor] = {}

    def _choose_units(self, graphs: Graphs) -> dict[Hashable, Quantization]:
        """A group takes the units of an integer neighbour if it has one, to save a conversion."""
        size_of, leader = magnitudes(graphs), self._groups.leader
        given: dict[Hashable, Quantization] = {}
        reaches: dict[Hashable, float] = {}
        signed = {leader(tensor) for graph in graphs for tensor in graph.inputs}
        for op in operators(graphs):
            floats = [t for t in operands(op) if t.dtype == "float32" and t.data is None]
            for tensor in floats:
                reach = REACH * size_of(tensor)
                if tensor in op.outputs and self._activation(op) == _RELU6:
                    reach = min(reach, 6.0)
                if tensor in op.outputs or leader(tensor) not in reaches:
                    reaches[leader(tensor)] = max(reaches.get(leader(tensor), 0.0), reach)
            if op.type not in sharing.KEEPS_SCALE and self._activation(op) not in (_RELU, _RELU6):
                signed.update(map(leader, op.outputs))
            if floats and (units := self._given_units(op)):
                given.setdefault(leader(floats[-1]), units)
        for op, variable in self._variables.items():
            reaches.setdefault(leader(variable), REACH * size_of(operands(op)[-1]))
        return {
            group: constants.spanning(REACH * bounded(reach / REACH), self._dtype, is_positive)
            for group, reach in reaches.items()
            for is_positive in [group not in signed]
        } | given

    @staticmethod
    def _activation(op: Operator) -> int:
        own = {"RELU": _RELU, "RELU6": _RELU6}.get(op.type, 0)
        return own or int(op.options.get("fused_activation_function", 0))

    def _given_units(self, op: Operator) -> Quantization | None:
        if op.type in CONVERSIONS:
            found = (t.quantization for t in operands(op) if t.dtype == self._dtype)
            return next((units for units in found if units and len(units.scales) == 1), None)
        return sharing.FIXED_OUTPUTS[self._dtype].get(op.type) if op in self._chosen else None

    def _integer(self, tensor: Tensor) -> Tensor:
        units = self._units[self._groups.leader(tensor)]
        return replace(tensor, dtype=self._dtype, quantization=units)

    def graph(self, graph: Subgraph) -> Subgraph:
        edited = [
            each
            for op in graph.operators
            for each in (self._between_conversions(op) if op in self._chosen else [op])
        ]
        return replace(graph, operators=tuple(edited))

    def _between_conversions(self, op: Operator) -> Iterator[Operator]:
        for tensor in filter(None, op.inputs):
            is_computed = tensor.data is None and not tensor.is_variable
            if tensor.dtype == "float32" and is_computed and tensor not in self._twins:
                self._twins[tensor] = self._integer(tensor)
                yield conversion(tensor, self._twins[tensor])
        inputs = [tensor and self._twins.get(tensor, tensor) for tensor in op.inputs]
        outputs = [self._integer(t) if t.dtype == "float32" else t for t in op.outputs]
        if fixed := sharing.FIXED_OUTPUTS[self._dtype].get(op.type):
            outputs = [replace(tensor, quantization=fixed) for tensor in outputs]
        elif op.type == "RELU6" and inputs[0]:  # it only clamps
            outputs = [replace(t, quantization=inputs[0].quantization) for t in outputs]
        yield self._with_constants(op, replace(op, inputs=(*inputs,), outputs=(*outputs,)))
        for old, new in zip(op.outputs, outputs, strict=True):
            if old is not new:
                yield conversion(new, old)

    def _with_constants(self, old: Operator, op: Operator) -> Operator:
        if op.type == _LSTM:
            return _lstm(op)
        if op.type == "SVDF":
            return _svdf(op)
        if op.type in _CHANNEL_AXES:
            return _weighted(op)
        if op.options.get("pot_scale_int16"):  # which asks for scales that are powers of two
            op = replace(op, options={**op.options, "pot_scale_int16": False})
        inputs = (self._constant(old, t) if t and t.dtype == "float32" else t for t in op.inputs)
        return replace(op, inputs=tuple(inputs))

    def _constant(self, op: Operator, constant: Tensor) -> Tensor:
        if op.type not in sharing.KEEPS_SCALE:
            return constants.symmetric(constant, self._dtype)
        member = self._variables.get(op) or op.outputs[0]
        return constants.stored(constant, self._dtype, self._units[self._groups.leader(member)])


def _weighted(op: Operator) -> Operator:
    assert op.data_and_weights
    data, old = op.data_and_weights
    weights = constants.symmetric(old, axis=_CHANNEL_AXES[op.type])
    inputs = [weights if tensor is old else tensor for tensor in op.inputs]
    for at, tensor in enumerate(inputs):
        if tensor and tensor.dtype == "float32":
            inputs[at] = constants.bias_for(tensor, data, weights)
    return replace(op, inputs=tuple(inputs))


def _lstm(op: Operator) -> Operator:
    inputs, output = dict(enumerate(op.inputs)), op.outputs[0]
    for at, tensor in enumerate(op.inputs):
        if tensor and at in _LSTM_WEIGHTS:
            inputs[at] = constants.symmetric(tensor)
        elif tensor and at in _LSTM_BIASES:
            data, weights = inputs[0], inputs[at - _LSTM_BIASES[0] + _LSTM_WEIGHTS[0]]
            inputs[at] = data and weights and constants.bias_for(tensor, data, weights)
        elif tensor and at == _LSTM_HIDDEN:
            inputs[at] = replace(tensor, dtype=output.dtype, quantization=output.quantization)
        elif tensor and at == _LSTM_CELL:
            inputs[at] = replace(tensor, dtype="int16", quantization=_CELL_UNITS)
    inner = (replace(output, name="", shape=(0,)) for _ in range(_LSTM_INTERMEDIATES))
    return replace(op, inputs=tuple(inputs.values()), intermediates=tuple(inner))


def _svdf(op: Operator) -> Operator:
    data, features, times, bias, state = map(op.input, range(5))
    if not (features and times and state):
        return op
    features, times = constants.symmetric(features), constants.symmetric(times, "int16")
    # TFLM sums the products of two int16 in 32 bits, so the state uses half of its bits.
    state = replace(state, dtype="int16", quantization=constants.spanning(4 * REACH, "int8"))
    bias = bias and constants.stored(bias, "int32", constants.sum_units(state, times))
    return replace(op, inputs=(data, features, times, bias, state))
