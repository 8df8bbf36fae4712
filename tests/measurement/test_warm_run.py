"""A second run of an unchanged build takes what it can from the cache, and is still checked."""

import subprocess
import sys

import pytest

import kbench
from kbench.check import oracle
from support import rebuild

pytestmark = pytest.mark.slow

_LOADED = """
import sys
from kbench.cli import main
try:
    main()
finally:
    print("loaded:", *sorted({"jinja2", "numpy", "pandas", "tflite"} & set(sys.modules)))
"""


def test_it_loads_no_heavy_library(dense):
    command = [sys.executable, "-c", _LOADED, "run", "--profile", dense, "--target=coralnpu"]
    for _ in range(2):
        printed = subprocess.check_output(command, text=True)
    assert "match Google's interpreter" in printed
    assert printed.splitlines()[-1] == "loaded:"


def test_a_cached_answer_still_catches_a_wrong_kernel(dense, monkeypatch):
    image = kbench.build(dense)
    assert kbench.run(image).outputs == "match"
    assert kbench.run(dense, seed=1).outputs == "match"  # another input has another answer
    monkeypatch.setattr(oracle, "_started", None)
    rebuild(image, "model.cc", ".output_offset = 0", ".output_offset = 1")
    assert kbench.run(image).outputs == "mismatch"
