"""The arguments of kelvin/blocks.h."""

import numpy as np

from kbench.model.graph import Tensor
from kbench.runtimes.builtin.call import Arguments

WORD_BLOCK_BYTES = 128 * 4
NO_MULTIPLIER = -1


def scaling(factor: Arguments | None) -> dict[str, int]:
    """The C++ struct `Scaling`. None leaves values as they are."""
    shift, multiplier = (factor["shift"], factor["multiplier"]) if factor else (0, NO_MULTIPLIER)
    return {"boost": 2 ** max(shift, 0), "multiplier": multiplier, "right": max(-shift, 0)}


def finish(factor: Arguments | None, zero_point: int, bounds: Arguments) -> dict[str, object]:
    """The C++ struct `Finish`."""
    return {
        "scaling": scaling(factor),
        "zero_point": zero_point,
        "min": bounds["min"],
        "max": bounds["max"],
    }


def limits_of(dtype: str) -> dict[str, int]:
    return {"min": int(np.iinfo(dtype).min), "max": int(np.iinfo(dtype).max)}


def each_element(given: Arguments) -> dict[str, object]:
    """The first arguments of a kernel that maps one tensor to another."""
    data: Tensor = given["input"]
    return {"input": data, "output": given["output"], "count": data.size}
