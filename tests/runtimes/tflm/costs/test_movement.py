"""What the operators that move elements cost, against a real TFLM library."""

from dataclasses import replace

import numpy as np

from support.moving_operators import Moves
from support.real_tflm import NEEDS_TFLM
from support.tflm_costs import assert_costs_match

pytestmark = NEEDS_TFLM

BORDER = [[0, 0], [1, 1], [1, 1], [0, 0]]
TYPES = {"int8", "int16", "int32", "float32"}
ACTIVATIONS, FEW = TYPES - {"int32"}, {"int8", "float32"}
# The worst error of those that miss 15%: rows of two elements, and an int32 slice with a stride,
# for which the compiler reads the shape again after each store.
MISSES = {
    **dict.fromkeys(("SLICE float32", "SLICE int16", "SLICE int32", "BROADCAST_TO int8"), 0.17),
    "STRIDED_SLICE int32": 0.75,
}


def add_cases(m, dtype, shape):
    """Deep images show the cost of an element, and shallow ones that of a row."""
    _, height, width, depth = shape
    m.join("PACK", dtype, shape, 2, 3)
    m.join("CONCATENATION", dtype, shape, 2, 3)
    m.unpack(dtype, [height, width // 2, 2, depth], 2)
    m.split("SPLIT", dtype, [*shape[:3], 2 * depth], 2, 3)
    m.split("SPLIT_V", dtype, [*shape[:3], 2 * depth], 2, 3)
    m.pad("PAD", dtype, shape, BORDER)
    m.pad("PADV2", dtype, shape, [[0, 0], [0, 0], [0, 0], [2, 2]])
    m.slice(dtype, shape, [0, 1, 1, 0], [1, -1, -1, -1])
    m.strided_slice(dtype, shape, [0, 1, 1, 0], shape, [1, 1, 1, 1])
    m.strided_slice(dtype, shape, [0, 0, 0, 0], shape, [1, 1, 1, 2])
    m.update_slice(dtype, shape, [1, height - 2, width - 2, depth], [0, 1, 1, 0])
    m.unary("REVERSE_V2", dtype, shape, shape, [2])
    m.unary("REVERSE_V2", dtype, shape, shape, [3])
    m.broadcast_to(dtype, [1, height, width, 1], shape)
    m.broadcast_to(dtype, [1, 1, 1, depth], shape)
    m.unary("RESHAPE", dtype, shape, [np.prod(shape)])
    if dtype in ACTIVATIONS:
        m.transpose(dtype, shape, [0, 2, 1, 3])
        m.transpose(dtype, shape, [0, 3, 1, 2])
        m.unary("EXPAND_DIMS", dtype, shape, [1, *shape], 0)
        m.resize("RESIZE_NEAREST_NEIGHBOR", dtype, shape, [2 * height, 2 * width], centres=True)
        m.resize("RESIZE_NEAREST_NEIGHBOR", dtype, shape, [height + 5, width + 5], corners=True)
    if dtype in FEW:
        m.resize("RESIZE_BILINEAR", dtype, shape, [height + 5, width + 5], centres=True)
        m.gather(dtype, shape, [width], 2)
        m.gather_nd(dtype, shape, [height * width], 3)
        m.lookup(dtype, [100, depth], height * width, "float32")
        m.fill(dtype, shape)
        m.unary("ZEROS_LIKE", dtype, shape, shape)
        m.pad("MIRROR_PAD", dtype, shape, BORDER, mode=0)
        m.space_to_batch(dtype, shape, [2, 2], [[2, 2], [2, 2]])
        m.batch_to_space(dtype, [4, height // 2, width // 2, depth], [2, 2], [[0, 1], [0, 1]])
        for kind in ("DEPTH_TO_SPACE", "SPACE_TO_DEPTH"):
            m.depth_and_space(kind, dtype, [1, height // 2, width // 2, 4 * depth], 2)


def cases():
    moves = Moves()
    for dtype in sorted(TYPES):
        for shape in ([1, 12, 12, 32], [1, 24, 24, 2]):
            add_cases(moves, dtype, shape)
    graph, _ = moves.finish()
    names = {op.outputs[0]: f"{op.type} {op.outputs[0].dtype} {op.index}" for op in graph.operators}
    tensors = tuple(
        replace(tensor, name=names.get(tensor, tensor.name)) for tensor in graph.tensors
    )
    return [replace(graph, tensors=tensors)]


def test_each_operator_costs_what_it_does_in_tflm(tmp_path):
    assert_costs_match(cases(), tmp_path, lambda name: MISSES.get(name.rpartition(" ")[0], 0.15))
