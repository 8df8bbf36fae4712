"""How many of an export's operators each kind of kernel has."""

from collections import Counter
from collections.abc import Iterable

from kbench.model.graph import Model
from kbench.result.build_facts import KernelChoice


def kernel_counts(model: Model, choices: Iterable[KernelChoice], rest: str) -> str:
    """By who is offered each operator first. The user's kernels may yet decline, at set-up."""
    first: dict[tuple[int, int], str] = {}
    for choice in choices:
        if not choice.declined:
            label = f"{choice.kernel} unless it declines" if choice.is_users else choice.kernel
            first.setdefault((choice.subgraph, choice.operator), label)
    counts = Counter(first.get((graph, op.index), rest) for graph, op in model.operators())
    each = ", ".join(f"{kernel} for {count:,}" for kernel, count in counts.items())
    return f"{each} of {counts.total():,} operators"
