import itertools

import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.movement_cases import ACTIVATION_TYPES, Cases

pytestmark = pytest.mark.slow

DEPTHS = (1, 3, 16, 33, 130, 300)


def add_joins_and_splits(cases, dtype, depth):
    shape = [*cases.shape(0, 3), depth]
    axis = cases.axis(len(shape))
    whole = np.empty(shape).repeat(3, axis)
    cuts = np.sort(cases.random.choice(np.arange(1, whole.shape[axis]), 2, replace=False))
    parts = [part.shape for part in np.split(whole, cuts, axis)]
    inputs = [cases.input(part, dtype) for part in parts]
    joined = cases.output(whole.shape, dtype)
    cases.add("CONCATENATION", inputs, [joined], axis=axis)
    outputs = [cases.output(shape, dtype) for _ in range(3)]
    cases.add("SPLIT", [cases.integers(axis), joined], outputs, num_splits=3)
    inputs = [joined, cases.integers([part[axis] for part in parts]), cases.integers(axis)]
    cases.add("SPLIT_V", inputs, [cases.output(part, dtype) for part in parts], num_splits=3)


def add_slice(cases, dtype, depth):
    shape = [*cases.shape(0, 3, longest=6), depth]
    bounds = []
    for length in shape:
        low, high = sorted(cases.random.randint(0, length, 2))
        stride = cases.random.choice([1, 1, 1, 2, -1, -3])
        forwards = (low, high + 1, stride) if cases.random.rand() < 0.6 else (0, length, stride)
        bounds.append(forwards if stride > 0 else (high, low - length - 1, stride))
    taken = np.empty(shape)[tuple(slice(*each) for each in bounds)]
    inputs = [cases.input(shape, dtype), *map(cases.integers, np.transpose(bounds))]
    cases.add("STRIDED_SLICE", inputs, [cases.output(taken.shape, dtype)])


def add_reshapes(cases, dtype, depth):
    data = cases.input([3, 1, depth], dtype)
    cases.add("RESHAPE", [data], [cases.output([3 * depth], dtype)])
    cases.add("SQUEEZE", [data], [cases.output([3, depth], dtype)], squeeze_dims=[1])
    cases.add("EXPAND_DIMS", [data, cases.integers(0)], [cases.output([1, 3, 1, depth], dtype)])


def add_stacks_and_picks(cases, dtype, depth):
    shape = [*cases.shape(1, 2), depth]
    axis = cases.axis(len(shape) + 1)
    stacked = cases.output(np.stack([np.empty(shape)] * 2, axis).shape, dtype)
    parts = [cases.input(shape, dtype) for _ in range(2)]
    cases.add("PACK", parts, [stacked], axis=axis, values_count=2)
    cases.add("UNPACK", [stacked], [cases.output(shape, dtype) for _ in parts], axis=axis, num=2)
    begin = cases.random.randint(0, shape)
    size = cases.random.randint(1, shape - begin + 1)
    inputs = [parts[0], cases.integers(begin), cases.integers(size)]
    cases.add("SLICE", inputs, [cases.output(size, dtype)])
    if dtype != "int16":
        axis = cases.axis(len(shape))
        picks = cases.random.randint(0, shape[axis], 3).astype(np.int32)
        taken = cases.output(np.empty(shape).take(picks, axis).shape, dtype)
        cases.add("GATHER", [parts[1], cases.fed(picks)], [taken], axis=axis)


def test_copies(tmp_path):
    cases = Cases(1)
    for dtype, depth in itertools.product(ACTIVATION_TYPES, DEPTHS):
        for add in (add_joins_and_splits, add_slice, add_slice, add_reshapes, add_stacks_and_picks):
            add(cases, dtype, depth)
    cases.assert_match_on_kelvin(tmp_path)


def test_pads_and_resizes(tmp_path):
    cases = Cases(2)
    for dtype, depth in itertools.product(ACTIVATION_TYPES * 2, DEPTHS):
        shape = [*cases.shape(0, 4, longest=3), depth]
        amounts = cases.random.choice([0, 0, 1, 2], (len(shape), 2))
        units = Quantization((0.5,), (cases.random.randint(-128, 128),))
        inputs = [cases.input(shape, dtype, units), cases.integers(amounts)]
        cases.add("PAD", inputs, [cases.output(amounts.sum(1) + shape, dtype, units)])
        if depth == 3:
            padded = cases.output(amounts.sum(1) + shape, dtype, units)
            cases.add("PADV2", [*inputs, cases.input([1], dtype, units)], [padded])
    for depth, corners, centers in itertools.product(DEPTHS * 2, (False, True), (False, True)):
        dtype, [batches] = str(cases.random.choice(ACTIVATION_TYPES)), cases.shape(1, 1, longest=2)
        longest = 20 if depth < 30 else 5
        before, after = cases.shape(2, 2, longest), cases.shape(2, 2, longest)
        cases.add(
            "RESIZE_NEAREST_NEIGHBOR",
            [cases.input([batches, *before, depth], dtype), cases.integers(after)],
            [cases.output([batches, *after, depth], dtype)],
            align_corners=corners,
            half_pixel_centers=centers,
        )
    cases.assert_match_on_kelvin(tmp_path)


def test_transposes_and_bilinear_resizes(tmp_path):
    cases = Cases(4)
    chosen = [
        *(((3, 2, n), (0, 2, 1)) for n in (3, 16, 24, 33, 96)),
        *((shape, (1, 0)) for shape in ((32, 32), (70, 45), (3, 100), (100, 3), (9, 8))),
        ((40, 35, 2), (1, 0, 2)),
        ((2, 3, 33, 2, 20), (1, 4, 3, 0, 2)),
    ]
    for dtype in ACTIVATION_TYPES:
        shapes = [cases.shape(1, 5, longest=7) for _ in range(8)]
        for shape, order in chosen + [(s, cases.random.permutation(len(s))) for s in shapes]:
            turned = cases.output([shape[axis] for axis in order], dtype)
            cases.add("TRANSPOSE", [cases.input(shape, dtype), cases.integers(order)], [turned])
    for depth, way in itertools.product(DEPTHS[:5] * 2, range(3)):
        before = cases.shape(2, 2, 6)
        after = np.multiply(before, 2).tolist() if depth == 16 else cases.shape(2, 2, 9)
        cases.add(
            "RESIZE_BILINEAR",
            [cases.input([2, *before, depth]), cases.integers(after)],
            [cases.output([2, *after, depth])],
            align_corners=way == 1,
            half_pixel_centers=way == 2,
        )
    cases.assert_match_on_kelvin(tmp_path)


def test_variables(tmp_path):
    cases = Cases(3)
    for dtype, depth in itertools.product(ACTIVATION_TYPES, DEPTHS):
        handle = cases.graph.tensor((), "resource")
        cases.add("VAR_HANDLE", [], [handle], container="", shared_name=f"{dtype}{depth}")
        cases.add("ASSIGN_VARIABLE", [handle, cases.input([depth], dtype)], [])
        cases.add("READ_VARIABLE", [handle], [cases.output([depth], dtype)])
    cases.assert_match_on_kelvin(tmp_path)
