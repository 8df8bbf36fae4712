"""The result file. It keeps raw samples; statistics are derived on reading."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr, replace

from kbench.base import display, storage
from kbench.base.destinations import RESULT, Destination, write_product
from kbench.base.files import PathLike, read_limited
from kbench.base.measures import Measure
from kbench.base.text import count, plural
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.layer_names import layer_name
from kbench.result.arena_map import ArenaMap
from kbench.result.build_facts import ArenaSource, InputInfo, ModelInfo, OperatorWeights, Repacking
from kbench.result.counts import Count
from kbench.result.explanation import Explanation
from kbench.result.program import Program
from kbench.result.provenance import Provenance
from kbench.result.setup import Setup
from kbench.target.placement import RegionUse

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1
MAX_RESULT_BYTES = 2**30

Oracle = Literal["interpreter", "reference", "file"]


class TensorInfo(Struct, frozen=True):
    name: str
    dtype: str
    shape: tuple[int, ...]
    constant: bool = False


class Decline(Struct, frozen=True):
    """Why a set or a folder of kernels did not take an operator."""

    kernels: str
    reason: str
    is_promised: bool = True  # so that it fails --require-kernels


class FloorBasis(Struct, frozen=True, kw_only=True):
    """The work that an operator cannot be spared, and the most of it that fits in a cycle."""

    macs: Count
    bytes: Count
    macs_per_cycle: Annotated[float, Meta(ge=0)]
    bytes_per_cycle: Annotated[float, Meta(ge=0)]


class Op(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One operator of the profiled inference. `cycles` includes its `children`."""

    index: Count
    op: str
    cycles: Count
    samples: tuple[Count, ...] = ()  # its count in each of several profiled inferences
    macs: Count | None = None
    live_bytes: Count | None = None  # of the tensors that are alive during it
    floor_cycles: Count | None = None  # the least that the core's multipliers and memory allow
    floor_bound: Literal["arithmetic", "memory"] | None = None
    floor_basis: FloorBasis | None = None
    inputs: tuple[TensorInfo, ...] = ()
    outputs: tuple[TensorInfo, ...] = ()
    kernel: str | None = None  # a set, a file, `tflm` or `registered`; or a library's function
    function: str | None = None  # the library's, where `kernel` is `tflm` or `registered`
    declined: str | None = None  # why a faster kernel did not take it
    declines: tuple[Decline, ...] = ()  # the same, from each member of the stack
    weights_in: dict[str, Count] = {}  # its bytes in each region, where weights are spread
    counters: dict[str, Count] = {}  # the target's further counters, by name
    entries: Count | None = None  # of a region: how often it was entered
    explanation: Explanation | None = None
    children: tuple["Op", ...] = ()
    name: str = ""  # its layer's, as the model's author gave it

    def __post_init__(self) -> None:
        # Here, so that results which were stored without names have them too.
        if self.outputs and not self.name:
            weights = "".join(tensor.name for tensor in self.inputs[1:2] if tensor.constant)
            force_setattr(self, "name", layer_name(self.op, self.outputs[0].name, weights))

    def __repr__(self) -> str:
        return f"<Op {self.index} {self.op}: {self.cycles:,}>"

    @property
    def label(self) -> str:
        """Its type, and then its layer's name if it has one."""
        return f"{self.op} {self.name}" if self.name else self.op

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Op"]]:
        """This operator and all below it, each with its depth."""
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)


class _Located(Struct, frozen=True):
    subgraph: Count
    index: Count
    op: str

    @property
    def name(self) -> str:
        where = f" in subgraph {self.subgraph}" if self.subgraph else ""
        return f"operator {self.index}{where} ({self.op})"


class Fallback(_Located, frozen=True):
    """An operator that the chosen kernels left to the reference one."""

    reason: str


class Assignment(_Located, frozen=True):
    """Which kernel ran an operator that the chosen kernels have a claim on."""

    kernels: str  # the member of the stack, or else `reference`, `tflm` or `registered`
    kernel: str
    declines: tuple[Decline, ...] = ()


class ProfilerCost(Struct, frozen=True):
    """What timing one operator adds to the inference, and how much of that is in the operator."""

    per_operator: Count
    inside_operator: Count


class Expectation(Struct, frozen=True, kw_only=True):
    """This run's counts over those of the result that `expect` named."""

    source: str
    measure: Measure  # of that result
    is_per_instruction: bool
    ratio: float | None
    operator_ratios: tuple[float | None, ...] = ()


