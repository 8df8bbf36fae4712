"""What one of TFLM's portable kernels asks of the arena."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import custom_options, require, required_input


@dataclass(frozen=True)
class Demand:
    """What depends on an operator's tensors. Each number is the bytes of one request."""

    early: Sequence[int] = ()  # kept for good, from before any operator prepares
    kept: Sequence[int] = ()  # kept for good, from when this one prepares
    scratch: Sequence[int] = ()  # alive only while it runs
    described_again: Sequence[Tensor | None] = ()  # a second description takes room again


@dataclass(frozen=True)
class Kernel:
    options: int = 0  # the bytes of its parsed options
    data: int = 0  # the bytes of the record that it always keeps
    demand: Callable[[Operator], Demand] = lambda _: Demand()
    # The bytes of that record, if the kernel unpacks compressed inputs and is built to.
    data_with_compression: int = 0


def dimension(op: Operator, position: int, axis: int) -> int:
    shape = required_input(op, position).shape
    require(-len(shape) <= axis < len(shape), f"with too few axes in input {position}")
    return shape[axis]


def rows(op: Operator, inner_axes: int) -> int:
    """How many times the innermost axes of the first input repeat."""
    return math.prod(required_input(op, 0).shape[:-inner_axes])


def first_output(op: Operator) -> Tensor:
    require(op.outputs, "without an output")
    return op.outputs[0]


def counts(op: Operator, *keys: str) -> list[int]:
    """Those of a custom operator's options."""
    options = custom_options(op)
    values = [options.get(key, 0) for key in keys]
    require(all(isinstance(n, int | float) and 0 <= n < 2**31 for n in values), "with a bad count")
    return list(map(int, values))
