"""The platform, script and hooks that make Renode into a target.

No path goes into them: Renode runs in their folder, and finds everything there by a fixed name.
"""

import re
from collections.abc import Iterable

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder.elf import Elf
from kbench.runners.renode.memory_fence import Span, fence_code, fenced_spans, itcm_spans, merged
from kbench.target.encodings import ENCODINGS
from kbench.target.spec import Target

SCRIPT = "run.resc"
IMAGE = "image.elf"
OUTCOME = "outcome.json"

_PAGE = 4096


def renode_files(target: Target, elf: Elf, log_name: str) -> dict[str, bytes]:
    has_header = target.halt_traits.has_header
    hooks = fill(
        "renode_hooks.py",
        target=target,
        log=elf.symbol("kbench_log") if target.console.is_buffer else None,
        status_address=elf.symbol("_ret" if has_header else "tohost").address,
        status_words=4 if has_header else 1,
        fence=fence_code(fenced_spans(target), itcm_spans(target)),
        entry=elf.entry,
        linger=elf.symbol("Linger").address if target.lingers else None,
        fence_address=elf.symbol("__stack_start").address,
        log_name=log_name,
        outcome_name=OUTCOME,
    )
    script = fill("renode.resc", is_board=False, has_relay=False)
    return {"platform.repl": platform(target), SCRIPT: script, "hooks.py": hooks}


def check_console(target: Target) -> None:
    if target.console.is_own and not target.console.renode_model:
        raise InputError(
            f"Renode does not know the UART of target {target.name}; set `console.renode_model` "
            "to one of its UART classes, such as AxiUartLite"
        )


def platform(
    target: Target, more_memory: Iterable[Span] = (), relay_isa: str | None = None
) -> bytes:
    """With `relay_isa`, it has the relay's core and devices too."""
    check_console(target)
    letters, *named = target.isa.split("_")
    named += target.partial_extensions
    embedded = re.findall(r"zve(\d+)", target.isa)
    element_bits = 64 if "v" in target.extensions else max(map(int, embedded), default=0)
    if element_bits and "v" not in target.extensions:
        letters += "v"  # with Zve alone, Renode's VLEN is 512 and cannot be set
    return fill(
        "renode.repl",
        target=target,
        cpu_type="_".join([letters, *(name for name in named if not name.startswith("zvl"))]),
        element_bits=element_bits,
        illegal=_illegal_patterns(target),
        memories=merged([*((r.origin, r.end) for r in target.memory), *more_memory], _PAGE),
        relay_isa=relay_isa,
        uart=target.uart if relay_isa or not target.relay else None,
    )


def _illegal_patterns(target: Target) -> list[str]:
    """Renode has only whole extensions, so it is told to trap on the part that the core lacks."""
    return [
        "".join(str(e.match >> n & 1) if e.mask >> n & 1 else "x" for n in range(31, -1, -1))
        for e in ENCODINGS
        if e.extensions[0] in target.partial_extensions
        and e.name not in target.core_traits.extra_instructions
        and set(e.extensions).isdisjoint(target.extensions)
    ]
