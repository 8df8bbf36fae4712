"""`build`: a model becomes a folder with an image in it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from kbench.base.errors import InputError
from kbench.base.files import PathLike, write_atomically
from kbench.builder.folder import locked
from kbench.builder.image import Image, open_image
from kbench.measurement.plan import BuildArguments, Settings, resolve


def build(
    model: PathLike, *, save: PathLike | None = None, **arguments: Unpack[BuildArguments]
) -> Image:
    """Builds `model`, a `.tflite` path or a bundled name, unless it is already built."""
    with built(resolve(model, arguments)) as image:
        save_model(image, save)
        return image


def save_model(image: Image, path: PathLike | None) -> None:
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
def built(settings: Settings) -> Iterator[Image]:
    """The image, which no other kbench will change before the block ends."""
    if current_image(settings):
        with locked(settings.folder):
            if image := current_image(settings):
                yield image
                return
    # Imported here, because an unchanged build needs none of the libraries behind it.
    from kbench.measurement.fresh_build import make_image
    from kbench.measurement.sources import render

    rendered = render(settings)  # before the folder exists, so that bad input leaves nothing
    with locked(settings.folder):
        yield current_image(settings) or make_image(settings, rendered)


def current_image(settings: Settings) -> Image | None:
    try:
        image = open_image(settings.folder)
    except InputError:
        return None
    is_same = image.manifest.build_id == settings.build_id
    return image if is_same and all(map(image.is_intact, image.manifest.files)) else None
