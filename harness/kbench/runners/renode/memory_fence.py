"""Machine code that makes every address outside a target's map fault, by locked PMP entries.

Renode by itself reads 0 from such an address and drops writes to it.
"""

import itertools
from collections.abc import Collection, Iterable

from kbench.base.errors import InputError
from kbench.target.spec import UART_BYTES, Target

Span = tuple[int, int]  # start, end

_MAX_SPANS = 7  # with the gaps around them they fill the 16 entries

_PMPCFG0, _PMPADDR0 = 0x3A0, 0x3B0
_LOCKED_TOP_OF_RANGE, _READ_WRITE_EXECUTE, _READ_EXECUTE = 0x88, 0x07, 0x05
_T0, _T1 = 5, 6
_JUMP_TO_T1 = _T1 << 15 | 0x67


def merged(spans: Iterable[Span], grain: int) -> list[Span]:
    """`spans` widened to whole grains, in order, and joined where they touch."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        start, end = start - start % grain, end + -end % grain
        if joined and start <= joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def mapped_spans(target: Target, more: Iterable[Span] = ()) -> list[Span]:
    spans = [*((region.origin, region.end) for region in target.memory), *more]
    if target.console.address is not None:
        spans.append((target.console.address, target.console.address + UART_BYTES))
    return merged(spans, 4)


def itcm_spans(target: Target) -> list[Span]:
    """What the core can read and run, but not write."""
    return [(r.origin, r.end + -r.end % 4) for r in target.memory if target.is_itcm(r)]


def fenced_spans(target: Target, more: Iterable[Span] = ()) -> list[Span]:
    """The mapped spans, cut where their rights change."""
    return cut_at(mapped_spans(target, more), itcm_spans(target))


def check_spans(target: Target, spans: list[Span]) -> None:
    if len(spans) > _MAX_SPANS:
        raise InputError(
            f"Renode cannot run target {target.name}: its regions and console make more than "
            f"{_MAX_SPANS} separate address ranges; leave out a region"
        )


def cut_at(spans: list[Span], parts: Collection[Span]) -> list[Span]:
    """`spans`, with each of `parts` that lies within one as a span of its own."""
    edges = sorted({edge for span in (*spans, *parts) for edge in span})
    pieces = itertools.pairwise(edges)
    return [piece for piece in pieces if any(start <= piece[0] < end for start, end in spans)]


def fence_code(spans: list[Span], read_only: Collection[Span] = ()) -> list[int]:
    """The instructions, which end in a jump to t1."""
    entries: list[tuple[int, int]] = []  # each range's top, and its rights
    reached = 0
    for start, end in spans:
        if start > reached:
            entries.append((start, 0))
        entries.append((end, _READ_EXECUTE if (start, end) in read_only else _READ_WRITE_EXECUTE))
        reached = end
    if reached < 2**32:
        entries.append((2**32, 0))

    code = []
    for index, (top, _) in enumerate(entries):
        code += _write_csr(_PMPADDR0 + index, top >> 2)
    settings = bytes(_LOCKED_TOP_OF_RANGE | rights for _, rights in entries)
    for index in range(0, len(settings), 4):
        four = int.from_bytes(settings[index : index + 4], "little")
        code += _write_csr(_PMPCFG0 + index // 4, four)
    return [*code, _JUMP_TO_T1]


def _load_t0(value: int) -> list[int]:
    lui = (value + 0x800) & 0xFFFFF000 | _T0 << 7 | 0x37
    addi = (value & 0xFFF) << 20 | _T0 << 15 | _T0 << 7 | 0x13
    return [lui, addi]


def _write_csr(number: int, value: int) -> list[int]:
    return [*_load_t0(value), number << 20 | _T0 << 15 | 0x1073]
