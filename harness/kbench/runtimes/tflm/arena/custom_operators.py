"""What the custom operators that come with TFLM ask of the arena."""

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import require, required_input
from kbench.runtimes.packing import aligned
from kbench.runtimes.tflm.arena import sizes
from kbench.runtimes.tflm.arena.demand import Demand, Kernel, counts, dimension, rows
from kbench.runtimes.tflm.arena.sizes import WORD

_RING_HEADER = 24
_FFT_HEADER = 12 + 264  # the real transform's record, and the complex one's with its factors
_FLOAT_INVERSE = 8  # a further record
_PRUNING = 2
_DECODERS = {0: 36, 1: 28, _PRUNING: 40}  # by the method: a table, Huffman codes or pruning


def _element(op: Operator) -> int:
    return 2 if required_input(op, 0).dtype == "int16" else 4


def _ring(samples: int) -> int:
    """It holds each int16 twice, so that any stretch can be read in one piece."""
    return _RING_HEADER + 4 * samples


def _ring_for_each_row(op: Operator, samples: int) -> Demand:
    count = rows(op, 1)
    return Demand(kept=[WORD * count, WORD * count, count * aligned(_ring(samples))])


def _delay(op: Operator) -> Demand:
    [delay] = counts(op, "delay_length")
    return _ring_for_each_row(op, dimension(op, 0, -1) + delay)


def _framer(op: Operator) -> Demand:
    size, step = counts(op, "frame_size", "frame_step")
    require(step, "with a step of 0")
    return _ring_for_each_row(op, aligned(size, step))


def _stacker(op: Operator) -> Demand:
    width, left, right = counts(op, "num_channels", "stacker_left_context", "stacker_right_context")
    return Demand(early=[_ring(width * (left + 1 + right))])


def _overlap_add(op: Operator) -> Demand:
    count = rows(op, 2)
    return Demand(kept=[WORD * count, count * aligned(_element(op) * dimension(op, 0, -1))])


def _fft(op: Operator) -> Demand:
    [length], element = counts(op, "fft_length"), _element(op)
    points = length // 2
    tables = _FFT_HEADER + 2 * element * (points + points * 3 // 2)
    if op.type == "SignalRfft":
        return Demand(early=[tables], scratch=[element * length])
    return Demand(early=[tables + _FLOAT_INVERSE * (required_input(op, 0).dtype == "float32")])


def _filter_bank(op: Operator) -> Demand:
    [channels] = counts(op, "num_channels")
    return Demand(early=[8 * (channels + 1)])


def _spectral_subtraction(op: Operator) -> Demand:
    [channels] = counts(op, "num_channels")
    return Demand(early=[WORD * channels])


def _detection(op: Operator) -> Demand:
    most, classes = counts(op, "max_detections", "num_classes")
    boxes, scores = dimension(op, 0, 1), dimension(op, 1, 1) * dimension(op, 1, 2)
    words_for_each_box = (1, 1, most, most, 1, most, max(classes, most), min(boxes, most))
    lists = [WORD * boxes * words for words in words_for_each_box]
    return Demand(scratch=[boxes, 4 * WORD * boxes, WORD * scores, *lists])


def _decoder(header: Tensor, output: Tensor) -> list[int]:
    method = header.data[0] if header.data else -1
    require(method in _DECODERS, "with an unknown method")
    channels = sizes.channels(output)
    has_offsets = channels > 1 and output.quantization and any(output.quantization.zero_points)
    return [_DECODERS[method], channels if method == _PRUNING and has_offsets else 0]


def _decode(op: Operator) -> Demand:
    decoders = (_decoder(required_input(op, 2 * n + 1), out) for n, out in enumerate(op.outputs))
    return Demand(kept=[WORD * len(op.outputs), *(size for each in decoders for size in each)])


KERNELS = {
    "BasicClassifier": Kernel(),
    "CIRCULAR_BUFFER": Kernel(data=8),
    "SignalDelay": Kernel(data=20, demand=_delay),
    "SignalEnergy": Kernel(data=8),
    "SignalFftAutoScale": Kernel(),
    "SignalFilterBank": Kernel(data=36, demand=_filter_bank),
    "SignalFilterBankLog": Kernel(data=8),
    "SignalFilterBankSpectralSubtraction": Kernel(data=44, demand=_spectral_subtraction),
    "SignalFilterBankSquareRoot": Kernel(),
    "SignalFramer": Kernel(data=28, demand=_framer),
    "SignalIrfft": Kernel(data=24, demand=_fft),
    "SignalOverlapAdd": Kernel(data=24, demand=_overlap_add),
    "SignalPCAN": Kernel(data=4),
    "SignalRfft": Kernel(data=32, demand=_fft),
    "SignalStacker": Kernel(data=36, demand=_stacker),
    "SignalWindow": Kernel(data=8),
    "TFLM_DECODE": Kernel(demand=_decode),
    "TFLite_Detection_PostProcess": Kernel(data=112, demand=_detection),
}
