"""A built folder and its manifest, which together are all that a run needs."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.config.options import Options
from kbench.runtimes.sources import KernelChoice, Repacking
from kbench.target.placement import Placement, RegionUse
from kbench.target.spec import Target

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ELF = "benchmark.elf"
BIN = "benchmark.bin"

_MAX_MANIFEST_BYTES = 64 * 2**20


class ModelInfo(Struct, frozen=True):
    name: str
    sha256: str | None = None
    description: str = ""


class InputInfo(Struct, frozen=True):
    source: str  # `random, seed 0`, or a file's name
    sha256: str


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
    placement: Placement
    sections: dict[str, int]
    memory: tuple[RegionUse, ...]
    watches: tuple[tuple[int, int], ...]
    only: tuple[int, ...] = ()  # with --only, the operators' numbers in the whole model
    choices: tuple[KernelChoice, ...] = ()
    repacking: Repacking | None = None
    files: dict[str, str]  # the SHA-256 of each file that the build wrote


@dataclass(frozen=True)
class Image:
    """A built benchmark. `folder` can be copied to another machine and run there."""

    folder: Path
    manifest: Manifest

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


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def open_image(folder: Path) -> Image:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is a folder with no {MANIFEST}; give a model, or a built folder"
        )
    data = read_limited(path, "manifest", _MAX_MANIFEST_BYTES)
    manifest = storage.from_json(data, Manifest, FORMAT_VERSION, f"manifest {path}")
    return Image(folder.absolute(), manifest)
