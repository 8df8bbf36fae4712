"""Finds where a target's `board` and `counter` tables disagree with its source or other keys."""

import re

from kbench.target.board import FUNCTIONS, PREFIX, Board
from kbench.target.spec import Target


def in_own_console(target: Target) -> str | None:
    console, supplies = target.console, target.board.supplies if target.board else set()
    if target.relay and (target.relay.console.is_own or target.relay.console.renode_model):
        return "a relay runs on another core than `board.source`; give it a UART that kbench knows"
    if not console.is_own:
        if console.renode_model:
            return f"a {console.kind} console has no `console.renode_model`; remove it"
        if named := sorted(supplies & {"put", "get"}):
            return f'`board.source` has {PREFIX}{named[-1]}; set `console.kind = "own"` to use it'
    elif "put" not in supplies:
        return f"a console of kind own needs {PREFIX}put; define it in a `board.source`"
    elif "get" not in supplies and console.two_way and target.is_board:
        return f"the board cannot hear; define {PREFIX}get, or set `console.two_way = false`"
    return None


def in_board_source(target: Target) -> str | None:
    if (board := target.board) is None:
        return None
    known = ", ".join(PREFIX + name for name in FUNCTIONS)
    if unknown := sorted(board.supplies - set(FUNCTIONS)):
        return f"{board.source} has {PREFIX}{unknown[0]}, which nothing calls; choose from {known}"
    if not board.supplies:
        return f"{board.source} supplies nothing; define any of {known}"
    return _in_own_counter(board)


def _in_own_counter(board: Board) -> str | None:
    if "counter" not in board.supplies:
        if board.counter or board.counter_bits or board.timer_hz:
            return f"`board` describes a counter; define {PREFIX}counter in {board.source}"
    elif not board.counter:
        return f'say what {PREFIX}counter counts: set `board.counter` to "cycles" or "timer"'
    elif not board.counter_bits:
        return f"say where {PREFIX}counter wraps: set `board.counter_bits`, such as to 32 or 64"
    elif board.counter == "timer" and not board.timer_hz:
        return "a timer's ticks mean nothing without their rate; set `board.timer_hz`"
    elif board.counter != "timer" and board.timer_hz:
        return "a counter of cycles runs at `clock_hz`; remove `board.timer_hz`"
    return None


def in_counters(target: Target) -> str | None:
    for counter in target.counter:
        if counter.index is None:
            return (
                f"`counter.csr` is {counter.csr!r}; choose minstret, instret, or one of "
                "mhpmcounter3 to 31 or hpmcounter3 to 31"
            )
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,31}", counter.title):  # it goes into C++
            return (
                f"`counter.name` is {counter.name!r}; begin with a letter, and use at most 32 "
                "letters, digits and _"
            )
        if counter.event is not None and counter.selector is None:
            return f"{counter.csr} has no event selector; remove its `counter.event`"
    if len({counter.title for counter in target.counter}) < len(target.counter):
        return "two counters share a `counter.name`; name them apart"
    if len({counter.index for counter in target.counter}) < len(target.counter):
        return "two counters have one `counter.csr`, which counts one thing at a time; remove one"
    return None
