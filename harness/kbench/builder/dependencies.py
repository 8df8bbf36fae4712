"""The files outside a build's own that the compiler and the linker say they read."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from kbench.base.digests import ABSENT, digest_of_file
from kbench.builder.toolchain import Toolchain

# No file has this digest, so that a build which raced with an edit is never reused.
_EDITED_MEANWHILE = "edited during the build"
_WORD = re.compile(r"(?:\\[ #]|\S)+")
_EMBEDS = re.compile(rb"\.(?:incbin|include)\b")
_EMBEDDED = re.compile(rb'\.(?:incbin|include)\s*\\?"([^"\\]+)')
_INCLUDE_FLAG = re.compile(r"(?:-I|-isystem|-iquote|-idirafter)(.*)")


def compiled_from(depfile: Path) -> list[str]:
    """The prerequisites of the one rule in a compiler's list."""
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    return [_unescaped(word) for word in _WORD.findall(rule.partition(": ")[2])]


def linked_from(depfile: Path) -> list[str]:
    """A linker gives a file a line, and GNU's does not escape spaces."""
    lines = os.fsdecode(depfile.read_bytes()).partition("\n\n")[0].splitlines()[1:]
    return [_unescaped(line.removesuffix("\\").strip()) for line in lines]


def _unescaped(name: str) -> str:
    return re.sub(r"\\([ #])", r"\1", name).replace("$$", "$")


def may_embed(folder: Path, names: Iterable[str]) -> bool:
    """Whether the assembler may take in files, which no compiler's list has."""
    paths = (folder / name for name in names)
    return any(_EMBEDS.search(path.read_bytes()) for path in paths if path.is_file())


def embedded(folder: Path, preprocessed: bytes, flags: Sequence[str]) -> list[str]:
    """Every place where the assembler may find what a source names in .incbin or .include."""
    found: list[str] = []
    texts = [re.sub(rb'(?<!\\)"\s*"', b"", preprocessed)]  # inline assembly comes in pieces
    for text in texts:
        for name in map(os.fsdecode, _EMBEDDED.findall(text)):
            places = (str(Path(place, name)) for place in (Path(), *_include_folders(flags)))
            fresh = [place for place in dict.fromkeys(places) if place not in found]
            found += fresh
            texts += ((folder / p).read_bytes() for p in fresh if (folder / p).is_file())
    return found


def named_in_flags(folder: Path, flags: Sequence[str]) -> list[str]:
    """Files of flags, specs, plug-ins and profiles, which are in neither list."""
    parts = (part for flag in flags for part in re.split(r"[=,@]", flag))
    return [part for part in parts if os.path.isfile(folder / part)]  # noqa: PTH113 (long words)


def rivals(names: Iterable[str], flags: Sequence[str]) -> Iterator[str]:
    """Where a new header would be found before one that is in use."""
    folders = _include_folders(flags)
    for path in map(Path, names):
        for position, place in enumerate(folders):
            if path.is_relative_to(place):
                yield from (
                    str(earlier / path.relative_to(place)) for earlier in folders[:position]
                )


def _include_folders(flags: Sequence[str]) -> list[Path]:
    followers = [*flags[1:], ""]
    matches = zip(map(_INCLUDE_FLAG.fullmatch, flags), followers, strict=False)
    return [Path(found[1] or follower) for found, follower in matches if found]


def outside(
    folder: Path, names: Iterable[str], own: Collection[str], toolchain: Toolchain
) -> list[str]:
    """Those of `names` that are neither the build's `own` files nor the compiler's."""
    return sorted(
        name
        for name in set(names)
        if os.path.normpath(name) not in own
        and not any(map((folder / name).resolve().is_relative_to, toolchain.own_folders))
    )


def digests(folder: Path, names: Iterable[str], started_ns: int) -> dict[str, str]:
    """By absolute path, as each was when the build `started_ns`."""

    def as_built(path: Path) -> str:
        sha = digest_of_file(path)
        return sha if sha == ABSENT or path.stat().st_ctime_ns < started_ns else _EDITED_MEANWHILE

    # A path that climbs out of the folder must still lead somewhere when the folder is gone.
    paths = (
        Path(name) if Path(name).is_absolute() else (folder / name).resolve() for name in names
    )
    return {str(path): as_built(path) for path in sorted(paths)}
