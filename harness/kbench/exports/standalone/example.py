"""example.c, with its stored input and output, and what it needs to run on a target or a host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbench.base import progress
from kbench.base.templates import fill
from kbench.builder.platform import board_files, platform_units
from kbench.builder.simd import draining
from kbench.builder.toolchain import STRICT_MATHS
from kbench.check.elements import allowance
from kbench.check.golden import read_golden
from kbench.check.oracle import OracleUnavailable, tensor_values
from kbench.exports.record import Job
from kbench.exports.standalone.library import Library
from kbench.exports.standalone.literals import byte_string, numbers
from kbench.exports.standalone.ports import Port, ports
from kbench.exports.standalone.tree import moved
from kbench.measurement.frames import untimed
from kbench.model.graph import Model
from kbench.runtimes.builtin.literals import literal
from kbench.runtimes.sources import Sources, Unit, with_includes

ROOT = "example"
SCRIPT = f"{ROOT}/link.ld"
MAIN = Unit("example.c", (STRICT_MATHS,), is_shared=False)  # or a NaN could pass its check
HOST = Unit(f"{ROOT}/host.c")
_LOG_BYTES = 256


@dataclass(frozen=True)
class _Check:
    port: Port
    values: str
    count: int
    allowance: str


@dataclass(frozen=True)
class Example:
    library: Library
    inputs: bytes  # of every frame
    earlier: int  # inferences before the one that is timed and checked
    checks: Sequence[_Check]
    judge: str  # whose outputs they are

    @property
    def stored_bytes(self) -> int:
        """At most, with the padding between arrays."""
        return len(self.inputs) + sum(check.port.tensor.nbytes + 8 for check in self.checks)

    def sources(self, uses_simd: bool) -> tuple[dict[str, bytes], list[Unit]]:
        library, plan = self.library, self.library.plan
        values = {**library.values, "example": self, "target": plan.target}
        values["reserved"] = max(
            library.arena_bytes, (plan.options.arena or 0) - library.state_bytes
        )
        files = {
            **{name: fill(f"export/{name}", **values) for name in ("machine.h", "host.c")},
            "target.cc": fill("export/target.cc", **values),
            "stored.h": fill("export/stored.h", **values, frames=byte_string(self.inputs)),
            **board_files(plan.target),
        }
        units = (Unit("target.cc"), *platform_units(plan.target, _LOG_BYTES))
        for unit in units:
            files |= with_includes(unit.source, files)
        whole = Sources(files, units, (), (), 0)
        whole = draining(whole) if uses_simd else whole
        tree, support = moved(ROOT, whole.files, whole.units)
        return {**tree, MAIN.source: fill("export/example.c", **values)}, [MAIN, *support]


def plan_example(library: Library, inputs: bytes, job: Job) -> Example:
    model, options = library.model, library.plan.options
    earlier, judges = options.warmup, []
    outputs: list[bytes] = []
    if path := job.expect_output:
        # The file is of the last inference of a run.
        earlier = untimed(options) + options.iterations - 1 if model.outputs_vary else earlier
        outputs += read_golden(Path(path), model).outputs
        judges.append(Path(path).name)
    if rest := model.main.outputs[len(outputs) :]:
        progress.step("Asking Google's interpreter for the outputs")
        try:
            outputs += tensor_values(model, [inputs], rest, earlier)
            judges.append("Google's interpreter")
        except OracleUnavailable as reason:
            progress.warn(f"the example leaves outputs unchecked: {reason}; give --expect-output")
    pairs = zip(ports("output", model.main.outputs), outputs, strict=False)
    checks = [_check(model, port, data, job.tolerance) for port, data in pairs]
    return Example(library, inputs, earlier, checks, " and ".join(judges))


def _check(model: Model, port: Port, data: bytes, tolerance: int) -> _Check:
    due = np.frombuffer(data, port.element)
    most = allowance(model, port.tensor, due, tolerance)
    return _Check(port, numbers(due), due.size, literal(most))
