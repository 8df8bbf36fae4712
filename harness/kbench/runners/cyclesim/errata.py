"""Words the places at which the real core would not have done as the simulator did."""

from collections import defaultdict
from collections.abc import Sequence

from kbench.builder.elf import Elf
from kbench.target.spec import Target

_PLACES_NAMED = 3


def describe_errata(met: Sequence[tuple[str, int]], elf: Elf, target: Target) -> list[str]:
    """A warning for each erratum in `met`, which holds names and addresses."""
    if not met:
        return []
    addresses = defaultdict(list)
    for name, pc in met:
        addresses[name].append(pc)
    lines = elf.source_lines(pc for _, pc in met)

    def place(pc: int) -> str:
        [function] = elf.functions_at(pc)
        line = f"{lines[pc][0]}:{lines[pc][1]}, " if pc in lines else ""
        return f"in {function} ({line}pc {pc:#010x})" if function else f"at {line}pc {pc:#010x}"

    core, warnings = target.timed_core, []
    for name, pcs in addresses.items():
        places = ", ".join(map(place, pcs[:_PLACES_NAMED]))
        rest = f" and at {len(pcs) - _PLACES_NAMED:,} more" if len(pcs) > _PLACES_NAMED else ""
        warnings.append(
            f"On the real {core.title}, {core.errata.get(name, name)}. "
            f"This run followed the specification {places}{rest}."
        )
    return warnings
