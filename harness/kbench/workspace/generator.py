"""`kbench bazel`: a workspace that measures what `kbench run` would."""

import itertools
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Unpack

from kbench.base import resources, starlark
from kbench.base.files import PathLike
from kbench.base.text import slug
from kbench.builder.folder import locked, replace_files
from kbench.config.options import Options
from kbench.measurement.plan import BuildArguments, Settings, resolve
from kbench.model.validation import check_runnable
from kbench.runtimes.builtin.emitter import render_builtin
from kbench.runtimes.tflm.library import open_library
from kbench.target.loader import bundled_targets

LOADER = resources.BAZEL / "example/kbench.bzl"

_HEADER_SUFFIXES = (".h", ".hpp", ".inc")
_TARGET_SUFFIXES = ("", "_elf", "_hw", "_iss")
_LIBRARY = "tflm_library"


def write_workspace(
    models: Sequence[PathLike], folder: PathLike, /, **arguments: Unpack[BuildArguments]
) -> list[str]:
    """Gives the benchmarks' names. These and the files' names are made plain enough for labels."""
    each = [resolve(model, arguments) for model in models]
    options = each[0].options
    files: dict[str, bytes] = {}
    rules = []
    if options.runtime == "tflm":
        open_library(options, each[0].target)
        rules.append(_library_rule(options, files))
    target = arguments.get("target") or "iss"
    if target not in bundled_targets():
        original, target = Path(target), f"targets/{slug(Path(target).stem)}.toml"
        files[target] = original.read_bytes()

    names: list[str] = []
    for settings in each:
        names.append(_free_name(slug(settings.source.name), [_LIBRARY, *names]))
        rule = starlark.call(
            "kbench_benchmark",
            name=names[-1],
            model=_model_label(settings, names[-1], files),
            target=target,
            profile=options.profile,
            iterations=options.iterations,
            **_project_settings(options),
        )
        rules.append(rule)

    macros = '"kbench_benchmark"' + ', "kbench_tflm"' * (options.runtime == "tflm")
    files["BUILD.bazel"] = starlark.file(f'load("@kbench//:defs.bzl", {macros})', *rules)
    files["MODULE.bazel"] = _module(options)
    files[LOADER.name] = LOADER.read_bytes()
    with locked(Path(folder)):
        replace_files(Path(folder), files, ())
    return names


def _module(options: Options) -> bytes:
    library = f"//:{_LIBRARY}" if options.runtime == "tflm" else None
    return starlark.file(
        '"""Written by `kbench bazel`. Run `bazel test //...` here."""',
        f'kbench_repository = use_repo_rule("//:{LOADER.name}", "kbench_repository")',
        starlark.call("kbench_repository", name="kbench", python=sys.executable, tflm=library),
    )


def _free_name(wanted: str, taken: Collection[str]) -> str:
    def targets(name: str) -> set[str]:
        return {name.lower() + suffix for suffix in _TARGET_SUFFIXES}

    used = {target for name in taken for target in targets(name)}
    names = itertools.chain([wanted], (f"{wanted}_{n}" for n in itertools.count(2)))
    return next(name for name in names if used.isdisjoint(targets(name)))


def _model_label(settings: Settings, name: str, files: dict[str, bytes]) -> str:
    """Refuses now a model that Bazel would refuse later."""
    if settings.source.path is None:
        return f"@kbench//models:{settings.source.name}"
    model = settings.source.read()
    check_runnable(model)
    if settings.options.runtime == "builtin":
        render_builtin(model, settings.target, settings.options, settings.user_files)
    files[f"models/{name}.tflite"] = model.data
    return f"models/{name}.tflite"


def _project_settings(options: Options) -> dict[str, str]:
    """What kbench.toml set, which an action does not read."""
    values = {key: getattr(options, key) for key in ("cflags", "opt", "toolchain")}
    return {key: value for key, value in values.items() if value != getattr(Options(), key)}


def _library_rule(options: Options, files: dict[str, bytes]) -> str:
    """Copies the library without its tree's BUILD files, which would hide headers from a glob."""
    archives = [f"tflm/lib{index}.a" for index in range(len(options.tflm_lib))]
    for name, path in zip(archives, options.tflm_lib, strict=True):
        files[name] = Path(path).read_bytes()
    includes = [f"tflm/include{index}" for index in range(len(options.tflm_include))]
    for name, folder in zip(includes, options.tflm_include, strict=True):
        for header in _headers(Path(folder)):
            files[f"{name}/{header.relative_to(folder).as_posix()}"] = header.read_bytes()
    return starlark.call(
        "kbench_tflm",
        name=_LIBRARY,
        archives=archives,
        hdrs=starlark.Code('glob(["tflm/include*/**"])'),
        includes=includes,
    )


def _headers(tree: Path) -> Iterator[Path]:
    """Follows links, as the compiler does, but not back into a folder that it is in."""
    for path in sorted(tree.iterdir()):
        if path.name.startswith((".", "bazel-")):
            continue
        if path.is_dir() and not tree.resolve().is_relative_to(path.resolve()):
            yield from _headers(path)
        elif path.suffix in _HEADER_SUFFIXES and path.is_file():
            yield path
