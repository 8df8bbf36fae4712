import zlib
from dataclasses import replace

import numpy as np
import pytest
from flatbuffers import flexbuffers

import kbench
from kbench.check.oracle import tensor_values
from kbench.model.reader import read_model
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.starter import new_kernels
from support import assert_matches_oracle, prepare_alone, rebuild, save_model
from support.signal_cases import SignalCases


@pytest.mark.slow
def test_fourier_transforms_match_the_oracle_to_the_bit(tmp_path):
    made = SignalCases()
    for dtype in ("int16", "int32", "float32"):
        for length in (4, 6, 8, 10, 16, 18, 50, 60, 64, 240, 512):
            rows = made.random.randint(1, 3, made.random.randint(3))
            made.rfft(dtype, length, (*rows, length - made.random.randint(3)))
            made.irfft(dtype, length, rows)
    result = assert_matches_oracle(made.finish(), tmp_path, made.inputs)
    model = read_model((tmp_path / "model.tflite").read_bytes(), "model")
    due = tensor_values(model, [values.tobytes() for values in made.inputs], model.main.outputs, 0)
    assert [got.crc32 for got in result.output_values] == list(map(zlib.crc32, due))


@pytest.mark.slow
def test_the_steps_of_a_front_end_match_the_oracle(tmp_path):
    made = SignalCases()
    for shift in (0, 3, 12, 20, 31):
        made.window((2, 3, 7 + shift), shift)
        made.auto_scale(made.noise(33, "int16") >> min(shift, 15))
        made.square_root(100, shift)
        made.gain_control(200, 2 * shift)
        made.logarithm(500, shift, int(made.random.choice([1, 64, 1600, 9000])))
        made.subtraction(21, clamping=bool(shift % 2), bits=min(shift, 20) + 1, noise_bits=shift)
        made.filter_bank(60, shift + 1, 9)
    for samples in ([0, 0], [9000, -32768, 3, -5], [7, -32768], [-1]):
        made.auto_scale(np.array(samples, "int16"))
    for start, end in ((0, 40), (5, 31), (9, 9)):
        made.energy(40, start, end)
    made.classifier([[5, -9, 70]], [2, 0, 1, 0], [71, 5, -10, 6])
    assert_matches_oracle(made.finish(), tmp_path, made.inputs, warmup=3)


@pytest.mark.slow
@pytest.mark.parametrize("warmup", [0, 9])
def test_streams_match_the_oracle_in_every_inference(tmp_path, warmup):
    made = SignalCases()
    for size, step, prefill in (
        (7, 3, True),
        (7, 3, False),
        (20, 2, False),
        (3, 3, True),
        (2, 6, False),
    ):
        made.framer(made.changing((2, 6)), size, step, prefill)
    for before, after, step in ((0, 0, 1), (3, 0, 1), (1, 2, 1), (2, 1, 3), (1, 1, 3)):
        made.stacker(made.changing((5,)), before, after, step)
    for lag in (0, 3, 5, 17):
        made.delay(made.changing((3, 5)), lag)
    for step in (1, 4, 9):
        made.overlap_add(made.data((2, 3, 9)), step)
    assert_matches_oracle(made.finish(), tmp_path, made.inputs, warmup=warmup)


@pytest.mark.slow
def test_float_frames_overlap_as_in_the_oracle(tmp_path):
    made = SignalCases()
    for step in (1, 4, 9):
        made.overlap_add(made.data((2, 3, 9), "float32"), step)
    assert_matches_oracle(made.finish(), tmp_path, made.inputs)


@pytest.mark.slow
def test_the_published_front_end_matches(shared):
    result = kbench.run(shared / "field/audio_front_end.tflite", profile=True)
    assert result.outputs == "match", result.outputs_reason


@pytest.mark.slow
def test_an_operator_that_writes_only_part_of_its_output_is_not_excused(tmp_path):
    made = SignalCases()
    made.energy(40, 5, 31)
    image = kbench.build(save_model(made.finish(), tmp_path / "m.tflite"), output=tmp_path / "b")
    rebuild(image, "model.cc", ".end = 31", ".end = 30")
    assert kbench.run(image).outputs == "mismatch"


@pytest.mark.slow
def test_a_kernel_can_be_started_by_its_operators_name(tmp_path):
    made = SignalCases()
    made.rfft("int16", 16, (16,))
    model = save_model(made.finish(), tmp_path / "m.tflite")
    [path] = new_kernels("SignalRfft", model, tmp_path / "kernels")
    assert path.name == "signal_rfft_int16.cc"
    result = kbench.run(model, kernels=path.parent)
    assert (result.outputs, result.fast_operators) == ("match", 1)


def test_a_class_without_a_score_is_refused():
    made = SignalCases()
    made.classifier([1, 2], [2], [0])
    with pytest.raises(Unsupported, match="a class that has no score"):
        prepare_alone(made.finish()[0])


@pytest.mark.parametrize(
    ("make", "changes", "reason"),
    [
        (lambda m: m.rfft("int16", 14, (14,)), {}, "prime factor above 5"),
        (lambda m: m.rfft("int16", 9, (9,)), {}, "a length of 9"),
        (lambda m: m.rfft("int16", 8, (9,)), {}, "longer than its length"),
        (lambda m: m.rfft("int16", 8, (8,)), {"T": 0}, "int16 input"),
        (lambda m: m.rfft("int16", 8, (8,)), {"fft_length": 16}, "output rows of 10, not 18"),
        (lambda m: m.irfft("int32", 8), {"fft_length": 16}, "input rows of 10, not 18"),
        (lambda m: m.window((4,), 32), {}, "a shift of 32"),
        (lambda m: m.window((4,), "far"), {}, "not a 32-bit integer"),
        (lambda m: m.energy(4, 0, 5), {}, "bins 0 to 5"),
        (lambda m: m.filter_bank(9, 3, 4), {"num_channels": 4}, "a list of bands"),
        (lambda m: m.subtraction(4, False), {"num_channels": 5}, "an input of 4"),
        (lambda m: m.framer(m.data((6,)), 4, 3, True), {"frame_step": 0}, "a step of 0"),
        (lambda m: m.framer(m.data((6,)), 2, 3, True), {}, "frames of 2 in steps of 3"),
        (lambda m: m.stacker(m.data((6,)), 1, 1, 4), {}, "a step of 4"),
        (lambda m: m.delay(m.data((6,)), 2**30), {}, "more than 1 GiB"),
        (lambda m: m.overlap_add(m.data((2, 3)), 4), {}, "frames of 3 in steps of 4"),
        (lambda m: m.detector(5, 2, 3), {"num_classes": 4}, "scores of shape 1x5x3"),
        (lambda m: m.detector(5, 2, 3), {"nms_iou_threshold": 0.0}, "nms_iou_threshold of 0"),
    ],
)
def test_what_would_go_out_of_bounds_is_refused(make, changes, reason):
    made = SignalCases()
    make(made)
    [graph] = made.finish()
    options = flexbuffers.Loads(graph.operators[0].custom_data) | changes
    changed = replace(graph.operators[0], custom_data=bytes(flexbuffers.Dumps(options)))
    with pytest.raises(Unsupported, match=reason):
        prepare_alone(replace(graph, operators=(changed,)))
