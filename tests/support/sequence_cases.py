"""Adds LSTMs, SVDFs and matrix products to `Cases`."""

import math

import numpy as np

from kbench.model.graph import Quantization

TANH = 4
LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
SUM_TYPES = {"int8": "int32", "int16": "int64", "float32": "float32"}


def one_scale(scale, zero_point=0):
    return Quantization((float(np.float32(scale)),), (zero_point,))


def matrix(cases, dtype, shape, zero_point=0):
    """Constant weights with a single scale, whose rows keep a vector's size."""
    gain = 1 / math.sqrt(shape[-1])
    if dtype == "float32":
        return cases.graph.constant(cases.random.normal(0, gain, shape).astype(dtype))
    top = 127 if dtype == "int8" else 4000  # so that no 32-bit sum overflows
    units = one_scale(cases.random.uniform(1, 2) * gain / top, zero_point)
    return cases.graph.constant(cases.random.randint(-top, top + 1, shape, dtype), units)


def add_lstm(cases, dtype, batch, steps, depth, units, cell_scale=2**-11, skew=3, **options):
    """The weights' zero points are within `skew`."""
    graph, is_float = cases.graph, dtype == "float32"
    outer = (steps, batch) if options.get("time_major") else (batch, steps)
    data, weight_type = cases.input((*outer, depth), dtype), dtype if is_float else "int8"
    hidden = graph.variable((batch, units), dtype, cases.units(dtype, reach=1))
    cell_units = None if is_float else one_scale(cell_scale)
    cell = graph.variable((batch, units), dtype if is_float else "int16", cell_units)
    weights = [
        matrix(cases, weight_type, (units, length), cases.between(-skew, skew))
        for length in [depth] * 4 + [units] * 4
    ]
    biases = [cases.biases(data, each, units, SUM_TYPES[dtype]) for each in weights[:4]]
    inputs = [data, *weights, None, None, None, *biases, None, None, hidden, cell, *[None] * 4]
    output = cases.output((*outer, units), dtype, hidden.quantization)
    graph.add(LSTM, inputs, [output], **{"fused_activation_function": TANH, **options})


def add_svdf(cases, history_type, batch, depth, units, rank, memory, **options):
    dtype, filters = "float32" if history_type == "float32" else "int8", units * rank
    data = cases.input((batch, depth), dtype)
    history_units = cases.units(history_type, reach=3)
    history = cases.graph.variable((batch, filters * memory), history_type, history_units)
    features = matrix(cases, dtype, (filters, depth))
    times = matrix(cases, history_type, (filters, memory))
    bias = cases.biases(history, times, units, SUM_TYPES[dtype])
    output = cases.output((batch, units), dtype)
    cases.graph.add("SVDF", [data, features, times, bias, history], [output], rank=rank, **options)


def add_product(cases, dtype, batches, rows, depth, columns, is_constant=False, **options):
    """`batches` are those of the left side and of the right."""
    left = (*batches[0], *((depth, rows) if options.get("adj_x") else (rows, depth)))
    right = (*batches[1], *((columns, depth) if options.get("adj_y") else (depth, columns)))
    inputs = [
        cases.input(left, dtype),
        matrix(cases, dtype, right) if is_constant else cases.input(right, dtype),
    ]
    shape = (*np.broadcast_shapes(*batches), rows, columns)
    output = cases.output(shape, dtype, cases.units(dtype, reach=3 * math.sqrt(depth)))
    cases.graph.add("BATCH_MATMUL", inputs, [output], **{"adj_x": False, **options})
