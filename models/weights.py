"""Random int8 weights, and how they and their biases are stored."""

from collections.abc import Sequence

import numpy as np

from kbench.model.graph import Array, Quantization, Tensor
from kbench.model.writer import GraphBuilder

WEIGHT_DEVIATION = 73.6  # of what `draw_weights` draws


def draw_weights(random: np.random.RandomState, shape: Sequence[int]) -> Array:
    return random.randint(-127, 128, tuple(shape), np.int8)


def _symmetric(scales: Array, axis: int = 0) -> Quantization:
    return Quantization(tuple(scales.tolist()), (0,) * scales.size, axis)


def add_parameters(
    graph: GraphBuilder,
    layer: str,
    weights: Array,
    bias: Array,
    *,
    input_scale: float,
    weight_scales: Array,
    channel_axis: int,
) -> tuple[Tensor, Tensor]:
    """A layer's weights and bias as constants. The bias is in the accumulator's units."""
    return (
        graph.constant(weights, _symmetric(weight_scales, channel_axis), f"{layer}/weights"),
        graph.constant(bias, _symmetric(input_scale * weight_scales), f"{layer}/bias"),
    )
