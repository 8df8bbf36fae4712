"""Fixed ceilings for one result."""

from dataclasses import dataclass

from kbench.errors import InputError
from kbench.result.record import Result
from kbench.text import count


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
