"""What the model computed and what that was checked against, worded once for every report."""

from kbench.base.text import plural
from kbench.model.graph import format_shape
from kbench.result.record import OutputValue, Result

_ORACLES = {
    "interpreter": "Google's interpreter",
    "reference": "the reference kernels",
    "file": "the expected output",
}
_MOST_OUTPUTS, _MOST_VALUES = 4, 12


def match_sentence(result: Result) -> str:
    # A result that does not say is from when there was only the interpreter.
    oracles = " and ".join(_ORACLES[name] for name in result.checked_against or ["interpreter"])
    if not result.tolerance:
        return f"match {oracles}"
    found = result.deviation
    how = (
        f"{found.elements:,} of {found.compared:,} elements differ, by up to {found.steps:,}"
        if found
        else "no element differs"
    )
    return f"match {oracles} within {plural(result.tolerance, 'step')}: {how}"


def value_lines(result: Result) -> list[tuple[str, str]]:
    outputs = result.output_values
    lines = [(f"Output {n}", _shown(output)) for n, output in enumerate(outputs[:_MOST_OUTPUTS])]
    if (rest := len(outputs) - _MOST_OUTPUTS) > 0:
        lines.append(("More outputs", f"{rest:,}, in the result file"))
    return lines


def _shown(output: OutputValue) -> str:
    head = f"{format_shape(output.shape)} {output.dtype}, CRC-32 {output.crc32:08x}"
    if not output.values:
        return head
    words = [
        "non-finite"
        if value is None
        else f"{value:.5g}"
        if isinstance(value, float)
        else str(value)
        for value in output.values[:_MOST_VALUES]
    ]
    return f"{head}: {' '.join(words)}{' ...' if len(output.values) > _MOST_VALUES else ''}"
