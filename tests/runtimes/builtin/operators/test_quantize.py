import numpy as np
import pytest

from kbench.model.graph import Quantization
from support.elementwise_cases import Cases, assert_refused, spec, units

PAIRS = [
    *[("float32", after) for after in ("int8", "int16")],
    *[("int8", after) for after in ("int8", "uint8", "int16", "int32")],
    ("uint8", "int8"),
    *[("int16", after) for after in ("int8", "int16", "int32")],
    *[("int32", after) for after in ("int8", "int16")],
]


@pytest.mark.slow
def test_quantize_matches_the_oracle(tmp_path):
    cases = Cases(seed=1)
    for before, after in PAIRS * 4:
        if before == "float32":
            values = cases.values((3, *cases.shape()), before)
        else:
            values = cases.sweep(before) >> (8 if before == "int32" else 0)
        source, target = (cases.units(dtype, 8, symmetric=False) for dtype in (before, after))
        cases.add("QUANTIZE", [(values, source)], target, after)
    halves = np.arange(-300, 300, dtype=np.float32) / 8
    cases.add("QUANTIZE", [(halves, None)], units(0.25, 3), "int8")
    cases.add("QUANTIZE", [(cases.sweep("int8"), units(0.1, -5))], units(0.1, 123), "uint8")
    cases.add("QUANTIZE", [(cases.sweep("uint8"), units(0.1, 123))], units(0.1, -5), "int8")
    cases.add("QUANTIZE", [(cases.sweep("int32"), units(2**-16))], units(1), "int16")
    cases.add("QUANTIZE", [(cases.sweep("int8"), units(0))], units(0.1, 7), "int8")
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_dequantize_matches_the_oracle(tmp_path):
    cases = Cases(seed=2)
    for dtype in ("int8", "uint8", "int16") * 4:
        source = cases.units(dtype, cases.log_uniform(0.01, 100), symmetric=False)
        cases.add("DEQUANTIZE", [(cases.sweep(dtype), source)], dtype="float32")
    cases.add("DEQUANTIZE", [(cases.sweep("int8"), units(0))], dtype="float32")
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "data", "output"),
    [
        ("uint8 output for float32", "QUANTIZE", spec("float32"), spec("uint8", units(1))),
        ("int64 input", "QUANTIZE", spec("int64", units(1)), spec("int8", units(1))),
        ("no scale", "QUANTIZE", spec("float32"), spec("int8")),
        ("each channel", "QUANTIZE", spec("float32"), spec("int8", Quantization((1, 2), (0, 0)))),
        ("float16 input", "DEQUANTIZE", spec("float16"), spec("float32")),
        ("int32 output", "DEQUANTIZE", spec("int8", units(1)), spec("int32")),
        ("not positive", "DEQUANTIZE", spec("int8", units(-1)), spec("float32")),
        ("not positive", "QUANTIZE", spec("float32"), spec("int8", units(0))),
    ],
)
def test_refusals(reason, kind, data, output):
    assert_refused(reason, kind, [data], output)
