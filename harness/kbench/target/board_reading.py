"""Reads a target's `board.source`, and the user's headers that it reaches."""

import os
import posixpath
import re
from pathlib import Path

from msgspec.structs import replace

from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.target.board import Board

_MAX_SOURCE_BYTES = 2**20
_MAX_HEADER_BYTES = 2**24  # makers generate long ones
_MOST_HEADERS = 1000
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)  # it goes into the build's commands
_SOURCE_NAME = re.compile(r"\w[\w.-]*\.(c|cc|cpp)", re.ASCII)
_INCLUDE = re.compile(r'#[ \t]*include(?:_next)?[ \t]*["<]([^">\n]+)[">]')


def with_its_files(board: Board, target_file: Path, where: str) -> Board:
    folder = target_file.resolve().parent
    if board.text or board.headers:
        raise InputError(
            f"{where}: `board.{'text' if board.text else 'headers'}` is no key; put the code in "
            "`board.source`, and folders of headers in `board.include`"
        )
    _check_path(board.source, f"{where}: `board.source` is")
    if not _SOURCE_NAME.fullmatch(Path(board.source).name):
        raise InputError(
            f"{where}: `board.source` is {board.source!r}; name it with letters, digits and _ "
            "alone, ending in .c, .cc or .cpp"
        )
    for each in board.include:
        _check_path(each, f"{where}: `board.include` has")
        if not os.path.isdir(folder / each):  # noqa: PTH112 (Path's can raise)
            raise InputError(f"{where}: `board.include` has {each!r}, which is no folder; check it")
    text = read_limited(folder / board.source, "board source", _MAX_SOURCE_BYTES).decode("latin-1")
    board = replace(board, text=text)
    return replace(board, headers=_headers(board, folder, where))


def _check_path(path: str, subject: str) -> None:
    if _leads_out(path):  # they are copied together with the target file
        raise InputError(
            f"{subject} {path!r}; give a path from the target file's folder, to something in it "
            "or below it, which may be a symbolic link"
        )
    if not _PLAIN_PATH.fullmatch(path):
        raise InputError(f"{subject} {path!r}; name it with letters, digits and _ alone")


def _leads_out(path: str) -> bool:
    return posixpath.isabs(path) or os.pardir in path.split("/")


def _headers(board: Board, folder: Path, where: str) -> dict[str, str]:
    """Each file that an #include may mean. The compiler chooses among their copies."""
    found = {board.place: board.text}
    pending = [board.place]
    while pending:
        includer = pending.pop()
        for name in _INCLUDE.findall(found[includer]):
            for start in (posixpath.dirname(includer), *board.include):
                place = posixpath.normpath(posixpath.join(start, name))
                if place in found or _leads_out(place) or not os.path.isfile(folder / place):  # noqa: PTH113
                    continue
                data = read_limited(folder / place, "board header", _MAX_HEADER_BYTES)
                found[place] = data.decode("latin-1")
                pending.append(place)
        if len(found) > _MOST_HEADERS:
            raise InputError(
                f"{where}: {board.source} reaches over {_MOST_HEADERS:,} headers; include fewer"
            )
    return {place: found[place] for place in sorted(found) if place != board.place}
