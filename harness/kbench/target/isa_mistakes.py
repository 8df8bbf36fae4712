"""Says in words what is wrong with an ISA string."""

import re

_EXAMPLE = "rv32imc_zicsr_zifencei"
_LETTERS = "iemafdgqlcbkjtpvnhsu"  # all that the specification has named or reserved


def isa_mistake(isa: str) -> str | None:
    """`isa` is in lower case."""
    if found := re.match(r"rv(64|128)", isa):
        return f"kbench builds only for 32-bit cores, and this is RV{found[1]}; give an RV32 ISA"
    if isa.startswith("rv32e"):
        return "kbench's firmware needs all 32 registers, and RV32E has 16; give an RV32I core"
    if not re.match(r"rv32[ig]", isa):
        return f"an ISA begins with rv32i or rv32g; write it like {_EXAMPLE}"
    letters, *named = isa.removeprefix("rv32").split("_")
    if re.search(r"\d", letters):
        return f"its single letters take no version numbers; write it like {_EXAMPLE}"
    if odd := re.match(rf"[{_LETTERS}]*([^a-z]|[orwy])", letters):
        return f"{odd[1]!r} is no extension; write it like {_EXAMPLE}"
    if bad := [name for name in named if not re.fullmatch(r"[a-z][a-z0-9]*", name)]:
        what = f"{bad[0]!r} is no extension" if bad[0] else "it has an underscore too many"
        return f"{what}; write it like {_EXAMPLE}"
    if not re.fullmatch(r"[a-z]+", letters):
        return f"underscores part its longer names; write it like {_EXAMPLE}"
    return None
