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


def test_copies(tmp_path):
    cases = Cases(1)
    for dtype, depth in itertools.product(ACTIVATION_TYPES, DEPTHS):
        for add in (add_joins_and_splits, add_slice, add_slice, add_reshapes):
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


def test_variables(tmp_path):
    cases = Cases(3)
    for dtype, depth in itertools.product(ACTIVATION_TYPES, DEPTHS):
        handle = cases.graph.tensor((), "resource")
        cases.add("VAR_HANDLE", [], [handle], container="", shared_name=f"{dtype}{depth}")
        cases.add("ASSIGN_VARIABLE", [handle, cases.input([depth], dtype)], [])
        cases.add("READ_VARIABLE", [handle], [cases.output([depth], dtype)])
    cases.assert_match_on_kelvin(tmp_path)
