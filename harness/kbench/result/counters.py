"""Gives operators the target's further counters, and says which of them cannot be believed."""

from collections.abc import Iterator

from msgspec.structs import replace

from kbench.log.readout import Readout
from kbench.result.record import Op


def with_counters(ops: tuple[Op, ...], readout: Readout) -> tuple[Op, ...]:
    kept = {n: rows for n, rows in readout.counters.items() if any(rows) and len(rows) == len(ops)}
    if not kept:
        return ops
    return tuple(
        replace(op, counters={name: rows[at] for name, rows in kept.items()})
        for at, op in enumerate(ops)
    )


def notes_on_counters(ops: tuple[Op, ...], readout: Readout) -> Iterator[str]:
    for name in readout.lacked_counters:
        yield f"Counter {name} has no column: using its CSR traps, so this core or runner lacks it."
    for name, rows in readout.counters.items():
        if len(rows) != len(ops):
            yield f"Counter {name} has no column: its rows are not those of the profile."
        elif not any(rows):
            yield (
                f"Counter {name} has no column, since it stood still: this core or runner lacks "
                "it, mcountinhibit stops it, or its event never happened."
            )
    if (bits := readout.counter_bits) and bits < 64:
        seconds = f" ({2**bits / readout.timer_hz:,.4g} s)" if readout.timer_hz else ""
        yield (
            f"The counter has {bits} bits. kbench allows for its wrapping, but a span of "
            f"{2**bits:,} counts{seconds} or more between two readings would come out short."
        )
