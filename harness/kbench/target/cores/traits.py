"""What kbench needs to know of a core."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from kbench.target.ceilings import Ceilings


@dataclass(frozen=True)
class Upgrade:
    words: str
    timing: Mapping[str, int | str]  # as --timing takes them


@dataclass(frozen=True, kw_only=True)
class Core:
    title: str = "the core"
    timing: str | None = None  # its timing model, unless the target names another
    bus: str = "the bus"  # what reaches the memory that is not tightly coupled
    has_itcm: bool = False
    # Whether a host sees its stores only after Kelvin's `flushat` or `flushall`.
    needs_flushes: bool = False
    has_log_instructions: bool = False
    has_kelvin_simd: bool = False
    allows_misaligned: bool = False  # loads and stores; RISC-V lets a core trap on them
    may_round_mtvec: bool = False  # down to as much as 256 bytes, as Ibex does
    may_have_mcountinhibit: bool = False
    uncached_alias: int = 0  # what is added to an address to go around the data cache
    has_wait_states: bool = True  # or else its model has one latency for all memory
    caveat: str | None = None  # what every modelled result must say
    lacks: tuple[str, ...] = ()  # of the extensions that cyclesim executes
    # What it has of an extension that it lacks as a whole, and that a compiler cannot be told of.
    extra_instructions: tuple[str, ...] = ()
    # What it does against the specification, and the cure, by the name that cyclesim gives that.
    errata: Mapping[str, str] = field(default_factory=dict)
    divides_low: bool = False  # whether a float quotient or root can be one step low
    has_data_cache: bool = False
    simd_bytes: int = 0  # the width of its own vector registers, where they are not RVV's
    # The timing parameters that advice may change: each cache's size, and the memory's latency.
    caches: Mapping[str, str] = field(default_factory=dict)
    memory_latency: str | None = None
    # Other changes that a designer could make, given the parameters' values.
    upgrades: Callable[[Mapping[str, int]], Iterable[Upgrade]] = lambda _timing: ()
    ceilings: type[Ceilings] | None = None  # without them, its operators get no floor
