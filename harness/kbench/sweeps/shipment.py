"""Packs a run's files for a machine that shares no disk with this one, and runs it there."""

import dataclasses
import os
import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from kbench.base.errors import InputError
from kbench.base.files import read_limited, write_atomically
from kbench.config.kinds import Contents
from kbench.model.source import file_and_array
from kbench.result.setup import Setup
from kbench.runners.catalog import RUNNERS
from kbench.runners.cyclesim.custom_copy import with_its_models
from kbench.runtimes.user_sources import files_of
from kbench.sweeps.job import Job, Reply, execute, this_installation
from kbench.sweeps.plan import Run
from kbench.target.loader import load_target

_MAX_BYTES = 2**31


@dataclass(frozen=True)
class Shipment:
    job: Job  # its paths are those within the parcels
    parcels: tuple[bytes, ...]


class Packer:
    """Packs each file or folder once, however many runs need it."""

    def __init__(self) -> None:
        self._packed: dict[tuple[Contents | None, Path], tuple[Path, bytes]] = {}

    def pack(self, run: Run, setup: Setup, job: Job) -> Shipment:
        is_repeatable = RUNNERS[str(setup.runner)].is_repeatable
        if need := setup.local_need if is_repeatable else f"runner {setup.runner}":
            raise InputError(
                f"{run.name} cannot go to a worker, since {need} may need what only this "
                "machine has; sweep it without --scheduler"
            )
        parcels = []

        def send(contents: Contents | None, path: str) -> str:
            root = Path(path).absolute()
            place, parcel = self._parcel(contents, root, is_target=path == setup.options.target)
            parcels.append(parcel)
            return str(place)

        arguments = job.arguments | setup.arguments(lambda row, path: send(row.kind.contents, path))
        if setup.target.board and (board := load_target(setup.options.target).board):
            home = Path(arguments["target"]).parent
            parcels.append(pickle.dumps({str(home / k): v for k, v in board.copies.items()}))
        file, array = file_and_array(Path(job.model))
        model = job.model
        if setup.model:
            model = send("file", str(file)) + (f":{array}" if array else "")
        return Shipment(Job(model, arguments, this_installation()), tuple(parcels))

    def _parcel(self, contents: Contents | None, root: Path, is_target: bool) -> tuple[Path, bytes]:
        if (contents, root) not in self._packed:
            place = Path(str(len(self._packed)), root.name.replace(os.pardir, "__"))
            files = {
                str(place / path.relative_to(root)): read_limited(path, "file", _MAX_BYTES)
                for path in files_of(contents, root)
            }
            if is_target:
                copies = with_its_models(root, place.name)
                files = {str(place.parent / name): data for name, data in copies.items()}
            self._packed[contents, root] = place, pickle.dumps(files)
        return self._packed[contents, root]

    def at_home(self, path: str) -> str:
        """Where a file that a worker names lies on this machine."""
        for (_, root), (place, _) in self._packed.items():
            if Path(path).is_relative_to(place):
                return str(root / Path(path).relative_to(place))
        return path


def with_moved_files(setup: Setup, move: Callable[[str], str]) -> Setup:
    found = {move(path): sha for path, sha in (setup.dependencies or {}).items()}
    return dataclasses.replace(setup, dependencies=found)


def unpack_and_execute(job: bytes, *parcels: bytes) -> Reply:
    """What a worker does."""
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        folder = Path(scratch).resolve()
        for parcel in parcels:
            for name, data in pickle.loads(parcel).items():
                write_atomically(folder / name, data)
        reply = execute(pickle.loads(job), cwd=folder)
    if not (reply.result and reply.result.setup):
        return reply
    setup = with_moved_files(reply.result.setup, lambda p: p.removeprefix(f"{folder}{os.sep}"))
    return replace(reply, result=replace(reply.result, setup=setup))
