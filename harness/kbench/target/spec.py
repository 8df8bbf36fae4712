"""The schema of a target file. docs/reference/targets.md describes each key."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr, replace

from kbench.target.board import Board, Counter, StartCsr
from kbench.target.cores import CORES, TIMING_MODELS, Core, inferred_core
from kbench.target.custom_hardware import Device, Instruction, Unit
from kbench.target.encodings import extensions_of, with_implied
from kbench.target.halts import HALTS, Halt
from kbench.target.uarts import OWN, UARTS, Uart

FORMAT_VERSION = 1
HEADER_BYTES = 64  # of Kelvin's output header
UART_BYTES = 0x100  # enough for the registers of every kind
CONTROL_BYTES = 0x10  # of the block through which a relay starts the core
LOADER_BYTES = 0x2000  # the resident loader, with its stack
_BAUD_TOLERANCE = 0.03  # of the rate, which is about what a receiver forgives
LOG_PLACEHOLDERS = ("log_address", "log_size", "log_end", "log_file")  # for a log in memory
PLACEHOLDERS = ("elf", "bin", "entry", "isa", "folder", *LOG_PLACEHOLDERS)
PLACEHOLDER = re.compile(r"\{(\w+)\}")

Address = Annotated[int, Meta(ge=0, lt=2**32)]
Hertz = Annotated[int, Meta(gt=0, lt=2**32)]
LoadMethod = Literal["serial", "command", "manual"]
Content = Literal["code", "data", "weights", "arena"]
Preset = Literal["kelvin_sim", "core_sim"]
Text = Annotated[str, Meta(pattern=r"^[^\x00]+$")]

if TYPE_CHECKING:
    ConsoleKind = str
    CoreName = str
    HaltName = str
    TimingModel = str
else:  # so that a file is held to the names in each table
    ConsoleKind = Literal[(*UARTS, "kelvin", "buffer", OWN)]
    CoreName = Literal[tuple(CORES)]
    HaltName = Literal[tuple(HALTS)]
    TimingModel = Literal[tuple(TIMING_MODELS)]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Region(_Table, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$(?!\n)")]
    origin: Annotated[int, Meta(ge=0, lt=2**32, multiple_of=16)]
    size: Annotated[int, Meta(gt=0, le=2**32)]
    holds: tuple[Content, ...] = ("code", "data", "weights", "arena")
    tightly_coupled: bool = False  # for the timing model; other memory is on the bus
    wait_states: Annotated[int, Meta(ge=0, le=100_000)] = 0

    @property
    def end(self) -> int:
        return self.origin + self.size


class Console(_Table, frozen=True, kw_only=True):
    kind: ConsoleKind
    address: Address | None = None  # of a UART
    size: Annotated[int, Meta(ge=256, lt=2**30)] | None = None  # of a buffer
    baud: Annotated[int, Meta(ge=50, le=2**24)] = 115200
    clock_hz: Hertz | None = None  # the UART's own; without it the divisor is left as it is
    clock_table: Annotated[int, Meta(gt=0, lt=2**32 - 16, multiple_of=16)] | None = None
    stride: Literal[1, 4] = 1  # bytes from one register of an ns16550 to the next
    two_way: bool = True  # whether the board hears the host
    dtr: bool = True  # whether the host asserts this modem line while the port is open
    rts: bool = True
    renode_model: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$(?!\n)")] | None = None

    @property
    def device(self) -> Uart | None:
        if self.is_own:  # of which kbench knows no register
            return Uart(data=0, status=0, idle=0, renode_model=self.renode_model or "")
        return UARTS.get(self.kind)

    @property
    def is_own(self) -> bool:
        """Whether it is a UART that the target's `board.source` drives."""
        return self.kind == OWN

    @property
    def is_buffer(self) -> bool:
        """Whether the log stays in memory, for the host to fetch."""
        return self.kind == "buffer"

    @property
    def is_instructions(self) -> bool:
        """Whether it prints by Kelvin's log instructions, which only simulators hear."""
        return self.kind == "kelvin"


