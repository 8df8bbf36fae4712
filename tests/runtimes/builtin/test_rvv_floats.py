"""The float kernels of the rvv set, where the operators' own tests do not reach: more channels than
lanes, the last bit of each result, and cores with and without float units."""

import numpy as np
import pytest

import kbench
from support import errata_of
from support.elementwise_cases import units
from support.sequence_cases import add_product, add_svdf, matrix
from support.weighted_cases import SAME, Cases

pytestmark = pytest.mark.slow

FLOAT = "float32"
SCALAR = None  # Coral NPU's own ISA
VECTOR, NO_FLOATS = "rv32imf_zve32f", "rv32im_zve32x"


def checksums(result):
    return [output.crc32 for output in result.output_values]


def add_windows(cases, channels):
    data = cases.input((2, 5, 7, 2 * channels), FLOAT)
    window = {"padding": SAME, "stride_h": 1, "stride_w": 2, **cases.activation()}

    def add(kind, inputs, shape=(2, 5, 4, 2 * channels), **options):
        cases.graph.add(kind, inputs, [cases.output(shape, FLOAT)], **window, **options)

    def layer(*shape):
        return matrix(cases, FLOAT, shape), cases.biases(data, None, 2 * channels, FLOAT)

    add("CONV_2D", [data, *layer(2 * channels, 3, 2, channels)], dilation_h_factor=2)
    # Both taps of the middle row lie in the padding.
    add("CONV_2D", [data, *layer(2 * channels, 2, 1, channels)], dilation_h_factor=6)
    add("DEPTHWISE_CONV_2D", [data, *layer(1, 3, 3, 2 * channels)], depth_multiplier=1)
    for kind in "AVERAGE_POOL_2D", "MAX_POOL_2D":
        add(kind, [data], filter_height=2, filter_width=3)
    shape = (2, 5, 14, 2 * channels)
    weights, bias = layer(2 * channels, 2, 3, 2 * channels)
    add("TRANSPOSE_CONV", [cases.graph.constant(np.int32(shape)), weights, data, bias], shape)
    for axes in (1, 2), (1, 3):
        inputs = [data, cases.graph.constant(np.int32(axes))]
        output = cases.output(np.zeros(data.shape).sum(axes).shape, FLOAT)
        cases.graph.add("MEAN", inputs, [output], keep_dims=False)


def add_special_floats(cases):
    special = np.float32([0, -0.0, 1e-45, -1e-45, 1, -1, 7, 3e38, -3e38, np.inf, -np.inf, np.nan])
    column, row = cases.feed(special[:, None], None), cases.feed(special[None], None)
    for activation in 0, 1:
        output = cases.output((len(special),) * 2, FLOAT)
        cases.graph.add("MUL", [column, row], [output], fused_activation_function=activation)
    for alpha in 0.3, 1, 0, -2:
        cases.graph.add("LEAKY_RELU", [row], [cases.output(row.shape, FLOAT)], alpha=alpha)


def test_every_bit_is_that_of_the_reference_kernels(tmp_path):
    cases = Cases(1)
    for channels in 3, 19:
        add_windows(cases, channels)
    for rows in 1, 2, 7:
        for adj_y in False, True:
            add_product(cases, FLOAT, ([], [2]), rows, 9, 91, adj_y=adj_y)
    add_svdf(cases, FLOAT, batch=2, depth=9, units=35, rank=2, memory=5)
    add_special_floats(cases)
    reference = cases.run(tmp_path, target="coralnpu")
    for isa in SCALAR, VECTOR:
        fast = cases.run(tmp_path, target="coralnpu", kernels="rvv", isa=isa)
        assert checksums(fast) == checksums(reference)
        assert (fast.fast_operators, errata_of(fast)) == (len(fast.ops), [])


def test_quantize_rounds_as_a_division_at_every_half_step_with_no_float_unit(tmp_path):
    cases = Cases(2)
    scales = [1, 1 / 255, 2 - 2**-23, 2**-124, 2**111, *np.exp(cases.random.uniform(-12, 5, 7))]
    for scale in map(np.float32, scales):
        for dtype, reach in ("int8", 300), ("int16", 40_000):
            steps = np.r_[0, 2 ** np.arange(15), cases.random.randint(0, reach, 150)]
            halves = np.float32(np.r_[steps - 0.5, -0.5 - steps, steps[:20]] * float(scale))
            near = (abs(halves).view(np.int32)[:, None] + np.arange(-2, 3)).clip(0)
            values = np.copysign(np.int32(near).view(FLOAT), halves[:, None])
            stored = cases.output(values.shape, dtype, units(scale, cases.between(-128, 127)))
            cases.graph.add("QUANTIZE", [cases.feed(values, None)], [stored])
            if dtype == "int8" and 1e-9 < scale < 1e9:
                cases.graph.add("DEQUANTIZE", [stored], [cases.output(values.shape, FLOAT)])
    result = cases.run(tmp_path, target="coralnpu", kernels="rvv", isa=NO_FLOATS)
    assert (result.fast_operators, errata_of(result)) == (len(result.ops), [])


@pytest.mark.parametrize(("isa", "most"), [(SCALAR, 7_500_000), (VECTOR, 2_500_000)])
def test_lyra_keeps_its_speed(shared, isa, most):
    model = shared / "models/lyra_soundstream_encoder.tflite"
    result = kbench.run(model, target="coralnpu", isa=isa, kernels="rvv", iterations=1)
    assert (result.outputs, errata_of(result)) == ("match", [])
    assert result.cycles < most
