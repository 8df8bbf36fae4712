"""Finds the element at which an operator goes wrong, of which a checksum says nothing."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import KbenchError
from kbench.builder.image import ELF, Image
from kbench.builder.toolchain import find_toolchain
from kbench.check.verdict import Verdict
from kbench.measurement.builds import built
from kbench.measurement.plan import Plan
from kbench.model.graph import Model
from kbench.model.source import ModelSource
from kbench.runtimes.user_sources import FOLDER

_RIGHT_ALONE = "; alone it is right, so look for a stray write or for state that a kernel keeps"


Judge = Callable[[Image], Verdict]


def with_element(verdict: Verdict, image: Image, judge: Judge) -> Verdict:
    """Runs the first operator that differs again, alone, with all of its output printed."""
    index = verdict.operator
    if index is None or verdict.has_element or not (verdict.differing or verdict.difference):
        return verdict
    if not (alone := _judged_alone(image, index, judge)):
        return verdict
    if alone.has_element:
        return replace(verdict, difference=alone.difference)
    is_right = alone.outputs == "match" and not alone.deviation
    return replace(verdict, afterword=_RIGHT_ALONE) if is_right else verdict


def with_operators_alone(verdict: Verdict, image: Image, model: Model, judge: Judge) -> Verdict:
    """Outputs within a tolerance can hide a wrong layer, so one of each type is held to it too."""
    if verdict.outputs != "match":
        return verdict
    differing = [op for op in model.main.operators if op.index in verdict.differing]
    for op in sorted({op.type: op for op in reversed(differing)}.values(), key=differing.index):
        alone = _judged_alone(image, op.index, judge)
        if alone and alone.outputs == "mismatch":
            name = f"operator {op.index} ({op.type})"
            finding = f"{name}, run alone, is not within --tolerance {verdict.tolerance}"
            failed = verdict.failed(finding, op.index, alone.difference)
            return replace(failed, deviation=alone.deviation)
        if alone and alone.outputs == "match":
            verdict = replace(verdict, checked_alone=(*verdict.checked_alone, op.index))
    return verdict


def _judged_alone(image: Image, index: int, judge: Judge) -> Verdict | None:
    if not image.is_intact(ELF):  # an edit by hand would be lost
        return None
    progress.step(f"Running operator {index} alone, to find where it differs")
    position = image.manifest.only.index(index) if image.manifest.only else index
    try:
        with (
            tempfile.TemporaryDirectory(prefix="kbench-") as scratch,
            built(_alone(image, position, Path(scratch))) as part,
        ):
            return judge(part)
    except KbenchError:
        return None


def _alone(image: Image, position: int, folder: Path) -> Plan:
    manifest = image.manifest

    def read(name: str) -> bytes:
        return (image.folder / name).read_bytes()

    # The checked inference is the first, so no warm-up comes before its inputs are taken.
    options = replace(manifest.options, only=str(position), prints_all=True, input="inputs.bin")
    options = replace(options, profile=False, iterations=1, warmup=0, arena=None, signature=None)
    frames, count = read("inputs.bin"), manifest.input.frames
    size = len(frames) // count
    checked = 0 if manifest.options.warmup else manifest.options.iterations % count
    return Plan(
        ModelSource(manifest.model.name, image.folder, read("model.tflite")),
        manifest.target,
        options,
        find_toolchain(manifest.target, options),
        frames[checked * size : (checked + 1) * size],
        {name: read(name) for name in manifest.files if name.startswith(f"{FOLDER}/")},
        folder,
    )
