"""Writes the simulator's job file and reads its outcome. sim/engine/job.h describes both."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from kbench.base.errors import InputError
from kbench.builder.elf import Elf
from kbench.runners.cyclesim import custom_run, host
from kbench.runners.cyclesim.timing import WAIT_STATES
from kbench.target.board import PREFIX
from kbench.target.custom_hardware import Opcode
from kbench.target.spec import UART_BYTES, Target
from kbench.target.uarts import CLOCK_TABLE_BYTES

EXTENSIONS = ("m", "f", "zbb", "zve32x", "zve32f")
_PARTS = ("zmmul", "zaamo", "zalrsc", "zca", "zcf")  # of M, A and C
_ALWAYS = ("zicsr", "zifencei")
_OUTCOME = "outcome"
_WORDED = ("erratum", "reason")  # the outcome's lines that are not all numbers
_MPAUSE = struct.pack("<I", 0x08000073)
_RETURN = struct.pack("<I", 0x00008067)
_STAND_IN_DATA = UART_BYTES - 1  # of a UART of the user's, and far from its own registers

_FAULTS = {
    "illegal": "illegal instruction, or one that the simulated core lacks,",
    "ebreak": "ebreak",
    "ecall": "environment call",
    "fetch-fault": "instruction fetch fault at address {address:#010x}",
    "load-fault": "load access fault at address {address:#010x}",
    "store-fault": "store access fault at address {address:#010x}",
    "stack-overflow": "stack overflow",
    "misaligned": "misaligned load or store at address {address:#010x}",
    "stray-write": "stray write to address {address:#010x}",
}


@dataclass(frozen=True)
class Outcome:
    stop: str
    pc: int
    address: int
    instructions: int
    cycles: int
    registers: Mapping[str, tuple[int, ...]]  # x, f and v, as words
    dumps: tuple[tuple[int, ...], ...]
    marks: tuple[tuple[int, ...], ...]  # the cycle, and the instructions and vector ones so far
    errata: tuple[tuple[str, int], ...] = ()  # the name of each that was met, and where
    tohost: int = 0  # the word that stopped the program, if one did
    reason: str = ""  # why the core refused to go on, if it did
    stack: int | None = None  # the most bytes that the stack pointer took, if the job has a stack
    skipped: tuple[int, ...] | None = None  # the instructions and cycles before the job's `from`

    def fault(self, elf: Elf, target: Target) -> str | None:
        """What stopped the program, unless it halted."""
        if self.stop not in (*_FAULTS, "refused"):
            return None
        function, caller = elf.functions_at(self.pc, self.registers["x"][1] - 1)
        where = f"in {function}" if function else f"after a call from {caller}" if caller else "at"
        if self.stop == "refused":
            return f"the run stopped {where} (pc {self.pc:#010x}): {self.reason}"
        cause = _FAULTS[self.stop].format(address=self.address)
        itcms = (region for region in target.memory if target.is_itcm(region))
        if self.stop == "store-fault" and any(r.origin <= self.address < r.end for r in itcms):
            cause += ", in the ITCM, to which the core cannot store,"
        trap = f"the firmware trapped: {cause} {where} (pc {self.pc:#010x})"
        opcode = int.from_bytes(elf.read(self.pc, 1)) & 0x7F
        if self.stop == "illegal" and opcode in get_args(Opcode):
            return f"{trap}; the target has no `instruction` table for the opcode {opcode:#04x}"
        if self.stop in ("load-fault", "store-fault") and str(function).startswith(PREFIX):
            return f"{trap}; cyclesim has no device but the UART, so model it in a `device` table"
        return trap


def obstacle(target: Target) -> str | None:
    """Why the simulator cannot be this target."""
    if target.console.is_instructions and not target.timed_core.has_log_instructions:
        return "it has log instructions only as Kelvin"
    if target.has_own_counter:
        return "it has no model of the counter that `board.source` reads"
    if counters := [each.csr for each in target.counter if each.csr != "minstret"]:
        return f"it has no {', '.join(counters)} for a `counter` to read"
    if target.clear_mcountinhibit:
        return "it has no mcountinhibit for `clear_mcountinhibit` to clear"
    if lacked := unsimulated_extensions(target):
        return f"it has no {', '.join(lacked)} extension"
    return None


def unsimulated_extensions(target: Target) -> list[str]:
    known = (*EXTENSIONS, *_PARTS, *_ALWAYS, "a", "c")
    return [name for name in target.extensions if name not in known and not name.startswith("zvl")]


def way_round(target: Target) -> str | None:
    """What to do about the `obstacle`, where another runner may not be the cure."""
    if not target.has_own_counter:
        return None
    cure = "for a prediction, copy the target file and remove its `board` keys"
    if target.console.is_own:
        cure += ', then give `console` only its `address` and `kind = "ns16550"`'
    return cure


def untimed_reason(target: Target) -> str | None:
    """Why the target's timing model cannot time its ISA."""
    core = target.timed_core
    if lacked := [name for name in target.extensions if name in core.lacks]:
        return f"{core.title} has no {' or '.join(lacked)} extension, so it has no cycles to model"
    return None


