"""How the user's values become frames of the model's inputs."""

from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.config.arrays import as_file
from kbench.model.feed import read_feed
from kbench.model.graph import Model, Quantization
from kbench.model.writer import GraphBuilder

HALVES = Quantization((0.5,), (-3,))


def taking(*shapes, has_state=False):
    graph = GraphBuilder()
    inputs = [
        graph.input(shape, "int8", HALVES, f"serving_default_{name}:0")
        for shape, name in zip(shapes, "xy", strict=False)
    ]
    graph.add("Mine" if has_state else "ADD", inputs, [])
    return Model("net", (graph.finish([]),), b"")


def fed(model, value):
    path = Path(as_file("input", value))
    feed = read_feed(model, path.read_bytes(), path)
    return [np.frombuffer(frame, np.int8).tolist() for frame in feed.frames], " ".join(feed.notes)


def test_floats_are_quantised_with_the_models_scale():
    frames, note = fed(taking((1, 6)), np.array([0, 0.25, -0.25, 1.2, 1e3, -np.inf]))
    assert frames == [[-3, -2, -4, -1, 127, -128]]
    assert "2 of 6 were beyond its range" in note
    assert fed(taking((2,)), np.ones(2))[0] == [[-1, -1]]


def test_stored_values_are_not_quantised_again():
    assert fed(taking((2,)), [5, -100]) == ([[5, -100]], "")
    frames, note = fed(taking((2,)), np.array([5.0, -100.0]))
    assert frames == [[5, -100]]
    assert "already quantised" in note


@pytest.mark.parametrize("shape", [(2, 1, 3, 2), (2, 3, 2), (2, 6), (6, 2), (1, 6, 2), (12,), None])
def test_a_stream_is_cut_into_frames(shape):
    values = np.arange(12, dtype=np.int8)
    given = values.reshape(shape) if shape else values.tobytes()
    assert fed(taking((1, 3, 2), has_state=True), given)[0] == values.reshape(2, 6).tolist()


def test_inputs_go_by_their_names_in_the_signature_and_one_frame_is_kept():
    frames, _ = fed(taking((2,), (1,)), {"y": np.array([9]), "x": np.array([[1, 2], [3, 4]])})
    assert frames == [[1, 2, 9], [3, 4, 9]]


@pytest.mark.parametrize(
    ("model", "value", "words"),
    [
        (taking((4,)), bytes(12), "floats or 3 frames"),
        (taking((4,), has_state=True), np.full(4, 0.3, np.float32).tobytes(), "floats or 4 frames"),
        (taking((4, 4, 1)), np.zeros((4, 4, 3), np.int8), "shape 4x4x3"),
        (taking((2,), (2,)), [np.zeros((2, 2)), np.zeros((3, 2))], "2 frames of one input and 3"),
        (taking((2,)), object(), "no array of numbers"),
        (taking((2,)), np.array(["a", "b"]), "other than numbers"),
    ],
)
def test_what_could_be_a_mistake_is_refused(model, value, words):
    with pytest.raises(kbench.InputError, match=words):
        fed(model, value)
