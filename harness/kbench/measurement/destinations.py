"""What a build or a run reads and writes, so that it can be refused before it destroys either."""

from collections.abc import Iterator
from pathlib import Path

from kbench.base import destinations
from kbench.base.destinations import Destination, check_destinations
from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.builder.image import Image
from kbench.config.options import table
from kbench.config.settings import Settings
from kbench.model.source import bundled_models, file_and_array


def check_files(model: object, settings: Settings, *others: Destination) -> None:
    """`others` are the command's own outputs, besides those of --save."""
    save = settings.given.get("save")
    _refuse_half_a_save(save)
    if outputs := [*_saved(save), *others]:
        check_destinations(outputs, _inputs(model, settings))


def _inputs(model: object, settings: Settings) -> dict[str, list[object]]:
    is_bundled = isinstance(model, str) and model in bundled_models()
    if isinstance(model, str | Path):
        model = file_and_array(Path(model))[0]
    found: dict[str, list[object]] = {"the model": [] if is_bundled else [model]}
    # As written, since a default that this call passes over must not be judged.
    values = {name: each.written for name, each in settings.inherited.items()} | {**settings.given}
    for name, value in values.items():
        if name == "expect" or table()[name].kind.contents == "file":
            paths = value if isinstance(value, tuple | list) else [value]
            found[f"the file of --{table()[name].flag}"] = list(paths)
    return found


def save_model(image: Image, path: str | None) -> None:
    """Writes the image's model and, beside it, the raw input that `--input` takes."""
    check_destinations(_saved(path))
    _refuse_half_a_save(path)
    for output, name in zip(_saved(path), ("model.tflite", "inputs.bin"), strict=False):
        write_atomically(Path(output.path or ""), (image.folder / name).read_bytes())


def _saved(path: str | None) -> Iterator[Destination]:
    if path is None:
        return
    if not Path(path).name or Path(path).name == "..":
        raise InputError(f"--save is {path!r}; give the name of a .tflite file")
    yield Destination("--save", Path(path), destinations.MODEL)
    yield Destination("--save", Path(path).with_suffix(".input"), None)


def _refuse_half_a_save(path: str | None) -> None:
    """Only an earlier --save is replaced, which is known by having both of its files."""
    there = [each.path for each in _saved(path) if Path(each.path or "").exists()]
    if len(there) == 1:
        raise InputError(f"{there[0]} is already there; choose another name for --save")