class OutputValue(Struct, frozen=True, kw_only=True):
    """One output of the model, as the image computed it."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    crc32: Count  # of all its bytes
    values: tuple[int | float | None, ...] | None = None  # of a small one; null is not finite


class Deviation(Struct, frozen=True):
    """How far the quantised outputs that differ are from what they were checked against."""

    elements: Count  # that differ
    compared: Count  # all the elements of those outputs
    steps: Count  # the largest difference


class Statistics(Struct, frozen=True):
    count: int
    min: int
    median: float
    mean: float
    max: int
    deviation: float


class Result(Struct, frozen=True, kw_only=True):
    """One measurement. Every count in it is in the unit that `measure` names."""

    format_version: Literal[1]
    measure: Measure
    cycles: Count | Annotated[float, Meta(ge=0)]
    iterations: tuple[Count, ...] = ()
    ops: tuple[Op, ...] = ()
    ops_are_types: bool = False  # the log had only a sum for each type of operator
    outputs: Literal["match", "mismatch", "unchecked"] = "unchecked"
    outputs_reason: str | None = None
    mismatch_index: Count | None = None
    checked_against: tuple[Oracle, ...] = ()
    tolerance: Count = 0
    deviation: Deviation | None = None
    output_values: tuple[OutputValue, ...] = ()
    arena_bytes: Count | None = None
    arena_size: Count | None = None
    arena_map: ArenaMap | None = None
    tflm_arena_bytes: Count | None = None
    tflm_arena_source: ArenaSource | None = None
    stack_bytes: Count | None = None
    setup_cycles: Count | None = None
    first_cycles: Count | None = None
    warmup: Count | None = None
    clock_hz: Annotated[float, Meta(gt=0)] | None = None
    timer_hz: Count | None = None  # the rate of the board's timer, whose ticks are the counts
    profiler_cost: ProfilerCost | None = None
    sections: dict[str, Count] = {}
    memory: tuple[RegionUse, ...] = ()
    model: ModelInfo | None = None
    input: InputInfo | None = None
    target: str | None = None
    isa: str | None = None
    runner: str | None = None
    runtime: str | None = None
    kernels: str | None = None
    kernel_stack: tuple[str, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    fast_operators: Count | None = None
    outside_fast_path: Annotated[float, Meta(ge=0, le=1)] | None = None
    fallbacks: tuple[Fallback, ...] = ()
    repacking: Repacking | None = None
    operator_weights: tuple[OperatorWeights, ...] = ()
    vector_share: Annotated[float, Meta(ge=0, le=1)] | None = None
    compiler: str | None = None
    flags: tuple[str, ...] = ()
    timing: dict[str, Count] = {}
    tools: dict[str, str] = {}
    build_id: str | None = None
    log: str | None = None
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # those of `notes` that say why a log's count may be wrong
    may_be_cut: bool = False  # the log ends early, or nothing proves that it does not
    setup: Setup | None = None
    provenance: Provenance | None = None
    budgets: tuple[str, ...] = ()  # the options that held it to one, met or not
    shortfalls: tuple[str, ...] = ()
    expectation: Expectation | None = None
    program: Program | None = None  # of `kbench sim`, whose `cycles` are the whole program's
    explanation: Explanation | None = None

    def __repr__(self) -> str:
        subject = " on ".join(filter(None, [self.name, self.target]))
        return (
            f"<Result of {subject or 'a log'}: {count(self.cycles)} {self.measure}, "
            f"{plural(len(self.ops), 'operator')}, outputs {self.outputs}>"
        )

    def _repr_html_(self) -> str:
        return display.cell_html("Result", self)

    @property
    def name(self) -> str | None:
        """Of the model or the program."""
        subject = self.model or self.program
        return subject.name if subject else None

    @property
    def inference(self) -> "Result":
        """What `ops` are the parts of: this, or the profile that a whole program printed."""
        program = self.program
        if not (program and program.log_measure and self.ops):
            return self
        return replace(self, cycles=program.log_cycles or 0, measure=program.log_measure)

    @property
    def failures(self) -> tuple[str, ...]:
        """Why the command would exit with status 1: wrong outputs, or a gate that was not met."""
        if self.outputs != "mismatch":
            return self.shortfalls
        return f"output mismatch: {self.outputs_reason}", *self.shortfalls

    @property
    def statistics(self) -> Statistics | None:
        """Of the timed inferences. `deviation` is the sample standard deviation."""
        if not (samples := self.iterations):
            return None
        deviation = statistics.stdev(samples) if len(samples) > 1 else 0.0
        centre = median(samples), statistics.fmean(samples)
        return Statistics(len(samples), min(samples), *centre, max(samples), deviation)

    @property
    def has_fast_path(self) -> bool:
        """Whether any kernels but the reference ones were asked for."""
        return self.kernels not in (None, REFERENCE_KERNELS)

    @property
    def remainder(self) -> float:
        """The part of the inference that no operator accounts for."""
        if samples := self.remainder_samples:  # medians do not add up
            return median(samples)
        return self.cycles - sum(op.cycles for op in self.ops)

    @property
    def remainder_samples(self) -> tuple[int, ...]:
        """The remainder of each inference, where several were profiled."""
        sums = summed_samples(self.ops)
        if len(sums) != len(self.iterations):
            return ()
        return tuple(total - part for total, part in zip(self.iterations, sums, strict=True))

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each of `ops`, so that the `cycles` column counts nothing twice."""
        from kbench.result.frames import operator_frame

        return operator_frame(self.inference)

    def to_json(self) -> str:
        return storage.to_json(self)

    def save(self, path: PathLike) -> None:
        write_product(Destination("the result", Path(path), RESULT), self.to_json())


def summed_samples(ops: Sequence[Op]) -> tuple[int, ...]:
    """What the operators took together in each inference, if all have as many samples."""
    if len({len(op.samples) for op in ops}) != 1:
        return ()
    return tuple(map(sum, zip(*(op.samples for op in ops), strict=True)))


def median(samples: tuple[int, ...]) -> int | float:
    low, high = statistics.median_low(samples), statistics.median_high(samples)
    return (low + high) / 2 if (low + high) % 2 else (low + high) // 2


def load(path: PathLike) -> Result:
    """Opens a result file that `--json` or `Result.save` wrote."""
    return decode_result(read_result_bytes(Path(path)), path)


def read_result_bytes(path: Path) -> bytes:
    return read_limited(path, "result file", MAX_RESULT_BYTES)


def decode_result(data: bytes, name: PathLike) -> Result:
    """`name` is what an error calls the file."""
    return storage.from_json(data, Result, FORMAT_VERSION, f"result file {name}")