def _extensions(target: Target) -> list[str]:
    """As the simulator names them."""
    names = set(target.extensions)
    if "a" in names:
        names |= {"zaamo", "zalrsc"}
    if "c" in names:
        names |= {"zca", "zcf"} if "f" in names else {"zca"}
    if "zcf" in names:
        names.add("zca")
    return [name for name in (*EXTENSIONS, *_PARTS) if name in names]


def write_job(
    folder: Path,
    elf: Elf,
    target: Target,
    timing: Mapping[str, int],
    dumps: Sequence[tuple[int, int]] = (),
    more: Sequence[str] = (),
) -> list[str | Path]:
    """Gives the command, to be run in `folder`. `dumps` are addresses and counts of words."""
    lines = [
        *(f"extension {name}" for name in _extensions(target)),
        f"vlen {target.vlen}",
        *parameter_lines(target, timing),
        *_machine(target, timing),
        *custom_run.job_lines(folder, target),
        *_program(folder, elf, target),
        *(f"dump {address} {words}" for address, words in dumps),
        *more,
    ]
    (folder / "job").write_text("\n".join(lines) + "\n")
    return [host.program(), "job", _OUTCOME]


def parameter_lines(target: Target, timing: Mapping[str, int]) -> list[str]:
    """The core and its parameters, if the target has a timing model."""
    lines = [f"parameter {key} {value}" for key, value in timing.items() if WAIT_STATES not in key]
    return [f"core {target.timing}", *lines] if target.timing else []


def _machine(target: Target, timing: Mapping[str, int]) -> Iterator[str]:
    for region in target.memory:
        wait = timing.get(f"{region.name}.{WAIT_STATES}", 0)
        size = min(region.size, 2**32 - 16)
        is_on_bus, is_itcm = not region.tightly_coupled, target.is_itcm(region)
        yield f"region {region.origin} {size} {is_on_bus:d} {wait} {is_itcm:d}"
        if region.end <= (alias := target.timed_core.uncached_alias):
            yield f"alias {region.origin + alias}"
    console = target.console
    if console.clock_table:  # an empty one, since a fault would end the run
        yield f"region {console.clock_table} {CLOCK_TABLE_BYTES} 1 0 0"
    if console.address is not None and (uart := console.device):
        data, status = console.address + uart.data, console.address + uart.status * console.stride
        data += _STAND_IN_DATA * console.is_own
        yield f"uart {console.address} {UART_BYTES} {data} {status} {uart.idle}"


def _program(folder: Path, elf: Elf, target: Target) -> Iterator[str]:
    symbols = {symbol.name: symbol for symbol in elf.symbols()}
    segments = elf.segments()
    if target.lingers and "Linger" in symbols:  # where a board's image would wait for its host
        segments.append((symbols["Linger"].address, _MPAUSE))
    if setter := symbols.get("kbench_set_start_csrs"):  # of CSRs that the simulator may lack
        segments.append((setter.address, _RETURN))
    if target.console.is_own and (stand_in := symbols.get("kbench_stand_in_uart")):
        register = (target.console.address or 0) + _STAND_IN_DATA
        segments.append((stand_in.address, struct.pack("<I", register)))
    for number, (address, data) in enumerate(segments):
        if not any(r.origin <= address and address + len(data) <= r.end for r in target.memory):
            raise InputError(
                f"the program has {len(data):,} bytes at {address:#010x}, outside the memory of "
                f"target {target.name}; give the --target that it was linked for"
            )
        (folder / f"segment{number}").write_bytes(data)
        yield f"load {address} segment{number}"
    yield f"entry {elf.entry}"
    if not target.halt_traits.has_header and "tohost" in symbols:
        yield f"tohost {symbols['tohost'].address}"
    if target.console.is_buffer and (log := symbols.get("kbench_log")):
        yield f"log {log.address} {log.size - 4}"


def read_outcome(folder: Path) -> Outcome | None:
    """None if the simulator did not get as far as writing one."""
    if not (folder / _OUTCOME).exists():
        return None
    stop, *lines = (line.split() for line in (folder / _OUTCOME).read_text().splitlines())
    rows = [(key, tuple(map(int, values))) for key, *values in lines if key not in _WORDED]
    found = dict(rows)
    return Outcome(
        stop=stop[1],
        pc=found["pc"][0],
        address=found["address"][0],
        instructions=found["instructions"][0],
        cycles=found["cycles"][0],
        registers={key: found[key] for key in "xfv"},
        dumps=tuple(values for key, values in rows if key == "dump"),
        marks=tuple(values for key, values in rows if key == "mark"),
        errata=tuple((line[1], int(line[2])) for line in lines if line[0] == "erratum"),
        tohost=found["tohost"][0] if "tohost" in found else 0,
        reason="".join(" ".join(line[1:]) for line in lines if line[0] == "reason"),
        stack=found["stack"][0] if "stack" in found else None,
        skipped=found.get("skipped"),
    )
