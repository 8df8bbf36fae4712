"""`kbench bazel`: a workspace that measures what `kbench run` would."""

import itertools
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from kbench.base import resources, starlark
from kbench.base.files import PathLike, headers_below
from kbench.base.text import slug
from kbench.builder.folder import locked, replace_files
from kbench.config import kinds
from kbench.config.kernel_stack import members
from kbench.config.options import Option, Options, chosen, names_in, table
from kbench.config.settings import Settings
from kbench.measurement.plan import Plan, plan_build
from kbench.model.validation import check_runnable
from kbench.runners.cyclesim.custom_copy import with_its_models
from kbench.runtimes.catalog import runtime_of, with_runtime
from kbench.runtimes.tflm.library import open_library
from kbench.runtimes.user_sources import SUFFIXES, files_of

LOADER = resources.BAZEL / "example/kbench.bzl"

_TARGET_SUFFIXES = ("", "_elf", "_hw", "_iss")
_LIBRARY = "tflm_library"


def write_workspace(models: Sequence[PathLike], folder: PathLike, settings: Settings) -> list[str]:
    """Gives the benchmarks' names. These and the files' names are made plain enough for labels."""
    settings = with_runtime(settings)
    settings.announce()
    plans = [plan_build(model, settings) for model in models]
    options = plans[0].options
    files: dict[str, bytes] = {}
    macros, rules = ["kbench_benchmark"], []
    if options.tflm_lib:
        open_library(options, plans[0].target)
        macros.append("kbench_tflm")
        rules.append(_library_rule(options, files))
    keywords = _keywords(plans[0], settings, files)
    names: list[str] = []
    for plan in plans:
        names.append(_free_name(slug(plan.source.name), [_LIBRARY, *names]))
        model = _model_label(plan, names[-1], files)
        rules.append(starlark.call("kbench_benchmark", name=names[-1], model=model, **keywords))

    loaded = ", ".join(map(starlark.literal, macros))
    files["BUILD.bazel"] = starlark.file(f'load("@kbench//:defs.bzl", {loaded})', *rules)
    files |= _top_files(options)
    files[LOADER.name] = LOADER.read_bytes()
    with locked(Path(folder)):
        replace_files(Path(folder), files, ())
    return names


def _keywords(plan: Plan, settings: Settings, files: dict[str, bytes]) -> dict[str, object]:
    """Every option, with what kbench.toml set, which an action does not read."""

    def folder_place(folder: Path) -> str:
        """Two folders of a stack may have one name."""
        position = plan.options.kernel_folders.index(folder)
        return f"{position + 1}/{slug(folder.name)}" if position else slug(folder.name)

    def copied(row: Option, path: str) -> object:
        if "bazel" in row.not_in or row.kind.contents == "installation":
            return path
        root = Path(path)
        is_folder = row.kind.contents == "sources"
        place = f"{row.name}/{folder_place(root)}" if is_folder else f"{row.name}s"
        if row.kind is kinds.TARGET:
            copies = with_its_models(root, _plain_name(root))
            files.update({f"{place}/{name}": data for name, data in copies.items()})
            return f"{place}/{_plain_name(root)}"
        labels = []
        for each in files_of(row.kind.contents, root):
            is_code = each.suffix in SUFFIXES  # whose name is plain already, and matters
            labels.append(f"{place}/{each.name if is_code else _plain_name(each)}")
            files[labels[-1]] = each.read_bytes()
        return labels if is_folder else labels[0]

    options, gates = plan.options, settings.gates
    found = plan.setup.arguments(copied) | chosen(settings.run, gates, settings.handling)
    found = {name: value for name, value in found.items() if name in names_in("bazel")}
    if board := plan.target.board:
        home = Path(found["target"]).parent
        files |= {(home / place).as_posix(): data for place, data in board.copies.items()}
    del found["runtime"]  # the workspace has a library only if it is to be used
    if not (options.profile and options.iterations > 1):
        del found["repeat"]
    stack, required = members(options.kernels), members(gates.require_kernels or ())
    if gates.require_kernels == options.kernels and options.kernel_folders:
        found["require_kernels"] = True
    elif len(stack) > 1 and required and set(required) <= set(stack):
        found["require_kernels"] = [found["kernels"][stack.index(member)] for member in required]
    if gates.expect_output:
        found["expect_output"] = copied(table()["expect_output"], gates.expect_output)
    always = {
        "target": options.target,
        "profile": options.profile,
        "iterations": options.iterations,
    }
    return always | found


def _plain_name(path: Path) -> str:
    """With its ending, which tells how an input is read."""
    return f"{slug(path.stem)}.{slug(path.suffix)}" if path.suffix else slug(path.stem)


def _top_files(options: Options) -> dict[str, bytes]:
    library = f"//:{_LIBRARY}" if options.tflm_lib else None
    rule = f'"//:{LOADER.name}", "kbench_repository"'
    call = starlark.call("kbench_repository", name="kbench", python=sys.executable, tflm=library)
    return {
        "MODULE.bazel": starlark.file(
            '"""Written by `kbench bazel`. Run `bazel test //...` here."""',
            f"kbench_repository = use_repo_rule({rule})",
            call,
        ),
        "WORKSPACE.bazel": starlark.file(
            '"""The same as MODULE.bazel, for Bazel 6."""', f"load({rule})", call
        ),
    }


def _free_name(wanted: str, taken: Collection[str]) -> str:
    def targets(name: str) -> set[str]:
        return {name.lower() + suffix for suffix in _TARGET_SUFFIXES}

    used = {target for name in taken for target in targets(name)}
    names = itertools.chain([wanted], (f"{wanted}_{n}" for n in itertools.count(2)))
    return next(name for name in names if used.isdisjoint(targets(name)))


def _model_label(plan: Plan, name: str, files: dict[str, bytes]) -> str:
    """Refuses now a model that Bazel would refuse later."""
    if plan.source.data is None:
        return f"@kbench//models:{plan.source.name}"
    model = plan.source.read(plan.options.signature)
    check_runnable(model, plan.options.extends_tflm)
    runtime_of(plan.options).render(model, plan.target, plan.options, plan.user_files)
    files[f"models/{name}.tflite"] = plan.source.data
    return f"models/{name}.tflite"


def _library_rule(options: Options, files: dict[str, bytes]) -> str:
    """Copies the library without its tree's BUILD files, which would hide headers from a glob."""
    archives = [f"tflm/lib{index}.a" for index in range(len(options.tflm_lib))]
    for name, path in zip(archives, options.tflm_lib, strict=True):
        files[name] = Path(path).read_bytes()
    includes = [f"tflm/include{index}" for index in range(len(options.tflm_include))]
    for name, folder in zip(includes, options.tflm_include, strict=True):
        for header in headers_below(Path(folder)):
            files[f"{name}/{header.relative_to(folder).as_posix()}"] = header.read_bytes()
    return starlark.call(
        "kbench_tflm",
        name=_LIBRARY,
        archives=archives,
        hdrs=starlark.Code('glob(["tflm/include*/**"])'),
        includes=includes,
    )
