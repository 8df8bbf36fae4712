"""What the Signal library, detection and CIRCULAR_BUFFER cost, against a real TFLM library."""

from support.real_tflm import NEEDS_TFLM
from support.signal_cases import SignalCases
from support.tflm_costs import assert_costs_match

pytestmark = NEEDS_TFLM


class _Cases(SignalCases):
    def feed(self, values):
        """As constants, so that the model needs no file of inputs."""
        return self.graph.constant(values)


def cases():
    made = _Cases()
    made.circular_buffer(made.graph.input((1, 1, 4, 96), "int8"), 16, cycles_max=2)
    for dtype in ("int16", "int32", "float32"):
        for length in (256, 512, 400, 486):
            made.rfft(dtype, length, (length - 16,))
            made.irfft(dtype, length)
    made.window((4, 480), 12)
    made.auto_scale(made.noise(2048, "int16") >> 4)
    made.energy(2049, 5, 2000)
    made.filter_bank(513, 80, 24)
    made.square_root(80, 3)
    made.subtraction(256, clamping=False)
    made.gain_control(256, 6)
    made.logarithm(256, 3, 64)
    made.framer(made.data((2, 640)), 480, 320, prefill=True)
    made.stacker(made.data((400,)), 7, 0, 1)
    made.delay(made.data((2, 512)), 700)
    for dtype in ("int16", "float32"):
        made.overlap_add(made.data((2, 512), dtype), 256)
    for regular in (False, True):
        for boxes, classes, threshold in ((500, 1, 0.5), (300, 20, 0.97), (300, 6, 0.0)):
            made.detector(
                boxes,
                classes,
                10,
                use_regular_nms=regular,
                nms_score_threshold=threshold,
                detections_per_class=10,
            )
    made.detector(200, 30, 5, rows=45, max_classes_per_detection=3)
    return made.finish()


def test_each_operator_costs_what_it_does_in_tflm(tmp_path):
    assert_costs_match(cases(), tmp_path)
