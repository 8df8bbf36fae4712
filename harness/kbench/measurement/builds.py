"""A model becomes a folder with an image in it, unless it is there already."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.builder.folder import locked
from kbench.builder.image import Image, open_image
from kbench.config.options import Options, names_of, table
from kbench.config.settings import Settings
from kbench.measurement.plan import Plan, plan_build, read_input, source_digests, target_of
from kbench.model.source import ModelLike
from kbench.runtimes.catalog import with_runtime
from kbench.runtimes.user_sources import read_user_files
from kbench.target.loader import with_isa


def build_model(model: ModelLike, settings: Settings) -> Image:
    settings = with_runtime(settings)
    settings.announce()
    with built(plan_build(model, settings)) as image:
        save_model(image, settings.handling.save)
        return image


def save_model(image: Image, path: str | None) -> None:
    """Writes the image's model and, beside it, the raw input that `--input` takes."""
    if path is None:
        return
    model = (image.folder / "model.tflite").read_bytes()
    inputs = Path(path).with_suffix(".input")
    # Only an earlier --save is replaced: never, by a slip, the model that was given.
    if Path(path).exists() and not inputs.exists():
        raise InputError(f"{path} is already there; choose another name for --save")
    write_atomically(Path(path), model)
    write_atomically(inputs, (image.folder / "inputs.bin").read_bytes())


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
        yield current_image(plan) or make_image(plan, rendered)


def current_image(plan: Plan) -> Image | None:
    try:
        image = open_image(plan.folder)
    except InputError:
        return None
    is_same = image.setup.build_key == plan.setup.build_key and image.setup.is_current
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
        return target_of(replace(options, isa=isa)) == setup.target
    if name == "repeat":
        return bool(value == setup.options.iterations)
    if name == "input" and setup.input:
        return digest(read_input(options) or b"") == setup.input
    if name == "input":
        return Path(value).name == Path(setup.options.input or "").name
    is_hashed = name in ("source", "tflm_lib") or (name == "kernels" and options.kernel_folder)
    if is_hashed and setup.sources is not None:
        return source_digests(options, read_user_files(options)) == setup.sources
    return bool(value == getattr(setup.options, name))
