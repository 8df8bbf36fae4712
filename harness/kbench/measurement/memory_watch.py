"""Finds a run's true stack, and whether it overflowed that or wrote past its arena.

The firmware's paint shows only what was written, and a frame may be written in part. The compiler's
frames show all that could be taken, also by a function that never runs. Where the two leave a doubt
that matters, cyclesim runs the same image and watches the stack pointer.
"""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import RunError
from kbench.builder.elf import Elf
from kbench.builder.linker_script import GUARD_BYTES
from kbench.builder.stack_depth import CallGraph, Chain
from kbench.log.failures import RAISE_STACK, WROTE_PAST_ARENA
from kbench.log.readout import Readout
from kbench.log.session import Session
from kbench.runners.capture import Capture
from kbench.runners.cyclesim.job import Outcome
from kbench.runners.cyclesim.stack_watch import rehearse, stack_span
from kbench.runners.outcome import Watched
from kbench.target.spec import Target

_SEARCH_SECONDS = 20  # for the instruction behind a stray write
_DOUBT_BYTES = 256  # a smaller disagreement is not worth a second run
# Calls through a pointer, one inside another: an operator, and perhaps a subgraph's and a hook.
_LIKELY_POINTERS, _MOST_POINTERS = 1, 3


class MemoryWatch:
    """Of one run. Each method raises RunError for a fault that it finds."""

    def __init__(self, elf: Elf, target: Target, timeout: float) -> None:
        self._elf, self._target, self._timeout = elf, target, timeout
        self._stack = stack_span(elf)

    def foresee(self) -> None:
        """Before a runner that cannot stop at an overflow, which may wreck all that reports it."""
        if self._most.depth <= len(self._stack) and not self._unbounded:
            return
        self._refuse(self._rehearsal, None)
        if self._depth is None and (chain := self._likely).depth > len(self._stack):
            raise RunError(
                f"the stack would overflow in {self._graph.name(chain.owner)}, whose frame is "
                f"{chain.largest_frame:,} bytes: by the compiler's frames the calls take "
                f"{chain.depth:,} bytes, and the stack has {len(self._stack):,}; {RAISE_STACK}"
            )

    def blame(self, capture: Capture, session: Session, is_simulated: bool) -> None:
        """After a run that failed."""
        self._refuse(capture.watched, capture.log)
        # Where the simulator stopped the run, the firmware had no chance to look at its paint.
        was_stopped = is_simulated and capture.failure and not (session.error or session.trap)
        if session.error not in ("stack", "arena") and not was_stopped:
            return
        start = self._stack.start if session.error == "stack" else self._arena_end
        self._refuse(self._guarded(start), capture.log)
        if session.error == "stack":
            # With no simulator's word for it, the frames may still rule out an overflow.
            is_bounded = self._most.depth < len(self._stack) and not self._unbounded
            if is_bounded:
                raise RunError(self._stray_write(start, None), capture.log)
            if self._depth is None and self._unbounded:
                name = self._graph.name(self._unbounded[0])
                raise RunError(
                    f"the stack overflowed, perhaps in {name}, whose use of it depends on its "
                    f"data; {RAISE_STACK}",
                    capture.log,
                )
        if session.error == "arena":
            raise RunError(self._stray_write(start, None), capture.log)

    def settle(self, capture: Capture, seen: Readout) -> Readout:
        """After a run that reported: its readout, with the true stack."""
        if (painted := seen.stack) is None:
            return seen
        if capture.watched:
            depth = capture.watched.stack
        elif self._is_in_doubt(painted):
            self._refuse(self._rehearsal, capture.log)
            if (depth := self._depth) is None:
                return self._by_frames(seen, painted)
        else:
            return seen
        if depth is not None and painted > depth:  # something wrote below the stack pointer
            lowest = self._stack.stop - painted
            self._refuse(self._guarded(lowest), capture.log)
            raise RunError(self._stray_write(lowest, None), capture.log)
        return replace(seen, stack=depth)

    def _is_in_doubt(self, painted: int) -> bool:
        may_hide = min(self._likely.depth - painted, self._likely.largest_frame) > _DOUBT_BYTES
        is_unexplained = painted > self._most.depth + _DOUBT_BYTES
        return (
            may_hide
            or is_unexplained
            or bool(self._unbounded)
            or self._most.depth > len(self._stack)
        )

    def _by_frames(self, seen: Readout, painted: int) -> Readout:
        if self._likely.depth <= painted:
            return seen
        note = (
            f"The stack's figure is from the compiler's frames, of which the run wrote {painted:,} "
            f"bytes. The largest is that of {self._graph.name(self._likely.owner)}."
        )
        return replace(seen, stack=self._likely.depth, notes=(*seen.notes, note))

    @cached_property
    def _graph(self) -> CallGraph:
        return CallGraph(self._elf, self._target)

    @cached_property
    def _likely(self) -> Chain:
        return self._graph.deepest(_LIKELY_POINTERS)

    @cached_property
    def _most(self) -> Chain:
        return self._graph.deepest(_MOST_POINTERS)

    @cached_property
    def _unbounded(self) -> list[int]:
        return self._graph.unbounded()

    @cached_property
    def _rehearsal(self) -> Outcome | None:
        progress.step("Watching the stack on cyclesim")
        return rehearse(self._elf, self._target, self._timeout)

    @property
    def _depth(self) -> int | None:
        """The most that the stack pointer took, if cyclesim ran the image to its end."""
        outcome = self._rehearsal
        return outcome.stack if outcome and not outcome.fault(self._elf, self._target) else None

    @property
    def _arena_end(self) -> int:
        return self._elf.section_span(".arena").stop

    def _guarded(self, start: int) -> Outcome | None:
        progress.step("Looking for a stray write on cyclesim")
        if start in self._stack:
            end = min(start + GUARD_BYTES, (start + self._stack.stop) // 2)  # short of live frames
        else:
            end = next((s.address for s in self._elf.symbols() if s.name == "__guard_end"), start)
        if end <= start:
            return None
        seconds = min(self._timeout, _SEARCH_SECONDS)
        return rehearse(self._elf, self._target, seconds, range(start, end))

    def _refuse(self, outcome: Watched | None, log: Path | None) -> None:
        if outcome and outcome.stop == "stack-overflow":
            raise RunError(self._overflow(outcome), log)
        if outcome and outcome.stop == "stray-write":
            raise RunError(self._stray_write(outcome.address, outcome), log)

    def _overflow(self, outcome: Watched) -> str:
        graph, where = self._graph, ""
        if (last := graph.function_at(outcome.pc)) is not None:
            # The function that crosses the limit may be a small one, below the culprit.
            callers = graph.callers(graph.function_at(outcome.registers["x"][1] - 1) or last)
            culprit = max(
                (last, *sorted(callers)), key=lambda f: (f in self._unbounded, graph.frame(f).size)
            )
            frame = graph.frame(culprit)
            where = f" in {graph.name(culprit)}, " + (
                "whose frame grows as it runs"
                if frame.is_dynamic
                else "which is recursive"
                if culprit in self._unbounded
                else f"whose frame is {frame.size:,} bytes"
            )
        return (
            f"the stack overflowed{where}: the run takes at least {outcome.stack:,} bytes, and the "
            f"stack has {len(self._stack):,}; {RAISE_STACK}"
        )

    def _stray_write(self, address: int, outcome: Watched | None) -> str:
        writer = "a kernel"
        if outcome:
            function, caller = self._elf.functions_at(outcome.pc, outcome.registers["x"][1] - 1)
            # A C library's memset or memcpy only does as it is told.
            is_library = (
                function and caller and function.lstrip("_").startswith(("mem", "compiler_rt"))
            )
            writer = f"{function}, called from {caller}," if is_library else function or writer
        if address in self._stack and self._arena_end != self._stack.start:
            return (
                f"{writer} wrote to {address:#010x}, in the unused part of the stack, which "
                "follows the static variables; check its indices"
            )
        at = (
            f" ({address - self._arena_end:,} bytes after it, pc {outcome.pc:#010x})"
            if outcome
            else ""
        )
        return WROTE_PAST_ARENA.format(writer=writer, at=at)
