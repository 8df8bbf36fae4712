"""Makes Bazel see the files that a build read and that no rule declared.

Bazel cannot learn an action's inputs from its compiler. So the action adds them to a ledger, the
repository watches the ledger and every file in it, and their state is an input of the action.
Before Bazel 7.1 a repository cannot watch, so it has a folder of links to them, which are inputs.
"""

import contextlib
import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kbench.base import resources
from kbench.base.digests import digest_of_file, digest_of_values
from kbench.base.files import write_atomically

LINKS = "links"  # beside the state


def link_files(folder: Path, paths: Iterable[Path]) -> None:
    """Bazel leaves out a link to an absent file, until that file is there."""
    for path in paths:
        with contextlib.suppress(FileExistsError):
            (folder / digest_of_values(path)).symlink_to(path)


@dataclass(frozen=True)
class Ledger:
    path: Path

    @staticmethod
    def of_repository(folder: Path) -> "Ledger":
        path = resources.cache_folder("bazel", digest_of_values(folder.absolute()))
        if not path.exists():  # a new ledger must not pass for the start of one that was deleted
            write_atomically(path, secrets.token_hex() + "\0")
        return Ledger(path)

    @staticmethod
    def of_state(state: Path) -> "Ledger":
        return Ledger(Path(os.fsdecode(state.read_bytes().partition(b"\0")[0])))

    def files(self) -> list[Path]:
        _, *names = os.fsdecode(self.path.read_bytes()).split("\0")
        return sorted({Path(name) for name in names if name})

    def state(self) -> bytes:
        """The ledger's path, and a hash that changes with it and with each of its files."""
        digests = list(map(digest_of_file, [self.path, *self.files()]))
        return os.fsencode(f"{self.path}\0{digest_of_values(digests)}")

    def add(self, paths: Iterable[Path]) -> None:
        """Actions run side by side, so each adds its own in one write."""
        if not self.path.exists():  # the cache was pruned, and the next build begins anew
            return
        if fresh := sorted(set(paths) - set(self.files())):
            with self.path.open("ab", buffering=0) as stream:
                stream.write(b"".join(os.fsencode(path) + b"\0" for path in fresh))
