"""`--expect`: a result is opened and checked before the run, and set beside it afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kbench import progress
from kbench.api.settings import names_a_folder
from kbench.builder.image import open_image
from kbench.comparison.expectation import Ratios, set_beside
from kbench.errors import InputError
from kbench.model.source import find_model
from kbench.result.record import Result, load


@dataclass(frozen=True)
class Expected:
    path: str
    result: Result

    def beside(self, found: Result) -> Ratios:
        if not found.ops:
            raise InputError("--expect needs operators, and this run has none; profile it")
        types = [op.op for op in found.ops]
        self.check_model(_sha256(found), types, are_sums=found.ops_are_types)
        if not (_sha256(found) and _sha256(self.result)):
            progress.warn("only the operators' types show that --expect is of the same model")
        if self.result.outputs == "mismatch":
            progress.warn(f"{self.path} computed wrong outputs, so its counts may mislead")
        ratios = set_beside(self.path, self.result, found)
        if names := ", ".join(difference.name for difference in ratios.differences):
            progress.warn(
                f"{self.path} differs in {names}, so it ran other instructions and the ratios "
                "are not CPI; measure it as this run is built"
            )
        return ratios

    def check_model(self, sha256: str | None, types: Sequence[str], are_sums: bool = False) -> None:
        own_hash, own_types = _sha256(self.result), [op.op for op in self.result.ops]
        # A log's sums also have the types in called subgraphs.
        fits = set(own_types) <= set(types) if are_sums else own_types == list(types)
        if not fits or (sha256 and own_hash and sha256 != own_hash):
            name = f" ({self.result.model.name})" if self.result.model else ""
            raise InputError(
                f"--expect {self.path} is of another model{name}; "
                "run this one on a simulator with --profile --json FILE"
            )


def open_expected(path: str | None) -> Expected | None:
    if path is None:
        return None
    result = load(path)
    if not result.ops or result.ops_are_types:
        raise InputError(f"--expect {path} has no single operators; measure it with --profile")
    return Expected(path, result)


def expected_of_run(path: str | None, model: str, profile: bool | None) -> Expected | None:
    """Refuses now what would be refused after a load that can take minutes."""
    if not (expected := open_expected(path)):
        return None
    if names_a_folder(model):
        image = open_image(Path(model))
        model, profile = str(image.folder / "model.tflite"), image.manifest.options.profile
    if not profile:
        raise InputError("--expect compares operators; build and run with --profile")
    graph = find_model(model).read()
    expected.check_model(graph.sha256, [operator.type for operator in graph.main.operators])
    return expected


def _sha256(result: Result) -> str | None:
    return result.model.sha256 if result.model else None
