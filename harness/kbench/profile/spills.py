"""Finds the instructions that move a register to or from the stack."""

import re
from collections.abc import Mapping
from typing import Literal

from kbench.profile.disassembly import Code

Spill = Literal["store", "reload"]

_SCALAR = re.compile(r"f?([ls])[bhwd]u?")
_WHOLE_VECTORS = re.compile(r"v([ls])[1248]r(e\d+)?\.v")
_KINDS: dict[str, Spill] = {"s": "store", "l": "reload"}


def spills(code: Mapping[int, Code]) -> dict[int, Spill]:
    """Among one function's instructions. A local array that is indexed has none."""
    found: dict[int, Spill] = {}
    frame = {"sp"}
    # A vector access has no offset, so its slot's address is first worked out in a register.
    derived: set[str] = set()
    for pc, (mnemonic, operands, _) in sorted(code.items()):
        if not operands:
            continue
        base = operands[-1].partition("(")[2].removesuffix(")")
        scalar, vector = _SCALAR.fullmatch(mnemonic), _WHOLE_VECTORS.fullmatch(mnemonic)
        if (access := scalar or vector) and (base in frame or (vector and base in derived)):
            found[pc] = _KINDS[access[1]]
        if (access and access[1] == "s") or code[pc].target is not None:
            continue
        written, *read = operands
        if mnemonic in ("add", "addi", "sub", "mv") and not (frame | derived).isdisjoint(read):
            derived.add(written)
        else:
            derived.discard(written)
        if (written, mnemonic, read[:1]) == ("s0", "addi", ["sp"]) and _is_frame_top(code, read[1]):
            frame.add("s0")
    return found


def _is_frame_top(code: Mapping[int, Code], offset: str) -> bool:
    """A frame pointer is the stack pointer from before the prologue."""
    return any(each.text == f"addi sp, sp, -{offset}" for each in code.values())
