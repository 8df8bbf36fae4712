"""The library for the tests that need a real TFLM."""

import os

import pytest

# Read now, since the variables are hidden from every test.
TFLM = {key: os.environ.get(f"KBENCH_{key.upper()}") for key in ("tflm_lib", "tflm_include")}
NEEDS_TFLM = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(TFLM.values()), reason="KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE are not set"
    ),
]
