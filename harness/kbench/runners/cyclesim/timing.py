"""The parameters of the timing model: its data file, the target's own values, and overrides."""

from collections.abc import Mapping, Sequence

from kbench.base.errors import InputError
from kbench.target.parameters import Parameter, by_dotted_key, parameters_of, unknown_key
from kbench.target.spec import Target

WAIT_STATES = "wait_states"
TIMED_TARGETS = "kelvin-timed or a coralnpu or vexriscv target"

Overrides = Mapping[str, int | str] | Sequence[str]


def known(target: Target) -> dict[str, Parameter]:
    """By `SECTION.KEY`, and `REGION.wait_states`. Empty for a core that has no model."""
    if target.timing is None:
        return {}
    regions = target.memory if target.timed_core.has_wait_states else ()
    waits = {f"{region.name}.{WAIT_STATES}": Parameter(region.wait_states) for region in regions}
    return {**parameters_of(target.timing), **waits}


def defaults(target: Target) -> dict[str, int]:
    own = by_dotted_key(target.parameters)
    return {key: each.read(own.get(key, each.default)) or 0 for key, each in known(target).items()}


def with_overrides(target: Target, overrides: Overrides) -> dict[str, int]:
    """`overrides` is a mapping, or words of the form KEY=VALUE."""
    found, parameters = defaults(target), known(target)
    words = [overrides] if isinstance(overrides, str) else overrides
    if isinstance(words, Mapping):
        words = [f"{key}={value}" for key, value in words.items()]
    for word in words:
        key, _, text = (part.strip() for part in word.partition("="))
        if not found:
            raise InputError(
                f"target {target.name} has no timing model for --timing to change; "
                f"use {TIMED_TARGETS}"
            )
        if key not in found:
            raise InputError(f"--timing {unknown_key(key, found)}")
        if (value := parameters[key].read(text)) is None:
            raise InputError(f"--timing {word}: {parameters[key].wanted(key)}")
        found[key] = value
    return found


def describe(target: Target, timing: Mapping[str, int]) -> list[str]:
    """Notes on what a reader would not assume."""
    usual, parameters = defaults(target), known(target)
    changed = [f"{key}={parameters[key].shown(v)}" for key, v in timing.items() if v != usual[key]]
    on_bus = [
        f"{region.name} ({timing[f'{region.name}.{WAIT_STATES}']} wait states)"
        for region in target.memory
        if f"{region.name}.{WAIT_STATES}" in timing and not region.tightly_coupled
    ]
    caveat = target.timed_core.caveat
    notes = [caveat.format(timing=timing)] if caveat else []
    if changed:
        whose = "target's" if target.parameters else "RTL's"
        notes.append(f"Timing was changed from the {whose}: {', '.join(changed)}.")
    if on_bus:
        notes.append(f"Modelled as on {target.core_traits.bus}: {', '.join(on_bus)}.")
    return notes
