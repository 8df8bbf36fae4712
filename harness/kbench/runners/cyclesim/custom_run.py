"""Puts the user's models of custom hardware into a job, and tells how they fared in it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kbench.base.text import printable
from kbench.builder.elf import Elf
from kbench.runners.cyclesim.custom_build import library_of
from kbench.target.custom_hardware import Unit
from kbench.target.spec import Target

PRINTED = "printed"  # this and the next are as sim/engine/foreign_code.h names them
_FAILURE = "failure"
_PATIENCE_SECONDS = 10
_QUOTED_CHARACTERS = 300


def job_lines(folder: Path, target: Target) -> Iterator[str]:
    for number, unit in enumerate(target.custom_units):
        (folder / f"model{number}.so").symlink_to(library_of(unit, target).path)
        yield f"{unit.key} {' '.join(map(str, unit.place))} {unit.cycles} ./model{number}.so"


def patience_line(timeout: float) -> str:
    """A model that hangs is found before the run's own time is up."""
    return f"patience {round(1000 * min(_PATIENCE_SECONDS, timeout / 2))}"


def identities(target: Target) -> dict[str, str]:
    """A hash of each model's sources and headers. Raises unless they compile."""
    return {unit.title: library_of(unit, target).digest for unit in target.custom_units}


def failure(folder: Path, target: Target, elf: Elf) -> str | None:
    """For a run that left no outcome."""
    if not (units := target.custom_units):
        return None
    number, pc, phrase = (_text(folder / _FAILURE) or "-1 -1 ").split(" ", 2)
    if number == "-1":
        return f"the simulator ended in mid-run; {_names(units)} may have damaged its memory"
    when = "as it was loaded or unloaded"
    if pc != "-1":
        [function] = elf.functions_at(int(pc))
        when = f"when called from {function or 'the program'} (pc {int(pc):#010x})"
    last = "".join(f'; the last line printed was "{_quoted(line)}"' for line in _lines(folder)[-1:])
    return f"{when}, the model {units[int(number)].name} {printable(phrase)}{last}"


def timeout_advice(target: Target) -> str:
    """A program that polls its hardware waits for as long as the model says."""
    units = target.custom_units
    return f"; if the program waits for {_names(units)}, check that it finishes" if units else ""


def printed_warnings(folder: Path, target: Target) -> list[str]:
    if not (lines := _lines(folder)):
        return []
    more = f", and {len(lines) - 1:,} more line{'s' * (len(lines) > 2)}" if lines[1:] else ""
    names = _names(target.custom_units)
    return [f'{names[0].upper()}{names[1:]} printed "{_quoted(lines[0])}"{more}.']


def describe(target: Target) -> list[str]:
    """Notes on what a reader would not assume."""
    if not (units := target.custom_units):
        return []
    titles = ", ".join(unit.title for unit in units)
    if target.timing:
        return [
            f"The cycles of the custom hardware are as you modelled them, in {titles}. "
            "It may beat the core's limits, so no operator has a floor."
        ]
    return [
        f"This target counts instructions, so each call of {titles} counts as one, whatever its "
        "`cycles`. A target with a timing model counts those."
    ]


def _names(units: Sequence[Unit]) -> str:
    return "the model " + " or ".join(dict.fromkeys(unit.name for unit in units))


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _lines(folder: Path) -> list[str]:
    return [line for line in _text(folder / PRINTED).splitlines() if line.strip()]


def _quoted(line: str) -> str:
    return printable(line.strip()[-_QUOTED_CHARACTERS:])
