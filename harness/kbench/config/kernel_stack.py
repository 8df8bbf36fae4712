"""What --kernels names: sets and folders, of which the first that accepts an operator runs it."""

import os
from collections.abc import Sequence
from pathlib import Path

from kbench.base import progress, resources
from kbench.base.errors import InputError

REFERENCE_KERNELS = "reference"
# Any other set gives way to a folder of its name, which was in use before the set existed.
_RESERVED = (REFERENCE_KERNELS, "rvv")
_MOST_MEMBERS = 16

# One member, or several in order. Each is a set's name or a folder's absolute path.
Kernels = str | tuple[str, ...]


def _is_dir(origin: Path, text: str) -> bool:
    return os.path.isdir(origin / os.path.expanduser(text))  # noqa: PTH111, PTH112 (Path's raise)


def is_folder(text: str, origin: Path) -> bool:
    if text not in resources.bundled_kernel_sets():
        return True
    return text not in _RESERVED and _is_dir(origin, text)


def split(text: str, origin: Path) -> list[str]:
    """At each comma that is not in the path of a folder."""
    words, found = text.split(","), []
    if len(words) == 1 or len(words) > _MOST_MEMBERS:
        return [text]
    while words:
        joins = (n for n in range(len(words), 0, -1) if _is_dir(origin, ",".join(words[:n])))
        count = next(joins, 0)
        found.append(",".join(words[:count]) if count else words[0].strip())
        words = words[count or 1 :]
    return found


def parse(flag: str, items: Sequence[str | os.PathLike[str]]) -> Kernels:
    """Text may name several members. A path object is always one folder."""
    words = [
        w for item in items for w in (split(item, Path()) if isinstance(item, str) else [item])
    ]
    given = ",".join(os.fspath(word) for word in words)
    found = [_member(flag, word, given) for word in words or [""]]
    if REFERENCE_KERNELS in found[:-1]:
        raise InputError(
            f"--{flag} is {given!r}, but {REFERENCE_KERNELS} takes every operator; put it last, "
            "or leave it out"
        )
    if len({os.path.normpath(member) for member in found}) < len(found):
        raise InputError(f"--{flag} is {given!r}; name each set and folder once")
    if len(found) > 1 and found[-1] == REFERENCE_KERNELS:
        found.pop()
    return found[0] if len(found) == 1 else tuple(found)


def _member(flag: str, word: str | os.PathLike[str], given: str) -> str:
    text, sets = os.fspath(word), resources.bundled_kernel_sets()
    if isinstance(word, str) and not is_folder(text, Path()):
        return text
    if not os.path.isdir(text):  # noqa: PTH112 (Path's raises on a long name)
        part = "" if text == given else f", which has {text!r}"
        raise InputError(f"--{flag} is {given!r}{part}; give {', '.join(sets)} or a folder")
    if isinstance(word, str) and text in sets:
        progress.notice(f"--{flag} {text} is the folder ./{text}, not kbench's set of that name")
    if isinstance(word, str) and "," in (Path(text).name if Path(text).is_absolute() else text):
        progress.notice(f"--{flag} {text} is the folder of that name, not a stack of kernels")
    return str(Path(text).absolute())


def members(kernels: Kernels) -> tuple[str, ...]:
    return (kernels,) if isinstance(kernels, str) else kernels


def folder_of(member: str) -> Path | None:
    return Path(member) if Path(member).is_absolute() else None


def spellings(member: str) -> list[str]:
    """What a result may call it, shortest first. A folder's ends with a slash."""
    parts = Path(member).parts[1:] or ("",)
    tails = ["/".join(parts[-depth:]) + "/" for depth in range(1, len(parts) + 1)]
    return [*tails, f"{member}/"] if folder_of(member) else [member]


def names(kernels: Kernels) -> tuple[str, ...]:
    """A folder goes by no more of its path than it must, so that other machines' results agree."""

    def name(member: str) -> str:
        taken = {each for other in members(kernels) if other != member for each in spellings(other)}
        return next(each for each in spellings(member) if each not in taken)

    return tuple(map(name, members(kernels)))
