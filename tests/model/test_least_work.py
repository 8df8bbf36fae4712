"""The work that no kernel can skip."""

from itertools import product

import numpy as np
import pytest

from kbench.model.graph import Compression, Operator, Quantization, Tensor
from kbench.model.least_work import Work, least_work
from kbench.runtimes.builtin.ops._window import slide
from support.weighted_cases import SAME, Cases


def tensor(*shape, dtype="int8", **fields):
    return Tensor(0, "t", dtype, shape, **fields)


def constant(*shape, **fields):
    return tensor(*shape, data=b"", **fields)  # as an outline has it


def work_of(kind, inputs, output, **options):
    return least_work(Operator(0, kind, tuple(inputs), (output,), options))


def figures(work):
    reads = (work.read_bytes(of_constants=each) for each in (False, True))
    return work.macs, *reads, work.written_bytes


def meetings(image, size, steps, options):
    """Each tap that lands on a pixel, walked as the reference kernels do."""
    axes = slide(Operator(0, "CONV_2D", (), (), options), image, size).args.values()
    for place, tap in product(np.ndindex(*steps), np.ndindex(*size)):
        pixel = tuple(
            at * axis["stride"] + step * axis["dilation"] - axis["padding"]
            for at, step, axis in zip(place, tap, axes, strict=True)
        )
        if all(0 <= at < extent for at, extent in zip(pixel, image.shape[1:3], strict=True)):
            yield place, tap, pixel


def test_windows_count_just_the_taps_that_meet_a_pixel():
    cases = Cases(seed=17)
    for _ in range(300):
        extents, size, steps, options = cases.window(dilated=True)
        image, result = tensor(2, *extents, 3), tensor(2, *steps, 6)
        met = list(meetings(image, size, steps, options))
        places, taps, pixels = (len({each[at] for each in met}) for at in range(3))
        conv = work_of("CONV_2D", [image, constant(6, *size, 3)], result, **options)
        assert figures(conv) == (36 * len(met), 6 * pixels, 18 * taps, result.size)
        each = work_of("DEPTHWISE_CONV_2D", [image, constant(1, *size, 6)], result, **options)
        assert figures(each) == (12 * len(met), 6 * pixels, 6 * taps, result.size)
        operands = [constant(4), constant(3, *size, 6), result]
        macs, data, weights, _ = figures(work_of("TRANSPOSE_CONV", operands, image, **options))
        assert (macs, weights) == (conv.macs, 18 * taps)
        assert data <= 12 * places


def test_a_pool_reads_only_what_its_windows_cover():
    options = {"stride_h": 4, "stride_w": 4, "filter_height": 2, "filter_width": 2}
    work = work_of("MAX_POOL_2D", [tensor(1, 8, 8, 5)], tensor(1, 2, 2, 5), padding=1, **options)
    assert figures(work) == (0, 16 * 5, 0, 20)


def test_a_vast_window_takes_no_time():
    options = {"stride_h": 1, "stride_w": 1, "filter_height": 2**31 - 1, "filter_width": 1}
    work = work_of("MAX_POOL_2D", [tensor(1, 8, 1, 1)], tensor(1, 8, 1, 1), padding=SAME, **options)
    assert figures(work) == (0, 8, 0, 8)


@pytest.mark.parametrize(
    ("stored", "nbytes"),
    [({}, 640), ({"dtype": "int4"}, 320), ({"compression": Compression(2, b"")}, 160)],
)
def test_weights_count_as_they_are_stored_and_a_bias_not_at_all(stored, nbytes):
    inputs = [tensor(1, 64), constant(10, 64, **stored), constant(10, dtype="int32")]
    assert figures(work_of("FULLY_CONNECTED", inputs, tensor(1, 10))) == (640, 64, nbytes, 10)


def test_only_the_bytes_that_must_move_count():
    data, few = tensor(100), tensor(10)
    assert figures(work_of("STRIDED_SLICE", [data, constant(1)], few)) == (0, 10, 0, 10)
    assert figures(work_of("MUL", [data, data], tensor(100))) == (0, 100, 0, 100)
    assert figures(work_of("GATHER", [data, tensor(10)], few)) == (0, 0, 0, 10)
    assert figures(work_of("SOFTMAX", [tensor(10, 1)], tensor(10, 1))) == (0, 0, 0, 10)
    rescaled = tensor(100, quantization=Quantization((0.5,), (1,)))
    assert figures(work_of("QUANTIZE", [data], rescaled)) == (0, 100, 0, 100)


@pytest.mark.parametrize(
    ("kind", "data", "output"),
    [
        ("RESHAPE", tensor(4, 6), tensor(24)),
        ("TRANSPOSE", tensor(1, 6), tensor(6, 1)),
        ("CONCATENATION", tensor(4, 6), tensor(4, 6)),
        ("QUANTIZE", tensor(4), tensor(4)),
        ("DEQUANTIZE", constant(4), tensor(4, dtype="float32")),
    ],
)
def test_what_could_alias_or_be_folded_is_free(kind, data, output):
    assert work_of(kind, [data], output) == Work()
