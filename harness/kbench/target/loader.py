"""Finds and reads target files."""

import os
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kbench.base import progress, resources, storage
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.resources import bundled_targets
from kbench.base.text import printable
from kbench.target.board_reading import with_its_files
from kbench.target.isa_mistakes import isa_mistake
from kbench.target.mistakes import find_mistake
from kbench.target.spec import FORMAT_VERSION, Target


def load_target(name: PathLike) -> Target:
    """A bundled target by its name, or the user's own by its path."""
    path = Path(name)
    if name in bundled_targets():
        path = resources.TARGETS / f"{name}.toml"
    elif not path.suffix and not os.path.exists(path):  # noqa: PTH110 (Path's can raise)
        raise InputError(
            f"there is no target {name}; give a TOML file or one of {', '.join(bundled_targets())}"
        )
    where = f"target file {path}"
    own = storage.read_toml(path, "target file")
    for key in ("isa", "abi"):  # the case of an ISA string means nothing
        if isinstance(text := own.get(key), str):
            own[key] = text.lower()
    if isinstance(isa := own.get("isa"), str) and (mistake := isa_mistake(isa)):
        raise InputError(f"{where}: `isa` is {isa!r}: {mistake}")
    document = {"name": printable(path.stem), **_with_base(own, where)}
    target = storage.convert(document, Target, FORMAT_VERSION, where)
    # `zvl` promises the compiler at least that length, so the kernels and simulators get it too.
    if (promised := _promised_vlen(target.isa)) > target.vlen:
        if "vlen" in own:
            progress.warn(f"{where}: `isa` has zvl{promised}b, so `vlen` is taken to be {promised}")
        target = storage.convert(document | {"vlen": promised}, Target, FORMAT_VERSION, where)
    target = target.with_models_moved(lambda each: os.path.realpath(path.resolve().parent / each))
    if target.board:
        target = replace(target, board=with_its_files(target.board, path, where))
    if mistake := find_mistake(target):
        raise InputError(f"{where}: {mistake}")
    return target


def _with_base(document: dict[str, object], where: str) -> dict[str, object]:
    """Fills in the keys that `document` leaves to the bundled target that it names."""
    if "base" not in document:
        return document
    name = document.pop("base")
    if name not in bundled_targets():
        raise InputError(f"{where}: `base` is {name!r}; choose from {', '.join(bundled_targets())}")
    base = _with_base(storage.read_toml(resources.TARGETS / f"{name}.toml", "target file"), where)
    base["description"] = f"Based on {name}"
    guesses = base.get("unconfirmed")
    if isinstance(guesses, list):
        base["unconfirmed"] = [key for key in guesses if not _settles(document, key)]
    return _merged(base, document)


def _merged(base: dict[str, object], document: dict[str, object]) -> dict[str, object]:
    merged = dict(base)
    for key, own in document.items():
        inherited = base.get(key)
        # A table that names a `kind` starts afresh, since each kind has its own keys.
        if isinstance(own, dict) and isinstance(inherited, dict) and "kind" not in own:
            own = _merged(inherited, own)
        merged[key] = own
    return merged


def _settles(table: dict[str, object], dotted_key: str) -> bool:
    """Whether the base's value of that key gives way to `table`."""
    key, _, rest = dotted_key.partition(".")
    own = table.get(key)
    if rest and isinstance(own, dict) and "kind" not in own:
        return _settles(own, rest)
    return key in table


def _promised_vlen(isa: str) -> int:
    return max(map(int, re.findall(r"_zvl(\d{1,6})b", isa)), default=0)


def with_isa(target: Target, isa: str) -> Target:
    """The target with another ISA. A `zvl` extension in it sets the vector length."""
    isa = isa.lower()
    if mistake := isa_mistake(isa):
        raise InputError(f"--isa is {isa!r}: {mistake}")
    parts = isa.split("_")
    isa = "_".join([*parts, *(name for name in ("zicsr", "zifencei") if name not in parts)])
    vlen = _promised_vlen(isa) or target.vlen
    document = {**msgspec.to_builtins(target), "isa": isa, "vlen": vlen}
    try:
        changed = storage.convert(document, Target, FORMAT_VERSION, "--isa")
    except InputError as error:
        raise InputError(
            f"--isa is {isa!r}; write it like rv32im_zbb_zve32x_zvl256b, with VLEN from 64 to 1024"
        ) from error
    if mistake := find_mistake(changed):
        raise InputError(f"--isa {isa}: {mistake}")
    return changed
