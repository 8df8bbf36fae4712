"""Divides a model's operators between the kernels of --kernels and TFLM's own."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from kbench.config.options import Options
from kbench.model.graph import Model, Operator, Tensor
from kbench.result.build_facts import KernelChoice, Repacking
from kbench.runtimes.builtin.call import Call, Packed, Unsupported
from kbench.runtimes.builtin.program import arguments, prepare_what_can_run
from kbench.runtimes.builtin.selection import select
from kbench.runtimes.packing import ALIGNMENT, aligned
from kbench.runtimes.tflm.arena.offline_plan import planned_offsets
from kbench.runtimes.tflm.model_file import data_offset
from kbench.target.spec import Target


@dataclass(frozen=True)
class Division:
    model: Model
    calls: Mapping[Operator, Call]  # of the operators that a set or a folder may take
    choices: tuple[KernelChoice, ...]
    in_file: frozenset[Tensor]  # the constants that those calls read where the model has them

    def is_settled(self, op: Operator) -> bool:
        """Whether TFLM is sure not to get it. A kernel of the user's may decline at set-up."""
        call = self.calls.get(op)
        return bool(call and (call.otherwise or not call.stand_ins))

    @property
    def left_types(self) -> set[str]:
        """Those for which TFLM's own kernel must be linked."""
        return {op.type for _, op in self.model.operators() if not self.is_settled(op)}

    @property
    def unread(self) -> set[Tensor]:
        """The model's constants that nothing reads any more."""
        found: set[Tensor] = set()
        read = {*self.in_file, *(t for graph in self.model.subgraphs for t in graph.outputs)}
        for _, op in self.model.operators():
            constants = (tensor for tensor in op.inputs if tensor and tensor.data)
            (found if self.is_settled(op) else read).update(constants)
        return found - read

    def repacking(self) -> Repacking | None:
        added = set()
        for value in arguments(list(self.calls.values())):
            if isinstance(value, Packed):
                added.add(value.values.tobytes())
            elif isinstance(value, Tensor) and value.data and value not in self.in_file:
                added.add(value.data)
        unread = self.unread
        inputs = (t for _, op in self.model.operators() for t in op.inputs if t and t not in unread)
        idle = {t.data for t in unread if t.data} - {t.data for t in inputs}  # buffers are shared
        return Repacking(sum(map(len, added)), 0, sum(map(len, idle))) if added else None


def divide(model: Model, target: Target, options: Options, files: Collection[str]) -> Division:
    """`files` are the user's."""
    reference, refused = prepare_what_can_run(model)
    barred = dict(_barred(model))
    for each in refused:
        barred[each.operator] = f"kbench cannot run {each.operator.type} {each.reason}".rstrip()
    blanks = {each.operator: Call("", "", (), {}, oddity=barred[each.operator]) for each in refused}
    reference = replace(reference, calls={**reference.calls, **blanks})
    program, choices = select(reference, options, target, files, barred)
    taken = {(choice.subgraph, choice.operator) for choice in choices if not choice.declined}
    calls: dict[Operator, Call] = {}
    in_file: set[Tensor] = set()
    copied: set[Tensor] = set()
    for subgraph, op in model.operators():
        if (subgraph, op.index) not in taken:
            continue
        call = calls[op] = program.calls[op]
        past = max(step.reads_past for step in call.steps)
        for tensor in {v for v in arguments(call) if isinstance(v, Tensor)} & {*op.inputs}:
            if tensor and tensor.data:
                # Converters align a buffer to 4 bytes or to 16, and the kernels count on 16.
                offset = data_offset(model.data, subgraph, tensor.index)
                end = offset + aligned(len(tensor.data)) + past
                is_usable = offset % ALIGNMENT == 0 and end <= len(model.data)
                (in_file if is_usable else copied).add(tensor)
    return Division(model, calls, choices, frozenset(in_file - copied))


def _barred(model: Model) -> Iterator[tuple[Operator, str]]:
    """The operators that only TFLM's own kernels can run inside TFLM, each with the reason."""
    try:
        offsets = planned_offsets(model)
    except Unsupported:  # TFLM refuses it at set-up
        offsets = {}
    for _, op in model.operators():
        if op.callees or op.is_custom or op.type == "VAR_HANDLE":
            yield op, "TFLM keeps control flow, handles and custom operators for itself"
        elif offsets and (fault := _plan_fault(op, offsets)):
            yield op, f"the model's offline plan {fault}"


def _plan_fault(op: Operator, offsets: Mapping[Tensor, int]) -> str | None:
    """TFLM's own plan aligns every tensor, and keeps an operator's tensors apart."""
    planned = {
        t: offsets[t] for t in (*op.inputs, *op.outputs) if t and t in offsets and not t.data
    }
    if any(offset % ALIGNMENT for offset in planned.values()):
        return f"does not align its tensors to {ALIGNMENT} bytes"
    for output in planned.keys() & set(op.outputs):
        start, end = planned[output], planned[output] + output.nbytes
        others = ((at, at + t.nbytes) for t, at in planned.items() if t is not output)
        if any(first < end and start < last for first, last in others):
            return "lays its output over another of its tensors"
    return None
