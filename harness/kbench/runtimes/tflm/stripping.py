"""Makes a copy of a model without the constants that packed weights have made needless."""

from dataclasses import replace

from kbench.model.graph import Operator, Subgraph, Tensor
from kbench.model.writer import write_model
from kbench.runtimes.packing import ALIGNMENT
from kbench.runtimes.tflm.arena.offline_plan import has_offline_plan
from kbench.runtimes.tflm.division import Division

CUSTOM_PREFIX = "KBENCH_"


def stripped(division: Division) -> bytes | None:
    """An operator that loses a constant becomes a custom one, since TFLM's own kernel would read
    what is not there. Tensors and operators keep their numbers. None if nothing is gained."""
    model, unread = division.model, division.unread
    if not unread or has_offline_plan(model):  # the writer would lose that plan
        return None

    def tensor(old: Tensor) -> Tensor:
        # One with no data at all would get room in the arena.
        return Tensor(old.index, old.name, "int8", (1,), data=b"\0") if old in unread else old

    def operator(old: Operator) -> Operator:
        if unread.isdisjoint(old.inputs):
            return old
        return replace(old, type=CUSTOM_PREFIX + old.type, is_custom=True, options={})

    def subgraph(old: Subgraph) -> Subgraph:
        tensors, operators = map(tensor, old.tensors), map(operator, old.operators)
        return replace(old, tensors=tuple(tensors), operators=tuple(operators))

    past = max(step.reads_past for call in division.calls.values() for step in call.steps)
    data = write_model(list(map(subgraph, model.subgraphs))) + bytes(ALIGNMENT + past)
    return data if len(data) < len(model.data) else None