class Relay(_Table, frozen=True, kw_only=True):
    """A host core that starts the benchmarked one, and forwards its log to a UART."""

    console: Console
    core_memory: Address  # where the host core sees the other's memory
    control: Address  # the other's control block


class Loader(_Table, frozen=True, kw_only=True):
    """Where the resident loader lives on a board that has no relay: outside every region."""

    origin: Annotated[int, Meta(ge=0, lt=2**32, multiple_of=16)]
    size: Annotated[int, Meta(ge=LOADER_BYTES, le=2**20, multiple_of=16)] = LOADER_BYTES

    @property
    def region(self) -> Region:
        return Region(name="loader", origin=self.origin, size=self.size, holds=())


class Load(_Table, frozen=True, kw_only=True):
    """How an image gets onto the board."""

    method: LoadMethod | None = None
    preset: Literal["nexus_loader", "opentitantool", "openocd"] | None = None
    arguments: tuple[Text, ...] = ()
    values: dict[str, Text] = {}  # for placeholders of the user's or the preset's own


class Command(_Table, frozen=True, kw_only=True):
    """An outside simulator."""

    preset: Preset | None = None
    arguments: tuple[Text, ...] = ()
    measure: Literal["instructions", "modelled cycles", "cycles"] | None = None
    failure_lines: tuple[Text, ...] = ()
    success_line: Text | None = None
    note: Text | None = None


