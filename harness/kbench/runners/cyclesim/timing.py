"""The parameters of the timing model: its data file, the target's wait states, and overrides."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence

from kbench.base import resources
from kbench.base.errors import InputError
from kbench.target.spec import Target

WAIT_STATES = "wait_states"
_LARGEST = 100_000

Overrides = Mapping[str, int | str] | Sequence[str]


def defaults(target: Target) -> dict[str, int]:
    """By `SECTION.KEY`, and `REGION.wait_states`. Empty for a core that has no model."""
    if target.timing is None:
        return {}
    sections = tomllib.loads((resources.SIM / f"cores/{target.timing}/timing.toml").read_text())
    found = {f"{name}.{key}": v for name, section in sections.items() for key, v in section.items()}
    if not target.timed_core.has_wait_states:
        return found
    return found | {f"{region.name}.{WAIT_STATES}": region.wait_states for region in target.memory}


def with_overrides(target: Target, overrides: Overrides) -> dict[str, int]:
    """`overrides` is a mapping, or words of the form KEY=VALUE."""
    found = defaults(target)
    words = [overrides] if isinstance(overrides, str) else overrides
    if isinstance(words, Mapping):
        words = [f"{key}={value}" for key, value in words.items()]
    for word in words:
        key, _, value = (part.strip() for part in word.partition("="))
        if not found:
            raise InputError(
                f"target {target.name} has no timing model for --timing to change; "
                "use kelvin-timed or a coralnpu target"
            )
        if key not in found:
            close = difflib.get_close_matches(key, found, cutoff=0.4) or list(found)[-3:]
            raise InputError(f"--timing has no key {key!r}; the nearest are {', '.join(close)}")
        if not (value.isascii() and value.isdigit() and len(value) < 9 and int(value) <= _LARGEST):
            raise InputError(f"--timing {word}: give {key}=N, a whole number up to {_LARGEST:,}")
        found[key] = int(value)
    return found


def describe(target: Target, timing: Mapping[str, int]) -> list[str]:
    """Notes on what a reader would not assume."""
    usual = defaults(target)
    changed = [f"{key}={value}" for key, value in timing.items() if value != usual[key]]
    on_bus = [
        f"{region.name} ({timing[f'{region.name}.{WAIT_STATES}']} wait states)"
        for region in target.memory
        if f"{region.name}.{WAIT_STATES}" in timing and not region.tightly_coupled
    ]
    caveat = target.timed_core.caveat
    notes = [caveat.format(timing=timing)] if caveat else []
    if changed:
        notes.append(f"Timing was changed from the RTL's: {', '.join(changed)}.")
    if on_bus:
        notes.append(f"Modelled as on {target.core_traits.bus}: {', '.join(on_bus)}.")
    return notes
