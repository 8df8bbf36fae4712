"""A result's operators as the rows of a table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from kbench.base.errors import InputError
from kbench.model.operator_facts import facts_of

if TYPE_CHECKING:
    import pandas

_MAX_COUNT = 2**63 - 1  # what a column of int64 holds
_COLUMNS = {
    "index": "Int64",
    "op": "str",
    "kind": "str",
    "name": "str",
    "input_shape": "str",
    "output_shape": "str",
    "cycles": "int64",
    "macs": "Int64",
    "live_bytes": "Int64",
    "kernel": "str",
    "declined": "str",
}
# Those that are added here or in a CSV, and which a counter of the same name must not replace.
_LATER_COLUMNS = (
    "weights_in", "layer", "result", "model", "target", "runner", "runtime", "kernels", "outputs",
    "notes",
)  # fmt: skip


# `Result.to_dataframe` calls this module, which therefore cannot import the record's classes.
class _Tensor(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> Sequence[int]: ...
    @property
    def constant(self) -> bool: ...


class _Operator(Protocol):
    @property
    def index(self) -> int: ...
    @property
    def op(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def cycles(self) -> int: ...
    @property
    def macs(self) -> int | None: ...
    @property
    def live_bytes(self) -> int | None: ...
    @property
    def inputs(self) -> Sequence[_Tensor]: ...
    @property
    def outputs(self) -> Sequence[_Tensor]: ...
    @property
    def kernel(self) -> str | None: ...
    @property
    def declined(self) -> str | None: ...
    @property
    def weights_in(self) -> Mapping[str, int]: ...
    @property
    def counters(self) -> Mapping[str, int]: ...


class _Profile(Protocol):
    @property
    def measure(self) -> str: ...
    @property
    def cycles(self) -> float: ...
    @property
    def ops(self) -> Sequence[_Operator]: ...
    @property
    def ops_are_types(self) -> bool: ...


def tensor_name(op: _Operator) -> str:
    """Of its first output, whole, as the converter wrote it."""
    return op.outputs[0].name if op.outputs else ""


def shapes(op: _Operator) -> tuple[str, str]:
    """The shapes of the operator's first varying input and first output."""
    inputs = [t for t in op.inputs if t.dtype != "resource" and not t.constant]
    outputs = [t for t in op.outputs if t.dtype != "resource"]
    if position := facts_of(op.op).data:  # what comes before it may vary too
        inputs = list(op.inputs[position : position + 1])
    first, second = (
        "x".join(map(str, found[0].shape or (1,))) if found else "" for found in (inputs, outputs)
    )
    return first, second


def regions_text(regions: Mapping[str, int]) -> str:
    return ", ".join(f"{nbytes:,} bytes in {name}" for name, nbytes in regions.items())


def counter_names(ops: Sequence[_Operator]) -> list[str]:
    return list(dict.fromkeys(name for op in ops for name in op.counters))


def check_counts(ops: Sequence[_Operator]) -> None:
    for op in ops:
        if (
            max(op.index, op.cycles, op.macs or 0, op.live_bytes or 0, *op.counters.values())
            > _MAX_COUNT
        ):
            raise InputError("the result has a count past 63 bits; measure it again")


def operator_frame(result: _Profile) -> "pandas.DataFrame":
    """A sum over a type of operator has the `kind` "type", and no index."""
    import pandas  # slow to load, and the terminal needs only the rest of this module

    check_counts(result.ops)
    kind = "type" if result.ops_are_types else "operator"
    rows = [
        (
            None if result.ops_are_types else op.index,
            op.op,
            kind,
            tensor_name(op),
            *shapes(op),
            op.cycles,
            op.macs,
            op.live_bytes,
            op.kernel or "",
            op.declined or "",
        )
        for op in result.ops
    ]
    # As objects first, since a column with gaps would pass through floats and lose digits.
    frame = pandas.DataFrame(rows, columns=list(_COLUMNS), dtype=object).astype(_COLUMNS)
    frame = frame.assign(
        share=frame["cycles"].astype(float) / (result.cycles or float("nan")),
        cycles_per_mac=(frame["cycles"] / frame["macs"].where(frame["macs"] > 0)).astype(float),
        measure=result.measure,
    )
    regions = [" ".join(op.weights_in) for op in result.ops]
    frame = frame.assign(weights_in=regions) if any(regions) else frame
    for name in counter_names(result.ops):
        column = f"counter.{name}" if name in frame or name in _LATER_COLUMNS else name
        frame[column] = pandas.array([op.counters.get(name) for op in result.ops], dtype="Int64")
    return frame.assign(layer=pandas.Series([op.name for op in result.ops], dtype="str"))
