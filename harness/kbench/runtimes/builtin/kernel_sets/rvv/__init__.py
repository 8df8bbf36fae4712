"""The `rvv` kernels. Each module lists in `OPERATORS` a function that takes an operator, its
reference call (whose arguments are already checked) and VLEN. It gives the vector call, or raises
`Unsupported` with the reason, as a whole phrase, why it declines."""

from collections.abc import Callable
from functools import cache

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.ops import collect

Vectorise = Callable[[Operator, Call, int], Call]


@cache
def vectorisers() -> dict[str, Vectorise]:
    return collect(__name__, __path__)
