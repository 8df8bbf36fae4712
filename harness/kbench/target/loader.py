"""Finds and reads target files."""

import itertools
import tomllib
from pathlib import Path

from kbench import resources, stored
from kbench.errors import InputError
from kbench.files import PathLike, read_limited
from kbench.target.spec import FORMAT_VERSION, Target

_MAX_TOML_BYTES = 2**20


def bundled_targets() -> list[str]:
    return sorted(path.stem for path in resources.TARGETS.glob("*.toml"))


def load_target(name: PathLike) -> Target:
    """A bundled target by its name, or the user's own by its path."""
    path = Path(name)
    if name in bundled_targets():
        path = resources.TARGETS / f"{name}.toml"
    elif not path.suffix and not path.exists():
        raise InputError(
            f"there is no target {name}; give a TOML file or one of {', '.join(bundled_targets())}"
        )
    where = f"target file {path}"
    document = {"name": path.stem, **read_toml(path, "target file")}
    target = stored.convert(document, Target, FORMAT_VERSION, where)
    if mistake := _mistake(target):
        raise InputError(f"{where}: {mistake}")
    return target


def read_toml(path: Path, what: str) -> dict[str, object]:
    text = stored.decode_text(read_limited(path, what, _MAX_TOML_BYTES))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} {path} is not valid TOML: {error}") from error


def _mistake(target: Target) -> str | None:
    """What is wrong between keys that are each well formed."""
    names = [region.name for region in target.memory]
    if len(set(names)) < len(names):
        return "two regions share a `memory.name`; name them apart"
    regions = sorted(target.memory, key=lambda region: region.origin)
    for lower, upper in itertools.pairwise(regions):
        if lower.end > upper.origin:
            return f"regions {lower.name} and {upper.name} overlap; check `origin` and `size`"
    if regions[-1].end > 2**32:
        return f"region {regions[-1].name} ends past 4 GiB; check its `origin` and `size`"
    for content in ("code", "data", "weights", "arena"):
        if not any(content in region.holds for region in regions):
            return f'no region holds "{content}"; add it to a `memory.holds`'
    if "zicsr" not in target.extensions:
        return "`isa` lacks zicsr, without which mcycle cannot be read; add `_zicsr`"
    if target.console.address is None:
        return f"a {target.console.kind} console needs `console.address`"
    return None
