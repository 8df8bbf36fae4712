"""Holds the reference kernels to a real TFLM's counts, where one is named in the environment."""

import kbench
from support import save_model
from support.real_tflm import TFLM


def assert_costs_match(subgraphs, folder, limit_of=lambda _name: 0.15):
    """Each operator of some size is within its limit. It is named by its output."""
    model = save_model(subgraphs, folder / "costs.tflite")
    ours, real = (kbench.run(model, profile=True, **runtime) for runtime in ({}, TFLM))
    assert (ours.outputs, real.runtime) == ("match", "tflm")
    pairs = [pair for pair in zip(ours.ops, real.ops, strict=True) if pair[1].cycles > 10_000]
    assert len(pairs) > len(real.ops) / 2
    errors = ((due.outputs[0].name, round(got.cycles / due.cycles - 1, 3)) for got, due in pairs)
    assert [(name, error) for name, error in errors if abs(error) > limit_of(name)] == []
