"""Whether two runs computed the same thing."""

from kbench.base.digests import digest_of_values
from kbench.base.text import plural, printable
from kbench.comparison.record import OutputChange
from kbench.result.record import OutputValue, Result
from kbench.result.setup import HASH_DIGITS


def compare_outputs(base: Result, new: Result) -> OutputChange:
    if obstacle := _obstacle(base, new):
        return OutputChange("unknown", obstacle)
    before, after = base.output_values, new.output_values
    if outputs_digest(base) == outputs_digest(new):
        return OutputChange("same", "the outputs are the same on the same input")
    # A result does not say whether its model keeps state, so any model may. With no warm-up,
    # the inference that is checked follows the timed ones.
    runs = [(result.warmup or 1) + len(result.iterations) for result in (base, new)]
    if runs[0] != runs[1]:
        return OutputChange(
            "incomparable",
            f"the outputs differ, but BASE ran {plural(runs[0], 'inference')} and NEW "
            f"{runs[1]:,}, which changes those of a model that keeps state; measure both with "
            "the same --warmup, --iterations and --profile",
        )
    if len(before) != len(after):
        how = f"BASE has {plural(len(before), 'output')} and NEW has {len(after):,}"
    else:
        pairs = zip(before, after, strict=True)
        changed = [(old, now) for old, now in pairs if _content(old) != _content(now)]
        how = _difference(*changed[0])
        how += f", and {len(changed) - 1:,} more changed" if len(changed) > 1 else ""
    said = f"the outputs changed on the same input, to digest {outputs_digest(new)}: {how}"
    return OutputChange("changed", said)


def ran_other_parts(base: Result, new: Result) -> bool:
    return bool(base.setup and new.setup and base.setup.options.only != new.setup.options.only)


def outputs_digest(result: Result) -> str:
    return digest_of_values([_content(value) for value in result.output_values])[:HASH_DIGITS]


def _content(value: OutputValue) -> tuple[object, ...]:
    """Without the name, which a converter changes freely."""
    return value.dtype, value.shape, value.crc32


def _obstacle(base: Result, new: Result) -> str | None:
    for side, result in (("BASE", base), ("NEW", new)):
        if not (result.output_values and result.input):
            return f"{side} does not record its outputs; measure it again with `kbench run`"
    if base.input and new.input and base.input.sha256 != new.input.sha256:
        return "the inputs differ; give both runs the same --input"
    if ran_other_parts(base, new):
        return "the runs are of different operators; give both the same --only"
    return None


def _difference(old: OutputValue, now: OutputValue) -> str:
    name = f"`{printable(now.name)}`" if now.name else "an output"
    if (old.dtype, old.shape) != (now.dtype, now.shape):
        return f"{name} was {old.dtype} {list(old.shape)} and is {now.dtype} {list(now.shape)}"
    before, after = old.values or (), now.values or ()
    pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
    unequal = [(a, b) for a, b in pairs if a != b]
    if not unequal:
        return f"{name} has another checksum"
    steps = [abs(a - b) for a, b in unequal if a is not None and b is not None]
    size = f", by up to {max(steps):g}" if len(steps) == len(unequal) else ""
    return f"{name} differs in {len(unequal):,} of {plural(len(after), 'element')}{size}"
