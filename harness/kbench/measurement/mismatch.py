"""Finds the element at which an operator goes wrong, of which a checksum says nothing."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import KbenchError
from kbench.builder.image import ELF, Image
from kbench.builder.toolchain import find_toolchain
from kbench.measurement.builds import built
from kbench.measurement.plan import Settings
from kbench.model.source import ModelSource
from kbench.result.record import Result
from kbench.runtimes.user_sources import FOLDER

_ELEMENT = ": element "


def with_element(result: Result, image: Image, measure: Callable[[Image], Result]) -> Result:
    """Runs the first operator that differs again, alone, with all of its output printed."""
    reason, index = result.outputs_reason or "", result.mismatch_index
    # A board would have to be loaded again, and an edit by hand cannot be built again.
    if index is None or _ELEMENT in reason or result.runner == "serial" or not image.is_intact(ELF):
        return result
    progress.step(f"Running operator {index} alone, to find where it differs")
    position = image.manifest.only.index(index) if image.manifest.only else index
    try:
        with (
            tempfile.TemporaryDirectory(prefix="kbench-") as scratch,
            built(_alone(image, position, Path(scratch))) as part,
        ):
            alone = measure(part)
    except KbenchError:
        return result
    _, has_element, found = (alone.outputs_reason or "").partition(_ELEMENT)
    if has_element:
        reason = reason.partition(": ")[0] + _ELEMENT + found
    elif alone.outputs == "match":
        reason += "; alone it is right, so look for a stray write or for state that a kernel keeps"
    result = replace(result, outputs_reason=reason)
    result.save(Path(str(result.log)).with_name("result.json"))
    return result


def _alone(image: Image, position: int, folder: Path) -> Settings:
    manifest = image.manifest

    def read(name: str) -> bytes:
        return (image.folder / name).read_bytes()

    # The checked inference is the first, so no warm-up comes before its inputs are taken.
    options = replace(manifest.options, only=str(position), prints_all=True, input="inputs.bin")
    options = replace(options, profile=False, iterations=1, warmup=0, arena=None)
    own = {name: read(name) for name in manifest.files if name.startswith(f"{FOLDER}/")}
    return Settings(
        ModelSource(manifest.model.name, image.folder, read("model.tflite")),
        manifest.target,
        options,
        find_toolchain(manifest.target, options),
        read("inputs.bin"),
        folder,
        own,
    )
