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
from kbench.model.source import ModelSource
from kbench.runtimes.user_sources import FOLDER

_RIGHT_ALONE = "; alone it is right, so look for a stray write or for state that a kernel keeps"


def with_element(verdict: Verdict, image: Image, judge: Callable[[Image], Verdict]) -> Verdict:
    """Runs the first operator that differs again, alone, with all of its output printed."""
    index = verdict.operator
    if index is None or verdict.has_element or not image.is_intact(ELF):  # an edit by hand is lost
        return verdict
    progress.step(f"Running operator {index} alone, to find where it differs")
    position = image.manifest.only.index(index) if image.manifest.only else index
    try:
        with (
            tempfile.TemporaryDirectory(prefix="kbench-") as scratch,
            built(_alone(image, position, Path(scratch))) as part,
        ):
            alone = judge(part)
    except KbenchError:
        return verdict
    if alone.has_element:
        return replace(verdict, difference=alone.difference)
    return replace(verdict, afterword=_RIGHT_ALONE) if alone.outputs == "match" else verdict


def _alone(image: Image, position: int, folder: Path) -> Plan:
    manifest = image.manifest

    def read(name: str) -> bytes:
        return (image.folder / name).read_bytes()

    # The checked inference is the first, so no warm-up comes before its inputs are taken.
    options = replace(manifest.options, only=str(position), prints_all=True, input="inputs.bin")
    options = replace(options, profile=False, iterations=1, warmup=0, arena=None)
    return Plan(
        ModelSource(manifest.model.name, image.folder, read("model.tflite")),
        manifest.target,
        options,
        find_toolchain(manifest.target, options),
        read("inputs.bin"),
        {name: read(name) for name in manifest.files if name.startswith(f"{FOLDER}/")},
        folder,
    )
