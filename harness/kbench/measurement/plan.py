"""Turns the keyword arguments of `build` and `run` into everything that decides a build."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypedDict

from kbench.base import resources
from kbench.base.files import PathLike, read_limited
from kbench.base.text import slug
from kbench.builder.toolchain import Toolchain, find_toolchain
from kbench.config import project
from kbench.config.options import KERNELS, Options, timed_inferences
from kbench.model.source import MAX_MODEL_BYTES, ModelSource, bundled_models, find_model
from kbench.runtimes.user_sources import read_folder, read_sources
from kbench.target.loader import load_target, with_isa
from kbench.target.spec import Target

_OUTPUT_ROOT = "kbench-out"


class BuildArguments(TypedDict, total=False):
    """The build options, named as on the command line. None means the default."""

    target: PathLike | None
    profile: bool | None
    iterations: int | None
    repeat: int | None
    warmup: int | None
    runtime: str | None
    isa: str | None
    only: str | int | None
    source: PathLike | Sequence[PathLike] | None
    kernels: PathLike | None
    arena: int | None
    input: PathLike | None
    seed: int | None
    weights_in: str | None
    arena_in: str | None
    max_events: int | None
    tflm_lib: PathLike | Sequence[PathLike] | None
    tflm_include: PathLike | Sequence[PathLike] | None
    toolchain: PathLike | None
    opt: str | int | None
    cflags: str | None
    output: PathLike | None


@dataclass(frozen=True)
class Settings:
    source: ModelSource
    target: Target
    options: Options
    toolchain: Toolchain
    input_data: bytes | None
    output: Path | None
    user_files: Mapping[str, bytes] = field(default_factory=dict)  # by path in the build folder

    @cached_property
    def build_id(self) -> str:
        """Changes with anything that could change the image."""
        input_hash = self.input_data is not None and hashlib.sha256(self.input_data).hexdigest()
        tools = self.toolchain.stamp, self.toolchain.flags, _own_files(), self.user_files
        return _hash(
            self.source.name, self.source.identity, self.target, self.options, input_hash, tools
        )

    @cached_property
    def folder(self) -> Path:
        """By default one for each configuration, so that builds do not replace each other."""
        if self.output:
            return self.output.absolute()
        words = [slug(self.source.name), slug(self.target.name)]
        words += ["profile"] * self.options.profile
        configuration = _hash(self.source.path, self.target, self.options)[:6]
        return Path(_OUTPUT_ROOT, "-".join([*words, configuration])).absolute()


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@cache
def _own_files() -> str:
    """A hash of kbench itself."""
    total = hashlib.sha256()
    for root in (resources.PACKAGE, resources.FIRMWARE, resources.TEMPLATES, resources.MODELS):
        for path in sorted(root.rglob("*")):
            if path.suffix in (".py", ".j2", ".h", ".cc", ".c", ".S"):
                total.update(path.read_bytes())
    return total.hexdigest()


def names_a_folder(model: PathLike) -> bool:
    """A bundled model's name wins over a folder that has it too."""
    return model not in bundled_models() and Path(model).is_dir()


def normalised(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that were given, in the form that `Options` holds them in."""
    if unknown := set(arguments) - set(BuildArguments.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {key: value for key, value in arguments.items() if value not in (None, (), [])}
    for key in given.keys() & {"tflm_lib", "tflm_include", "source"}:
        items = [given[key]] if isinstance(given[key], str | os.PathLike) else given[key]
        paths = (path for item in items for path in os.fspath(item).split(os.pathsep) if path)
        given[key] = tuple(str(Path(path).absolute()) for path in paths)
    for key in given.keys() & {"input", "toolchain"}:
        given[key] = os.fspath(given[key])
    if "kernels" in given and given["kernels"] not in KERNELS and Path(given["kernels"]).is_dir():
        given["kernels"] = str(Path(given["kernels"]).absolute())
    if "only" in given:
        given["only"] = str(given["only"])
    if "opt" in given:
        given["opt"] = str(given["opt"]).removeprefix("-").removeprefix("O")
    return given


def resolve(model: PathLike, arguments: BuildArguments) -> Settings:
    explicit = normalised(arguments)
    given = {**normalised(project.defaults()), **explicit}
    target = load_target(given.pop("target", "iss"))
    if "isa" in given:
        target = with_isa(target, given.pop("isa"))
    output = Path(given.pop("output")) if "output" in given else None
    # Asking for kernels is asking for the builtin runtime, unless a library is asked for as well.
    chosen = given if given.get("kernels", "reference") == "reference" else explicit
    wants_tflm = "tflm_lib" in chosen or "tflm_include" in explicit
    if given.setdefault("runtime", "tflm" if wants_tflm else "builtin") != "tflm":
        given |= {"tflm_lib": (), "tflm_include": ()}
    repeat = given.pop("repeat", None)
    Options(**given).check()
    given["iterations"] = timed_inferences(
        given.get("profile", False), given.get("iterations"), repeat
    )
    options, source = Options(**given), find_model(model)
    data = (
        read_limited(Path(options.input), "input file", MAX_MODEL_BYTES) if options.input else None
    )
    own = (
        read_sources(map(Path, options.source))
        if options.kernels in KERNELS
        else read_folder(Path(options.kernels))
    )
    return Settings(source, target, options, find_toolchain(target, options), data, output, own)
