"""The licence, and the note of the set-up that made an export."""

import shlex
from pathlib import Path

from kbench.base import resources
from kbench.base.templates import fill
from kbench.base.text import printable
from kbench.config.options import chosen, table
from kbench.exports.record import Contents, Job
from kbench.version import __version__

_SCHEDULE = ("iterations", "repeat")


def papers(plan: Job, name: str, contents: Contents) -> dict[str, bytes]:
    setup = plan.setup
    facts = {
        "Model": f"{plan.source.name}, SHA-256 {setup.model}",
        "Target": f"{plan.target.name}, {plan.target.isa}, {plan.target.abi}",
        "Compiler": plan.toolchain.version(),
        **{
            f"Your start-up code must set in CSR {each.number:#x}": f"the bits {each.bits:#x}"
            for each in plan.target.start_csr
        },
        **contents.facts,
        **{f"SHA-256 of {path}": sha for path, sha in (setup.sources or {}).items()},
    }
    note = fill(
        "export/README.md",
        name=name,
        version=__version__,
        command=printable(shlex.join(_command(plan, name))),
        facts={printable(key): printable(value) for key, value in facts.items()},
        usage=contents.usage,
    )
    return {"LICENSE": resources.LICENCE.read_bytes(), "README.md": note}


def _command(plan: Job, name: str) -> list[str]:
    model = Path(plan.source.path).name if plan.source.path else plan.source.name
    words = ["kbench", "export", model, f"--name={name}"]
    for key, value in chosen(plan.options).items():
        row = table()[key]
        if key in _SCHEDULE:
            continue
        if isinstance(value, dict):
            value = [f"{left}={right}" for left, right in value.items()]
        values = value if isinstance(value, tuple | list) else [value]
        words += [f"--{row.flag}" if each is True else f"--{row.flag}={each}" for each in values]
    if plan.expect_output:  # which is of the last inference
        count = f"--{'repeat' if plan.options.profile else 'iterations'}={plan.options.iterations}"
        words += [f"--expect-output={plan.expect_output}", count]
    if plan.tolerance:
        words.append(f"--tolerance={plan.tolerance}")
    return [*words, "-o", "DIR"]
