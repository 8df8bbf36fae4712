"""AVERAGE_POOL_2D and MAX_POOL_2D."""

from collections.abc import Mapping

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Arguments, Call, Packed
from kbench.runtimes.builtin.checks import require


def _integer_args(reference: Call) -> Arguments:
    require(reference.types[0] != "float32", "float32 has no Kelvin kernel")
    return reference.args


def _overlaps(slide: Mapping[str, int], size: int, extent: int, steps: int) -> list[int]:
    origins = (step * slide["stride"] - slide["padding"] for step in range(steps))
    return [min(origin + size, extent) - max(origin, 0) for origin in origins]


def _reciprocal(count: int) -> tuple[int, int]:
    """Rounded up, it gives the exact quotient of any dividend below 2^31."""
    shift = (count - 1).bit_length()
    return -(-(1 << (31 + shift)) // count), shift


def average_pool(_op: Operator, reference: Call) -> Call:
    pool = _integer_args(reference)
    sizes = pool["height"], pool["width"]
    shapes = pool["input"].shape[1:3], pool["output"].shape[1:3]
    rows, columns = map(_overlaps, pool["window"].values(), sizes, *shapes)
    fewest, most = min(rows) * min(columns), max(rows) * max(columns)
    largest_term = -int(np.iinfo(reference.types[0]).min)
    require(most * largest_term + most // 2 < 2**31, "the window's sum may not fit 32 bits")
    table = np.array([_reciprocal(count) for count in range(fewest, most + 1)], np.uint32)
    args = {"pool": pool, "reciprocals": Packed(table), "fewest": fewest}
    return Call("kelvin/pool.h", "KelvinAveragePool", reference.types, args)


def max_pool(_op: Operator, reference: Call) -> Call:
    args = _integer_args(reference)
    return Call("kelvin/pool.h", "KelvinMaxPool", reference.types, args, "PoolArgs")


OPERATORS = {"AVERAGE_POOL_2D": average_pool, "MAX_POOL_2D": max_pool}
