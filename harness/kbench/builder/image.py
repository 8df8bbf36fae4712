"""A built folder and its manifest, which together are all that a run needs."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from kbench.base import storage
from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.config.options import Options
from kbench.model.source import ModelLike, bundled_models
from kbench.result.arena_map import ArenaMap
from kbench.result.build_facts import (
    ArenaSource,
    InputInfo,
    KernelChoice,
    ModelInfo,
    OperatorWeights,
    Repacking,
)
from kbench.result.setup import Setup
from kbench.target.placement import Placement, RegionUse
from kbench.target.spec import Target

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ELF = "benchmark.elf"
BIN = "benchmark.bin"

_MAX_MANIFEST_BYTES = 64 * 2**20


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    build_id: str
    kbench: str
    model: ModelInfo
    input: InputInfo
    target: Target
    options: Options
    compiler: str
    flags: tuple[str, ...]
    library_sha256: str | None = None
    arena_size: int
    tflm_arena_bytes: int | None = None
    tflm_arena_source: ArenaSource | None = None
    arena_map: ArenaMap | None = None
    placement: Placement
    notes: tuple[str, ...] = ()  # for a reader of its results
    warnings: tuple[str, ...] = ()  # notes that each build and run also warns of
    # Of each --source file, the symbols of the functions that are in the image.
    source_functions: dict[str, tuple[str, ...]] = {}
    sections: dict[str, int]
    memory: tuple[RegionUse, ...]
    watches: tuple[tuple[int, int], ...]
    only: tuple[int, ...] = ()  # with --only, the operators' numbers in the whole model
    choices: tuple[KernelChoice, ...] = ()
    repacking: Repacking | None = None
    weights: tuple[OperatorWeights, ...] = ()  # where they are spread
    uses_simd: bool = False  # Kelvin's
    files: dict[str, str]  # the SHA-256 of each file that the build wrote
    setup: Setup | None = None


@dataclass(frozen=True)
class Image:
    """A built benchmark. `folder` can be copied to another machine and run there."""

    folder: Path
    manifest: Manifest

    def __repr__(self) -> str:
        manifest = self.manifest
        return f"<Image of {manifest.model.name} for {manifest.target.name} in {self.folder}>"

    @property
    def setup(self) -> Setup:
        """Of a manifest that has none, as much as its other keys tell."""
        manifest = self.manifest
        return manifest.setup or Setup(
            target=manifest.target, options=manifest.options, model_name=manifest.model.name
        )

    @property
    def elf(self) -> Path:
        return self.folder / ELF

    @property
    def bin(self) -> Path:
        return self.folder / BIN

    def is_intact(self, name: str) -> bool:
        """Whether a file is still as the build wrote it."""
        try:
            return digest((self.folder / name).read_bytes()) == self.manifest.files.get(name)
        except OSError:
            return False


def built_folder(model: ModelLike | Image) -> Path | None:
    """A bundled model's name wins over a folder that has it too."""
    if isinstance(model, Image):
        return model.folder
    if not isinstance(model, str | os.PathLike) or model in bundled_models():
        return None
    return Path(model) if Path(model).is_dir() else None


def open_image(folder: Path) -> Image:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is a folder with no {MANIFEST}; give a model, or a built folder"
        )
    data = read_limited(path, "manifest", _MAX_MANIFEST_BYTES)
    manifest = storage.from_json(data, Manifest, FORMAT_VERSION, f"manifest {path}")
    return Image(folder.absolute(), manifest)
