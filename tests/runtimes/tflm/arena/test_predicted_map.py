"""The map of TFLM's arena, which is a prediction."""

import kbench
from kbench.builder.elf import Elf
from kbench.model.graph import Model
from kbench.reports.arena_account import account
from kbench.runtimes.tflm.arena.predicted_map import predicted_map
from kbench.runtimes.tflm.arena.prediction import predict
from support import save_model
from support.arena_maps import calls_on_spike, stateful_graphs
from support.real_tflm import NEEDS_TFLM, TFLM


def test_it_accounts_for_the_predicted_total():
    model = Model("model", tuple(stateful_graphs()), b"")
    arena = predicted_map(model)
    found = account(arena)
    assert arena.source == "predicted"
    assert sum(found.parts.values()) == arena.size == predict(model).used
    assert 4 < found.time < 5  # inside the IF
    assert (found.parts["tensor"], found.parts["state"]) == (4 * 81, 81)
    assert {(b.operator, b.end) for b in arena.blocks if b.subgraph} == {(4, 5)}


class TestWithRealTflm:
    pytestmark = NEEDS_TFLM

    def test_tensors_lie_where_it_says(self, tmp_path):
        model = save_model(stateful_graphs(), tmp_path / "model.tflite")
        image = kbench.build(model, profile=True, output=tmp_path / "build", **TFLM)
        start, arena = Elf(image.elf).section_span(".arena").start, image.manifest.arena_map
        calls = calls_on_spike(image, r".*runtime10TensorDataEi")
        real = {tensor: address - start for _, tensor, address, _ in calls}
        tensors = [b for b in arena.blocks if b.kind == "tensor" and not b.subgraph]
        assert real == {block.tensor: block.offset for block in tensors}
        assert kbench.run(image).arena_bytes == arena.size
