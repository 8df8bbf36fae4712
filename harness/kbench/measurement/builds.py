"""A model becomes a folder with an image in it, unless it is there already."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbench.base import progress
from kbench.base.destinations import is_same_file
from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.builder.folder import locked, locked_if_built, own_files
from kbench.builder.image import MANIFEST, Image, built_folder, open_image
from kbench.config.kernel_stack import folder_of, members
from kbench.config.options import Options, names_of, table
from kbench.config.settings import Settings
from kbench.measurement.destinations import check_files, save_model
from kbench.measurement.idle_sources import idle_sources
from kbench.measurement.plan import Plan, plan_build, read_input, source_digests, target_of
from kbench.model.source import ModelLike
from kbench.runtimes.catalog import with_runtime
from kbench.runtimes.user_sources import read_user_files
from kbench.target.loader import with_isa


def build_model(model: ModelLike, settings: Settings) -> Image:
    settings = with_runtime(settings)
    settings.announce()
    check_files(model, settings)
    with built(plan_build(model, settings)) as image:
        save_model(image, settings.handling.save)
        for warning in (*image.manifest.warnings, *idle_sources(image)):
            progress.warn(warning)
        return image


@contextlib.contextmanager
def held(model: ModelLike | Image) -> Iterator[Image | None]:
    """The image, if `model` is built already. Builds are kept out of its folder meanwhile."""
    if (folder := built_folder(model)) is None:
        yield None
        return
    with locked_if_built(folder):
        image = model if isinstance(model, Image) else open_image(folder)
        _announce_programs(image)
        yield image


def _announce_programs(image: Image) -> None:
    target, toolchain = image.manifest.target, image.manifest.options.toolchain
    commands = (target.command.arguments if target.command else (), target.load.arguments)
    programs = [*(words[0] for words in commands if words), *filter(None, [toolchain])]
    programs += dict.fromkeys(unit.source for unit in target.custom_units)
    if programs:
        named = " and ".join(programs)
        progress.notice(f"{image.folder / MANIFEST} names {named}, which kbench may run")


@contextlib.contextmanager
def built(plan: Plan) -> Iterator[Image]:
    """The image, which no other kbench will change before the block ends."""
    if current_image(plan):
        with locked(plan.folder):
            if image := current_image(plan):
                yield image
                return
    # Imported here, because an unchanged build needs none of the libraries behind it.
    from kbench.measurement.fresh_build import make_image
    from kbench.measurement.sources import render

    rendered = render(plan)  # before the folder exists, so that bad input leaves nothing
    with locked(plan.folder):
        _refuse_to_replace_inputs(plan, rendered.sources.files)
        yield current_image(plan) or make_image(plan, rendered)


def _refuse_to_replace_inputs(plan: Plan, files: Mapping[str, bytes]) -> None:
    """A file of the last build may be this one's input, as its model or an edited kernel."""
    options = plan.options
    named = (plan.source.path, options.input, *options.source, *options.tflm_lib)
    inside = [p for p in named if p and Path(p).resolve().is_relative_to(plan.folder.resolve())]
    for name in own_files(plan.folder):
        path = plan.folder / name
        is_input = any(is_same_file(path, each) for each in inside)
        if is_input and path.is_file() and path.read_bytes() != files.get(name):
            raise InputError(
                f"{path} is an input, and the build would replace it; choose another -o"
            )


def current_image(plan: Plan) -> Image | None:
    try:
        image = open_image(plan.folder)
    except InputError:
        return None
    is_same = image.setup.build_key == plan.setup.build_key and image.setup.is_current
    # What is run comes from these, and they can name programs.
    named = image.manifest.target.without_board_text, image.manifest.options.toolchain
    is_same = is_same and named == (image.setup.target, image.setup.options.toolchain)
    return image if is_same and all(map(image.is_intact, image.manifest.files)) else None


def refuse_other_build(image: Image, settings: Settings) -> None:
    """An option that a built folder cannot honour must not be passed over in silence."""
    asked = {name: settings.given[name] for name in names_of(Options) if name in settings.given}
    others = [name for name in asked if not _was_built_with(image, name, asked)]
    if others or "output" in settings.given:
        flag = table()[others[0]].flag if others else "output"
        raise InputError(
            f"{image.folder} is already built, and not with this --{flag}; "
            "leave the option out, or give the model instead of the folder"
        )


def warn_of_edited_target(image: Image) -> None:
    """An edit to a model of custom hardware reaches a built folder, and one to its table cannot."""
    options = image.setup.options
    if not (image.manifest.setup and os.path.isfile(options.target)):  # noqa: PTH113 (never raises)
        return
    with contextlib.suppress(InputError):  # the folder does not need the file
        if target_of(options).placeless != image.manifest.target.placeless:
            progress.warn(
                f"{options.target} has changed since {image.folder} was built, and this run is of "
                "the target as it was; give the model instead of the folder to use the new one"
            )


def _was_built_with(image: Image, name: str, asked: Mapping[str, Any]) -> bool:
    """Files are judged by their contents, where the manifest has their hashes."""
    setup, value = image.setup, asked[name]
    options = replace(setup.options, **{name: value})
    if name == "isa":
        wanted = with_isa(setup.target, value)
        return (set(wanted.extensions), wanted.vlen) == (
            set(setup.target.extensions),
            setup.target.vlen,
        )
    if name == "target":
        if value == setup.target.name:
            return True
        # A manifest with no set-up does not say whether --isa was given.
        isa = options.isa if image.manifest.setup else asked.get("isa")
        return target_of(replace(options, isa=isa)) == image.manifest.target
    if name == "repeat":
        return bool(value == setup.options.iterations)
    if name == "input" and setup.input:
        return digest(read_input(options) or b"") == setup.input
    if name == "input":
        return Path(value).name == Path(setup.options.input or "").name
    if name == "kernels" and _sets_in_order(options) != _sets_in_order(setup.options):
        return False
    is_hashed = name in ("source", "tflm_lib") or (name == "kernels" and options.kernel_folders)
    if is_hashed and setup.sources is not None:
        return source_digests(options, read_user_files(options)) == setup.sources
    return bool(value == getattr(setup.options, name))


def _sets_in_order(options: Options) -> list[str | None]:
    return [None if folder_of(member) else member for member in members(options.kernels)]