class Target(_Table, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    isa: Annotated[str, Meta(pattern=r"^rv32[ig][a-z]*(_[a-z][a-z0-9]*)*$(?!\n)")]
    abi: Literal["ilp32", "ilp32f", "ilp32d"] = "ilp32"
    vlen: Literal[64, 128, 256, 512, 1024] = 128
    runner: Literal["spike", "renode", "cyclesim", "serial", "command", Preset]
    halt: HaltName
    stack_bytes: Annotated[int, Meta(ge=512, le=2**30, multiple_of=16)] = 16384
    console: Console
    memory: Annotated[tuple[Region, ...], Meta(min_length=1)]  # fastest first
    core: CoreName | None = None  # inferred, if it is left out
    timing: TimingModel | None = None  # what cyclesim times it by; the core's, if it is left out
    parameters: dict[str, dict[str, int | str]] = {}  # of that timing model, by section and key
    clear_mcountinhibit: bool = False  # for a core whose mcycle is stopped after reset
    start_csr: tuple[StartCsr, ...] = ()
    command: Command | None = None
    relay: Relay | None = None
    loader: Loader | None = None
    load: Load = Load()
    board: Board | None = None
    counter: tuple[Counter, ...] = ()  # those that a profile reads besides
    clock_hz: Hertz | None = None  # the core's
    instruction: tuple[Instruction, ...] = ()
    device: tuple[Device, ...] = ()
    unconfirmed: tuple[Text, ...] = ()  # keys, such as `relay.control`, whose values are guesses

    def __post_init__(self) -> None:
        force_setattr(self, "core", self.core or inferred_core(self.halt, self.timing))
        force_setattr(self, "timing", self.timing or self.core_traits.timing)

    @property
    def core_traits(self) -> Core:
        return CORES[str(self.core)]

    @property
    def timed_core(self) -> Core:
        """The core that cyclesim is, for this target."""
        return CORES[TIMING_MODELS[self.timing] if self.timing else "generic"]

    @property
    def custom_units(self) -> tuple[Unit, ...]:
        return (*self.instruction, *self.device)

    def with_models_moved(self, move: Callable[[str], str | Path]) -> "Target":
        """`move` gives each path in the tables of custom hardware its new place."""
        return replace(
            self,
            instruction=tuple(unit.moved(move) for unit in self.instruction),
            device=tuple(unit.moved(move) for unit in self.device),
        )

    @property
    def placeless(self) -> "Target":
        """The same wherever its models lie."""
        return self.with_models_moved(lambda path: Path(path).name)

    @property
    def halt_traits(self) -> Halt:
        return HALTS[self.halt]

    @property
    def uart(self) -> Console | None:
        """The UART at which a host computer hears this target, if there is one."""
        console = self.relay.console if self.relay else self.console
        return None if console.address is None else console

    @property
    def uart_key(self) -> str:
        return "relay.console" if self.relay else "console"

    @property
    def is_board(self) -> bool:
        return bool(self.uart and (self.runner == "serial" or self.relay or self.loader))

    @property
    def lingers(self) -> bool:
        """Whether an image, when it is done, listens to the UART in place of halting."""
        return self.is_board and not self.relay and self.console.two_way

    @property
    def relay_spans(self) -> list[tuple[int, int]]:
        """Where the relay's core sees the other's memory, its control block and the UART."""
        if not self.relay:
            return []
        parts = (
            (self.relay.core_memory, self.code_region.size),
            (self.relay.control, CONTROL_BYTES),
            (self.relay.console.address or 0, UART_BYTES),
        )
        return [(start, start + size) for start, size in parts]

    @property
    def has_own_counter(self) -> bool:
        return bool(self.board and self.board.counter)

    @property
    def timer_hz(self) -> int | None:
        """The rate of the timer that is read in place of a count of cycles, if one is."""
        return self.board.timer_hz if self.board else None

    @property
    def counts_per_second(self) -> int | None:
        return self.timer_hz or self.known_clock_hz

    @property
    def without_board_text(self) -> "Target":
        """The same before and after an edit to the board's source, and fit to be passed around."""
        return replace(self, board=self.board and replace(self.board, text="", headers={}))

    @property
    def known_clock_hz(self) -> int | None:
        return None if "clock_hz" in self.unconfirmed else self.clock_hz

    @property
    def has_vectors(self) -> bool:
        return any(name == "v" or name.startswith("zve") for name in self.extensions)

    @property
    def has_float_vectors(self) -> bool:
        return not {"v", "zve32f", "zve64f", "zve64d"}.isdisjoint(self.extensions)

    @property
    def has_floats(self) -> bool:
        return self.has_float_vectors or not {"f", "d"}.isdisjoint(self.extensions)

    @property
    def code_region(self) -> Region:
        return next(region for region in self.memory if "code" in region.holds)

    def is_itcm(self, region: Region) -> bool:
        """Whether it is the core's instruction memory, to which the core itself cannot store."""
        is_for_code = "code" in region.holds and {"data", "arena"}.isdisjoint(region.holds)
        return self.core_traits.has_itcm and region.tightly_coupled and is_for_code

    @property
    def header_address(self) -> int | None:
        """Where Kelvin's hosts look for the output header. Other hosts look up `_ret`."""
        return self.code_region.end - HEADER_BYTES if self.halt_traits.header_in == "code" else None

    @property
    def partial_extensions(self) -> list[str]:
        """Those that `isa` lacks, and of which the core has some instructions."""
        whole = with_implied(self.extensions)
        return [e for e in extensions_of(self.core_traits.extra_instructions) if e not in whole]

    @property
    def extensions(self) -> tuple[str, ...]:
        """`m`, `zicsr` and so on: all that the ISA string adds to RV32I."""
        letters, *named = self.isa.removeprefix("rv32").split("_")
        if "g" in letters:
            letters, named = letters.replace("g", "mafd"), [*named, "zicsr", "zifencei"]
        return tuple(dict.fromkeys([*letters.removeprefix("i"), *named]))


def divisor(target: Target) -> int | None:
    """What makes the UART run at its baud rate: 0 to leave it as it is, and None if nothing can."""
    uart = target.uart
    is_guess = f"{target.uart_key}.clock_hz" in target.unconfirmed
    if is_guess or not (uart and uart.clock_hz and uart.device and uart.device.divisor):
        return 0
    value, rate = uart.device.divisor(uart.clock_hz, uart.baud)
    least = uart.device.least_divisor_to_receive if uart.two_way else 1
    is_close = abs(rate / uart.baud - 1) <= _BAUD_TOLERANCE
    return value if least <= value < 2**16 and is_close else None
