"""What is known of a type of operator from a model alone, whichever runtime runs it.

Only operators that have weights or call subgraphs are listed. The facts are not with the preparers,
since logs and TFLM have operators that the builtin runtime lacks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Operands:
    """What a count of multiply-accumulates is made from. Taps that fall on padding count too."""

    data: Shape
    weights: tuple[Shape, ...]
    output_size: int
    is_data_transposed: bool


@dataclass(frozen=True, kw_only=True)
class OperatorFacts:
    data: int = 0  # its position among the inputs
    weights: tuple[int, ...] = ()  # theirs, beginning with one that is never left out
    macs: Callable[[Operands], int] = lambda _: 0
    callees: tuple[str, ...] = ()  # the options that name the subgraphs which it may run


def _filter_for_each_output(channel_axis: int) -> Callable[[Operands], int]:
    return lambda of: of.output_size * math.prod(of.weights[0]) // of.weights[0][channel_axis]


def _row_for_each_output(of: Operands) -> int:
    return of.output_size * of.weights[0][-1]


def _all_weights_for_each_step(of: Operands) -> int:
    return math.prod(of.data[:-1]) * sum(map(math.prod, of.weights))


def _matrix_product(of: Operands) -> int:
    return of.output_size * of.data[-2 if of.is_data_transposed else -1] if len(of.data) > 1 else 0


_FACTS = {
    "BATCH_MATMUL": OperatorFacts(weights=(1,), macs=_matrix_product),
    "CALL_ONCE": OperatorFacts(callees=("init_subgraph_index",)),
    "CONV_2D": OperatorFacts(weights=(1,), macs=_filter_for_each_output(0)),
    "DEPTHWISE_CONV_2D": OperatorFacts(weights=(1,), macs=_filter_for_each_output(-1)),
    "FULLY_CONNECTED": OperatorFacts(weights=(1,), macs=_row_for_each_output),
    "IF": OperatorFacts(callees=("then_subgraph_index", "else_subgraph_index")),
    "SVDF": OperatorFacts(weights=(1, 2), macs=_all_weights_for_each_step),
    "TRANSPOSE_CONV": OperatorFacts(data=2, weights=(1,), macs=_all_weights_for_each_step),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": OperatorFacts(
        weights=(2, 1, *range(3, 9)), macs=_all_weights_for_each_step
    ),
    "WHILE": OperatorFacts(callees=("cond_subgraph_index", "body_subgraph_index")),
}
CALLERS = tuple(name for name, facts in _FACTS.items() if facts.callees)


def facts_of(operator_type: str) -> OperatorFacts:
    return _FACTS.get(operator_type, OperatorFacts())
