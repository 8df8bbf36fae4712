"""`--require-kernels`: a run fails if an operator missed the fast path."""

from pathlib import Path

from kbench.errors import InputError
from kbench.options import KERNELS, kernels_name
from kbench.result.record import Result


def check_name(required: str | None) -> None:
    if required is not None and required not in KERNELS and not Path(required).is_dir():
        raise InputError(
            f"--require-kernels is {required!r}; give rvv or the folder of your kernels"
        )


def shortfalls(result: Result, required: str) -> list[str]:
    name = kernels_name(required)
    if result.kernels != name:
        used = result.kernels or "TFLM's own"
        return [f"the kernels are {used}, not {name}; add --kernels {required}"]
    found = [f"{fallback.name} fell back: {fallback.reason}" for fallback in result.fallbacks]
    is_unused = not found and name != "reference" and not result.fast_operators
    return [f"no operator ran on the {name} kernels"] if is_unused else found
