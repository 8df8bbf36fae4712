"""Fixed ceilings for one result."""

from dataclasses import dataclass
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.text import count
from kbench.config.options import KERNELS, kernels_name
from kbench.result.record import Result


@dataclass(frozen=True)
class Budget:
    max_cycles: int | None = None  # in the result's own measure
    max_arena: int | None = None

    def overruns(self, result: Result) -> list[str]:
        """A sentence for each ceiling that the result is above."""
        found = []
        if self.max_cycles is not None and result.cycles > self.max_cycles:
            found.append(
                f"one inference takes {count(result.cycles)} {result.measure}, "
                f"and --max-cycles is {self.max_cycles:,}"
            )
        if self.max_arena is None:
            return found
        if result.arena_bytes is None:
            raise InputError(
                "--max-arena cannot be checked, since the log does not give the arena's use; "
                "have the firmware print it, or leave the option out"
            )
        if result.arena_bytes > self.max_arena:
            found.append(
                f"the arena takes {result.arena_bytes:,} bytes, "
                f"and --max-arena is {self.max_arena:,}"
            )
        return found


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
