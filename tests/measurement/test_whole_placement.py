"""An operator alone lies where it does in its model."""

from pathlib import Path

import pytest

import kbench
from support import dense_graph, save_model

pytestmark = pytest.mark.slow

TARGET = """
base = "coralnpu"
memory = [
  {{ name = "dtcm", origin = 0x10_0000, size = 0xA000, holds = ["data", "weights", "arena"] }},
  {{ name = "itcm", origin = 0, size = 0x10_0000, holds = ["code"] }},
  {{ name = "extmem", origin = 0x2000_0000, size = {size}, holds = ["weights"] }},
]
"""


def alone(extmem_bytes):
    Path("soc.toml").write_text(TARGET.format(size=extmem_bytes))
    model = save_model([dense_graph(layers=3, width=128)], Path("model.tflite"))
    result = kbench.run(model, target="soc.toml", only="1")
    [region] = (use.name for use in result.memory if ".weights" in use.sections)
    return region, [note for note in result.notes if "whole model" in note]


def test_an_operator_keeps_the_region_of_the_whole_model():
    assert alone(0x10_0000) == ("extmem", [])


def test_a_note_gives_the_region_when_the_whole_does_not_fit():
    region, [note] = alone(0x1000)
    assert region == "dtcm"
    assert "weights in dtcm" in note
    assert "too big" in note
