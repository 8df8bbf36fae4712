"""Models that each strain one part of TFLM's allocator, as the bytes of their files."""

import random
import struct

import numpy as np

from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder, _Writer, write_model

UNIT = Quantization((1 / 64,), (0,))


class _PlanWriter(_Writer):
    def __init__(self, plan):
        super().__init__()
        self._plan = plan

    def _compression(self, _subgraphs):
        """The plan takes the place of the only metadata that kbench writes."""
        buffer = self._buffer(self._plan)
        name = self._builder.CreateString("OfflineMemoryAllocation")
        return self._tables([self._table("Metadata", Name=name, Buffer=buffer)])


def with_plan(subgraphs, offsets):
    plan = struct.pack(f"<{3 + len(offsets)}i", 1, 0, len(offsets), *offsets)
    return _PlanWriter(plan).model(subgraphs, {})


def _resized(graph, source, size):
    output = graph.tensor((1, size), "float32")
    weights = graph.constant(np.zeros((size, source.size), np.float32))
    graph.add("FULLY_CONNECTED", [source, weights, None], [output], fused_activation_function=0)
    return output


def tangle(seed, callees=(), width=8):
    """Layers that each read any earlier tensor, so that ties and gaps decide the plan."""
    generator, graph = random.Random(seed), GraphBuilder()
    values = [graph.input((1, width), "float32")]
    for _ in range(14):
        source = generator.choice(values)
        if callees and generator.random() < 0.25:
            argument, result = _resized(graph, source, width), graph.tensor((1, width), "float32")
            first, second = generator.choices(callees, k=2)
            inputs = [graph.constant(np.array([True])), argument]
            graph.add("IF", inputs, [result], then_subgraph_index=first, else_subgraph_index=second)
            values.append(result)
        else:
            sizes = (1, 2, 3) if source.size > 100 else (190, 192, 260, 500)
            values.append(_resized(graph, source, generator.choice(sizes)))
    return graph.finish([_resized(graph, values[-1], width)])


def nested(seed):
    """Subgraphs that are called from several places, and one that is never called."""
    return [tangle(seed, (1, 2)), tangle(seed + 1, (2,)), tangle(seed + 2), tangle(seed + 3)]


def partly_planned(seed):
    graph = tangle(seed)
    offsets = [2400 * t.index if t.data is None and t.index < 7 else -1 for t in graph.tensors]
    return with_plan([graph], offsets)


def many_channels(kind, channels=1500):
    """The copies of the zero points outweigh the tensors, and more is kept after them."""
    graph, axis = GraphBuilder(), 3 if kind == "DEPTHWISE_CONV_2D" else 0
    options = {"stride_w": 1, "stride_h": 1}
    shape = (1, 1, 1, channels) if axis else (channels, 1, 1, 1)
    if kind == "FULLY_CONNECTED":
        shape, options = (channels, 1), {"keep_num_dims": True}
    elif axis:
        options["depth_multiplier"] = channels
    data, points = graph.input((1, 1, 1, 1), "int8", UNIT), (0,) * channels
    weights = graph.constant(np.ones(shape, np.int8), Quantization((1.0,) * channels, points, axis))
    bias = graph.constant(np.ones(channels, np.int32), Quantization(UNIT.scales * channels, points))
    outputs = [graph.tensor((1, 1, 1, channels), "int8", UNIT) for _ in range(2)]
    graph.add(kind, [data, weights, bias], outputs[:1], **options)
    graph.add(
        kind,
        [data, weights, graph.constant(np.ones(channels, np.int32), UNIT)],
        outputs[1:],
        **options,
    )
    return graph.finish(outputs[1:])


def many_ends(count=60):
    graph = GraphBuilder()
    inputs = [graph.input((3,), "int8", UNIT) for _ in range(count)]
    outputs = [graph.tensor((3,), "int8", UNIT) for _ in range(count)]
    packed = graph.tensor((count, 3), "int8", UNIT)
    graph.add("PACK", inputs, [packed], values_count=count, axis=0)
    graph.add("UNPACK", [packed], outputs, num=count, axis=0)
    return graph.finish(outputs)


def float_convolution():
    """So small that the descriptions of its tensors decide."""
    graph = GraphBuilder()
    data, output = (make((1, 1, 1, 1), "float32") for make in (graph.input, graph.tensor))
    weights, bias = (graph.constant(np.ones(shape, np.float32)) for shape in ((1, 1, 1, 1), 1))
    graph.add("CONV_2D", [data, weights, bias], [output], stride_w=1, stride_h=1)
    return graph.finish([output])


def allocator_cases():
    layers = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
    return {
        **{f"tangle {seed}": write_model([tangle(seed)]) for seed in range(4)},
        **{f"nested {seed}": write_model(nested(seed)) for seed in range(4)},
        **{f"partly planned {seed}": partly_planned(seed) for seed in range(2)},
        **{f"many channels {kind}": write_model([many_channels(kind)]) for kind in layers},
        "float convolution": write_model([float_convolution()]),
        "many ends": write_model([many_ends()]),
    }
