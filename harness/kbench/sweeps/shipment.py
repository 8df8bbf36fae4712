"""Packs a run's files for a machine that shares no disk with this one, and runs it there."""

import os
import pickle
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import read_limited, write_atomically
from kbench.config.options import KERNELS
from kbench.sweeps import key
from kbench.sweeps.job import Job, Reply, execute
from kbench.sweeps.plan import Run
from kbench.target.loader import bundled_targets

_MAX_BYTES = 2**31
# The job has the client's project settings in it, and the worker's must not add to them.
_NO_PROJECT = {"KBENCH_PROJECT": "none", "KBENCH_TFLM_LIB": "", "KBENCH_TFLM_INCLUDE": ""}


@dataclass(frozen=True)
class Shipment:
    job: Job  # its paths are those within the parcels
    parcels: tuple[bytes, ...]


class Packer:
    """Packs each file or folder once, however many runs need it."""

    def __init__(self) -> None:
        self._packed: dict[tuple[str, Path], tuple[str, bytes]] = {}

    def pack(self, run: Run, runner: str) -> Shipment:
        settings = key.settings_of(run)
        options, parcels = settings.options, []
        obstacle = key.outside_files(settings) if runner in key.SIMULATORS else f"runner {runner}"
        if obstacle:
            raise InputError(
                f"{run.name} cannot go to a worker, since {obstacle} may need what only this "
                "machine has; sweep it without --scheduler"
            )

        def send(kind: str, path: str, files: Iterable[Path] | None = None) -> str:
            place, parcel = self._parcel(kind, Path(path).absolute(), files)
            parcels.append(parcel)
            return place

        arguments = dict(run.arguments)
        arguments |= {"runtime": options.runtime, "opt": options.opt, "cflags": options.cflags}
        arguments["source"] = [send("file", path) for path in options.source]
        arguments["tflm_lib"] = [send("file", path) for path in options.tflm_lib]
        arguments["tflm_include"] = [
            send("headers", path, key.headers(Path(path))) for path in options.tflm_include
        ]
        if arguments.get("target", "iss") not in bundled_targets():
            arguments["target"] = send("file", arguments["target"])
        if options.input:
            arguments["input"] = send("file", options.input)
        if options.kernels not in KERNELS:
            own = (Path(options.kernels, Path(name).name) for name in settings.user_files)
            arguments["kernels"] = send("kernels", options.kernels, own)
        model = send("file", run.source) if settings.source.path else run.source
        return Shipment(Job(model, arguments, runner, key.installation()), tuple(parcels))

    def _parcel(self, kind: str, root: Path, files: Iterable[Path] | None) -> tuple[str, bytes]:
        if (kind, root) not in self._packed:
            place = Path(str(len(self._packed)), root.name.replace(os.pardir, "__"))
            contents = {
                str(place / path.relative_to(root)): read_limited(path, "file", _MAX_BYTES)
                for path in files or [root]
            }
            self._packed[kind, root] = str(place), pickle.dumps(contents)
        return self._packed[kind, root]


def unpack_and_execute(job: bytes, *parcels: bytes) -> Reply:
    """What a worker does."""
    with tempfile.TemporaryDirectory(prefix="kbench-") as folder:
        for parcel in parcels:
            for name, data in pickle.loads(parcel).items():
                write_atomically(Path(folder, name), data)
        return execute(pickle.loads(job), cwd=Path(folder), env=_NO_PROJECT)
