"""Adds one operator that moves elements to a `Cases`, with its output's shape from numpy."""

import numpy as np

from kbench.model.graph import Quantization
from support.movement_cases import Cases


class Moves(Cases):
    """With `live` set, indices and bounds arrive at run time, as inputs of the model."""

    live = False

    def parameter(self, values, dtype="int32"):
        return self.fed(np.array(values, dtype)) if self.live else self.integers(values, dtype)

    def unary(self, kind, dtype, shape, result, *parameters, **options):
        inputs = [self.input(shape, dtype), *map(self.parameter, parameters)]
        self.add(kind, inputs, [self.output(result, dtype)], **options)

    def join(self, kind, dtype, shape, count, axis):
        joined = (np.stack if kind == "PACK" else np.concatenate)([np.empty(shape)] * count, axis)
        options = {"values_count": count} if kind == "PACK" else {}
        inputs = [self.input(shape, dtype) for _ in range(count)]
        self.add(kind, inputs, [self.output(joined.shape, dtype)], axis=axis, **options)

    def unpack(self, dtype, shape, axis):
        parts = [self.output(np.delete(shape, axis), dtype) for _ in range(shape[axis])]
        self.add("UNPACK", [self.input(shape, dtype)], parts, num=len(parts), axis=axis)

    def split(self, kind, dtype, shape, count, axis):
        parts = [self.output(part.shape, dtype) for part in np.split(np.empty(shape), count, axis)]
        data, where = self.input(shape, dtype), self.parameter(axis)
        sizes = self.integers([shape[axis] // count] * count)
        inputs = [where, data] if kind == "SPLIT" else [data, sizes, where]
        self.add(kind, inputs, parts, num_splits=count)

    def shape_of(self, dtype, shape):
        self.add("SHAPE", [self.input(shape, dtype)], [self.output([len(shape)], "int32")])

    def slice(self, dtype, shape, begin, size, index="int32"):
        result = [n - b if s == -1 else s for n, b, s in zip(shape, begin, size, strict=True)]
        bounds = [self.parameter(values, index) for values in (begin, size)]
        self.add("SLICE", [self.input(shape, dtype), *bounds], [self.output(result, dtype)])

    def strided_slice(self, dtype, shape, begin, end, strides):
        result = np.empty(shape)[tuple(map(slice, begin, end, strides))].shape
        self.unary("STRIDED_SLICE", dtype, shape, result, begin, end, strides, begin_mask=0)

    def gather(self, dtype, shape, picks, axis, batch_dims=0, index="int32"):
        axis_from_0, shared = axis % len(shape), batch_dims + (len(picks) if batch_dims < 0 else 0)
        result = [*shape[:axis_from_0], *picks[shared:], *shape[axis_from_0 + 1 :]]
        indices = self.parameter(self.random.randint(0, shape[axis], picks), index)
        inputs, options = [self.input(shape, dtype), indices], {"batch_dims": batch_dims}
        self.add("GATHER", inputs, [self.output(result, dtype)], axis=axis, **options)

    def gather_nd(self, dtype, shape, picks, depth, index="int32"):
        indices = self.parameter(self.random.randint(0, shape[:depth], [*picks, depth]), index)
        output = self.output([*picks, *shape[depth:]], dtype)
        self.add("GATHER_ND", [self.input(shape, dtype), indices], [output])

    def lookup(self, dtype, shape, count, result_type=None):
        units = Quantization((0.37,), (0,)) if dtype == "int8" else None
        rows = self.parameter(self.random.randint(0, shape[0], count))
        output = self.output([count, *shape[1:]], result_type or dtype)
        self.add("EMBEDDING_LOOKUP", [rows, self.input(shape, dtype, units)], [output])

    def fill(self, dtype, shape, index="int32"):
        inputs = [self.parameter(shape, index), self.input([], dtype)]
        self.add("FILL", inputs, [self.output(shape, dtype)])

    def broadcast_to(self, dtype, shape, result):
        self.unary("BROADCAST_TO", dtype, shape, result, result)

    def broadcast_args(self, dtype, first, second):
        inputs = [self.parameter(shape, dtype) for shape in (first, second)]
        self.add("BROADCAST_ARGS", inputs, [self.output([max(len(first), len(second))], dtype)])

    def pad(self, kind, dtype, shape, amounts, index="int32", **options):
        inputs = [self.input(shape, dtype), self.parameter(amounts, index)]
        inputs += [self.input([], dtype)] if kind == "PADV2" else []
        self.add(kind, inputs, [self.output(np.sum(amounts, 1) + shape, dtype)], **options)

    def space_to_batch(self, dtype, shape, block, amounts):
        space = (np.sum(amounts, 1) + shape[1:-1]) // block
        result = [shape[0] * np.prod(block), *space, shape[-1]]
        self.unary("SPACE_TO_BATCH_ND", dtype, shape, result, block, amounts)

    def batch_to_space(self, dtype, shape, block, crops):
        space = np.multiply(shape[1:-1], block) - np.sum(crops, 1)
        result = [shape[0] // np.prod(block), *space, shape[-1]]
        self.unary("BATCH_TO_SPACE_ND", dtype, shape, result, block, crops)

    def depth_and_space(self, kind, dtype, deep, block):
        """`deep` is the shape of whichever side has its blocks in the depth."""
        wide = [deep[0], deep[1] * block, deep[2] * block, deep[3] // block**2]
        shapes = (deep, wide) if kind == "DEPTH_TO_SPACE" else (wide, deep)
        self.unary(kind, dtype, *shapes, block_size=block)

    def update_slice(self, dtype, shape, patch, corner, index="int32"):
        inputs = [self.input(shape, dtype), self.input(patch, dtype), self.parameter(corner, index)]
        self.add("DYNAMIC_UPDATE_SLICE", inputs, [self.output(shape, dtype)])

    def resize(self, kind, dtype, shape, size, corners=False, centres=False):
        options = {"align_corners": corners, "half_pixel_centers": centres}
        self.unary(kind, dtype, shape, [shape[0], *size, shape[3]], size, **options)

    def transpose(self, dtype, shape, order):
        self.unary("TRANSPOSE", dtype, shape, [shape[axis] for axis in order], order)


# One small case of each operator, in a given type.
SAMPLES = {
    "BATCH_TO_SPACE_ND": lambda m, t: m.batch_to_space(t, [4, 2, 2, 3], [2, 2], [[0, 1], [1, 0]]),
    "BROADCAST_TO": lambda m, t: m.broadcast_to(t, [2, 1], [2, 3]),
    "CONCATENATION": lambda m, t: m.join("CONCATENATION", t, [2, 3], 2, 1),
    "DEPTH_TO_SPACE": lambda m, t: m.depth_and_space("DEPTH_TO_SPACE", t, [1, 2, 2, 8], 2),
    "DYNAMIC_UPDATE_SLICE": lambda m, t: m.update_slice(t, [3, 4], [2, 2], [1, 1]),
    "EMBEDDING_LOOKUP": lambda m, t: m.lookup(t, [5, 3], 2),
    "EXPAND_DIMS": lambda m, t: m.unary("EXPAND_DIMS", t, [3], [1, 3], 0),
    "FILL": lambda m, t: m.fill(t, [2, 3]),
    "GATHER": lambda m, t: m.gather(t, [3, 4], [2], 1),
    "GATHER_ND": lambda m, t: m.gather_nd(t, [3, 4], [2], 1),
    "MIRROR_PAD": lambda m, t: m.pad("MIRROR_PAD", t, [3], [[1, 2]], mode=0),
    "PACK": lambda m, t: m.join("PACK", t, [3], 2, 0),
    "PAD": lambda m, t: m.pad("PAD", t, [3], [[1, 2]]),
    "PADV2": lambda m, t: m.pad("PADV2", t, [3], [[1, 2]]),
    "RESHAPE": lambda m, t: m.unary("RESHAPE", t, [2, 3], [6], [6]),
    "RESIZE_BILINEAR": lambda m, t: m.resize("RESIZE_BILINEAR", t, [1, 2, 2, 1], [3, 3]),
    "RESIZE_NEAREST_NEIGHBOR": lambda m, t: m.resize(
        "RESIZE_NEAREST_NEIGHBOR", t, [1, 2, 2, 1], [3, 3]
    ),
    "REVERSE_V2": lambda m, t: m.unary("REVERSE_V2", t, [2, 3], [2, 3], [1]),
    "SHAPE": lambda m, t: m.shape_of(t, [2, 3]),
    "SLICE": lambda m, t: m.slice(t, [3, 4], [1, 1], [2, -1]),
    "SPACE_TO_BATCH_ND": lambda m, t: m.space_to_batch(t, [1, 3, 3, 2], [2, 2], [[0, 1], [1, 0]]),
    "SPACE_TO_DEPTH": lambda m, t: m.depth_and_space("SPACE_TO_DEPTH", t, [1, 2, 2, 8], 2),
    "SPLIT": lambda m, t: m.split("SPLIT", t, [2, 4], 2, 1),
    "SPLIT_V": lambda m, t: m.split("SPLIT_V", t, [2, 4], 2, 1),
    "SQUEEZE": lambda m, t: m.unary("SQUEEZE", t, [1, 3], [3], squeeze_dims=(0,)),
    "STRIDED_SLICE": lambda m, t: m.strided_slice(t, [5], [1], [4], [2]),
    "TRANSPOSE": lambda m, t: m.transpose(t, [2, 3], [1, 0]),
    "UNPACK": lambda m, t: m.unpack(t, [2, 3], 0),
    "ZEROS_LIKE": lambda m, t: m.unary("ZEROS_LIKE", t, [2, 3], [2, 3]),
}
