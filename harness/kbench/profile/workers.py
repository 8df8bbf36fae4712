"""Names the function that did each operator's work, which a library does not say itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from kbench.builder.elf import Elf
from kbench.profile.attribution import CALIBRATION_EVENTS, function_namer, named_stacks
from kbench.profile.trace import TracedEvent
from kbench.result.explanation import Stack
from kbench.result.kernels import REGION
from kbench.result.record import Op

# Any kernel may call these, so they say nothing of whose it is. Their work counts as its own.
_HELPER = re.compile(
    r"(__|compiler_rt\.|std::|gemmlowp::|operator |\(no symbol\)|math\.).*"
    r"|tflite::(MultiplyByQuantizedMultiplier|RuntimeShape::|micro::Get|tflm_signal::Sqrt).*"
    r"|mem(cpy|move|set|cmp)|(m|c|re|aligned_)alloc|free"
    r"|(exp|expm1|log|log1p|pow|sqrt|sin|cos|tanh|fma|fmin|fmax|round|floor|ceil|frexp)f?"
)
# What the interpreter calls inside a row, besides the kernel.
_OVERHEAD = re.compile(
    r"kbench::(Profiler|ObserverAdapter)::.*|ReadCycles|.*::ResetTempAllocations"
)


def with_workers(ops: Sequence[Op], trace: Sequence[TracedEvent], elf: Elf) -> tuple[Op, ...]:
    """Sets each row's `kernel`, by all the profiled inferences together."""
    return _named(ops, trace[CALIBRATION_EVENTS:], function_namer(elf))


def _named(
    ops: Sequence[Op], events: Sequence[TracedEvent], name: Callable[[int], str]
) -> tuple[Op, ...]:
    if not ops or len(events) % len(ops):
        return tuple(ops)
    named = []
    for position, op in enumerate(ops):
        runs = events[position :: len(ops)]
        traced: Counter[tuple[int, ...]] = Counter()
        for run in runs:
            traced.update(run.tallies["stack"])
        children = op.children
        if all(len(run.children) == len(children) for run in runs):
            children = _named(children, [child for run in runs for child in run.children], name)
        # The operators of a subgraph have rows of their own.
        is_caller = any(not child.op.startswith(REGION) for child in children)
        stacks = named_stacks(traced, name)
        if is_caller:
            stacks = tuple(Stack(stack.functions[:2], stack.cycles) for stack in stacks)
        kernel = None if op.op.startswith(REGION) else worker(stacks)
        named.append(replace(op, kernel=kernel, children=children))
    return tuple(named)


def worker(stacks: Iterable[Stack]) -> str | None:
    """The innermost function that has most of the work, with what it calls.

    The stacks start at the interpreter, whose own part is left out.
    """
    paths: Counter[tuple[str, ...]] = Counter()
    for stack in stacks:
        if not any(map(_OVERHEAD.fullmatch, stack.functions)):
            path = tuple(takewhile(lambda name: not _HELPER.fullmatch(name), stack.functions[1:]))
            for depth in range(len(path)):
                paths[path[: depth + 1]] += stack.cycles
    outermost = {path: cycles for path, cycles in paths.items() if len(path) == 1}
    if not outermost:
        return None
    whole = sum(outermost.values())
    most = [path for path, cycles in paths.items() if 2 * cycles > whole]
    # After a tail call, the kernel's entry and what it called lie side by side.
    return (max(most, key=len) if most else max(outermost, key=outermost.__getitem__))[-1]
