"""Builds models of the Signal library's operators, detectors and circular buffers."""

import numpy as np

from kbench.model.schema import TYPE_NAMES
from kbench.model.writer import GraphBuilder

TYPE_CODES = {name: code for code, name in TYPE_NAMES.items()}


class SignalCases:
    """Each method adds an operator with seeded inputs, and gives its first output."""

    def __init__(self, seed=0):
        self.random, self.graph = np.random.RandomState(seed), GraphBuilder()
        self.inputs, self.outputs = [], []

    def finish(self):
        return [self.graph.finish(self.outputs)]

    def feed(self, values):
        self.inputs.append(values)
        return self.graph.input(values.shape, values.dtype.name)

    def noise(self, shape, dtype):
        if dtype == "float32":
            return self.random.uniform(-1, 1, shape).astype(dtype)
        limits = np.iinfo(dtype)
        return self.random.randint(limits.min, limits.max + 1, shape, dtype)

    def data(self, shape, dtype="int16"):
        return self.feed(self.noise(shape, dtype))

    def levels(self, count, dtype="uint32"):
        """Unsigned numbers of every size, beginning with the smallest and the largest."""
        top = np.iinfo(dtype)
        values = self.noise(count, dtype) >> self.random.randint(0, top.bits, count).astype(dtype)
        edges = np.array([0, 1, 2, 3, top.max, 2**32 - 1], dtype)[:count]
        values[: edges.size] = edges
        return self.feed(values)

    def add(self, kind, inputs, *outputs, **options):
        name = f"{kind} {inputs[0].dtype} {inputs[0].shape} #{len(self.outputs)}"
        made = [self.graph.tensor(shape, dtype, name=name) for shape, dtype in outputs]
        self.graph.add(kind, inputs, made, **options)
        self.outputs += made
        return made[0]

    def rfft(self, dtype, length, shape):
        output = ((*shape[:-1], length + 2), dtype)
        options = {"T": TYPE_CODES[dtype], "fft_length": length}
        return self.add("SignalRfft", [self.data(shape, dtype)], output, **options)

    def irfft(self, dtype, length, rows=()):
        data = self.data((*rows, length + 2), dtype)
        options = {"T": TYPE_CODES[dtype], "fft_length": length}
        return self.add("SignalIrfft", [data], ((*rows, length), dtype), **options)

    def window(self, shape, shift):
        inputs = [self.data(shape), self.graph.constant(self.noise(shape[-1], "int16"))]
        return self.add("SignalWindow", inputs, (shape, "int16"), shift=shift)

    def auto_scale(self, values):
        outputs = (values.shape, "int16"), ((), "int32")
        return self.add("SignalFftAutoScale", [self.feed(values)], *outputs)

    def energy(self, bins, start, end):
        data, output = self.data((2 * bins,)), ((bins,), "uint32")
        return self.add("SignalEnergy", [data], output, start_index=start, end_index=end)

    def filter_bank(self, bins, channels, widest):
        widths = self.random.randint(0, widest + 1, channels + 1)
        layout = (self.random.randint(0, bins - widths + 1), np.cumsum(widths) - widths, widths)
        tables = [*(self.noise(widths.sum() + 1, "int16") for _ in range(2)), *layout]
        inputs = [self.levels(bins), *(self.graph.constant(t.astype("int16")) for t in tables)]
        return self.add("SignalFilterBank", inputs, ((channels,), "uint64"), num_channels=channels)

    def square_root(self, count, shift):
        inputs = [self.levels(count, "uint64"), self.feed(np.array(shift, "int32"))]
        return self.add("SignalFilterBankSquareRoot", inputs, ((count,), "uint32"))

    def subtraction(self, count, clamping, bits=14, noise_bits=10):
        even, odd, least = map(int, self.random.randint(0, 2**bits, 3))
        return self.add(
            "SignalFilterBankSpectralSubtraction",
            [self.levels(count)],
            *[((count,), "uint32")] * 2,
            num_channels=count,
            smoothing=even,
            one_minus_smoothing=2**bits - even // 2,  # too much, so that the estimate overshoots
            alternate_smoothing=odd,
            alternate_one_minus_smoothing=2**bits - odd,
            smoothing_bits=noise_bits,
            min_signal_remaining=least,
            clamping=clamping,
            spectral_subtraction_bits=bits,
        )

    def gain_control(self, count, shift):
        curve = self.graph.constant(self.noise(125, "int16"))
        inputs = [self.levels(count), self.levels(count), curve]
        return self.add("SignalPCAN", inputs, ((count,), "uint32"), snr_shift=shift)

    def logarithm(self, count, shift, scale):
        options = {"input_correction_bits": shift, "output_scale": scale}
        return self.add("SignalFilterBankLog", [self.levels(count)], ((count,), "int16"), **options)

    def overlap_add(self, data, step):
        output = ((*data.shape[:-2], data.shape[-2] * step), data.dtype)
        return self.add(
            "SignalOverlapAdd", [data], output, T=TYPE_CODES[data.dtype], frame_step=step
        )

    def changing(self, shape):
        """Samples that differ in each of a dozen inferences, though the input does not."""
        frames = self.noise((*shape[:-1], 1, 12 * shape[-1]), "int16") >> 3
        return self.overlap_add(self.feed(frames), shape[-1])

    def framer(self, data, size, step, prefill):
        outputs = ((*data.shape[:-1], data.shape[-1] // step, size), "int16"), ((), "bool")
        options = {"frame_size": size, "frame_step": step, "prefill": prefill}
        return self.add("SignalFramer", [data], *outputs, **options)

    def stacker(self, data, before, after, step):
        return self.add(
            "SignalStacker",
            [data],
            ((data.size * (before + 1 + after),), "int16"),
            ((), "bool"),
            num_channels=data.size,
            stacker_left_context=before,
            stacker_right_context=after,
            stacker_step=step,
        )

    def delay(self, data, lag):
        return self.add("SignalDelay", [data], (data.shape, "int16"), delay_length=lag)

    def circular_buffer(self, data, slots, **options):
        output = ((1, slots, *data.shape[2:]), "int8")
        return self.add("CIRCULAR_BUFFER", [data], output, **options)

    def classifier(self, scores, classes, thresholds):
        scores, classes, thresholds = (np.array(x, "int32") for x in (scores, classes, thresholds))
        inputs = [self.feed(scores), self.graph.constant(classes), self.feed(thresholds)]
        outputs = (classes.shape, "bool"), (classes.shape, "int32")
        return self.add("BasicClassifier", inputs, *outputs)

    def detector(self, boxes, classes, most, background=1, columns=4, rows=None, **options):
        """Scores are in coarse steps, as after DEQUANTIZE, so that many are equal."""
        centres = self.random.uniform(0, 1, (boxes, 2))
        anchors = np.hstack([centres, self.random.uniform(0.1, 0.6, (boxes, 2))])
        scores = self.random.randint(0, 64, (1, boxes, classes + background)) / 64
        inputs = [
            self.data((1, boxes, columns), "float32"),
            self.feed(scores.astype("float32")),
            self.graph.constant(anchors.astype("float32")),
        ]
        options = {
            "y_scale": 10.0,
            "x_scale": 9.0,
            "h_scale": 5.0,
            "w_scale": 4.0,
            "nms_score_threshold": 0.5,
            "nms_iou_threshold": 0.4,
            "num_classes": classes,
            "max_detections": most,
            "max_classes_per_detection": 1,
            **options,
        }
        rows = most if rows is None else rows
        shapes = [(1, rows, 4), (1, rows), (1, rows), (1,)] if rows else [()] * 4
        outputs = ((shape, "float32") for shape in shapes)
        return self.add("TFLite_Detection_PostProcess", inputs, *outputs, **options)
