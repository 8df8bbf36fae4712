"""Asks Google's interpreter (PyPI `tflite-micro`) what an image should compute."""

import contextlib
import importlib.metadata
import importlib.util
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbench.base import cache, installation
from kbench.base.digests import digest_of_values
from kbench.base.processes import spawn
from kbench.builder.image import Image
from kbench.log.readout import Digest, OutputSample
from kbench.model.graph import Model, Tensor
from kbench.model.partial_outputs import DETECTION, all_partial_outputs, detection_rows
from kbench.model.strides import calls_per_inference

_HEAD_BYTES = 65536  # no less than the firmware prints
_LONGEST_SECONDS = 600
_NEWEST_PYTHON = (3, 13)


class OracleUnavailable(Exception):
    """There is nothing to compare with. The text says why."""


@dataclass(frozen=True)
class Schedule:
    """The inferences of a run, which matter to a model that has state or several frames."""

    inferences: int
    checked: int  # the one whose operators are digested, from 0

    @staticmethod
    def of(model: Model, warmup: int, timed: int) -> "Schedule":
        if not model.outputs_vary:
            return Schedule(1, 0)
        return Schedule(warmup + timed, 0) if warmup else Schedule(timed + 1, timed)


@dataclass(frozen=True)
class Expectation:
    digests: tuple[Digest, ...]
    outputs: tuple[OutputSample, ...]
    history: int | None = None  # as the firmware's


def oracle_version() -> str | None:
    if importlib.util.find_spec("tflite_micro") is None:
        return None
    return installation.package_versions().get("tflite-micro", "unknown")


@contextlib.contextmanager
def consult(
    image: Image, model: Model, schedule: Schedule
) -> Iterator[Callable[[float], Expectation]]:
    """Starts the oracle, and gives a function that waits some seconds for its answer."""
    watched = [model.main.tensors[index] for _, index in image.manifest.watches]
    head = 2**31 if image.manifest.options.prints_all else _HEAD_BYTES
    job = _job(image.folder, model, schedule, watched, model.main.outputs, head)
    files = {"model": image.manifest.model.sha256, "inputs": image.manifest.input.sha256}
    key = digest_of_values(job | files, installation.fingerprint(), _interpreter_identity())
    if body := cache.fetch("oracle", key):
        yield lambda _: _expectation(body)
        return
    with _started(job) as wait:

        def answer(timeout: float) -> Expectation:
            cache.keep("oracle", key, body := wait(timeout))
            return _expectation(body)

        yield answer


def _interpreter_identity() -> object:
    """Its place too, since another build of one version may come first on the path."""
    found = importlib.util.find_spec("tflite_micro")
    return found and found.origin, os.environ.get("PYTHONPATH"), installation.package_versions()


def _expectation(answer: bytes) -> Expectation:
    found = json.loads(answer)
    return Expectation(
        tuple(Digest(*digest) for digest in found["digests"]),
        tuple(OutputSample(Digest(*d), bytes.fromhex(head)) for d, head in found["outputs"]),
        found["history"],
    )


def tensor_values(
    model: Model, inputs: Sequence[bytes], tensors: Sequence[Tensor], earlier_inferences: int
) -> list[bytes]:
    schedule = Schedule(1 + earlier_inferences if model.outputs_vary else 1, 0)
    answer = _asked(model, inputs, tensors, schedule, {})
    return [sample.head for sample in _expectation(answer).outputs]


def tensor_frames(
    model: Model, inputs: Sequence[bytes], tensors: Sequence[Tensor], count: int, calls: int
) -> list[bytes]:
    """The tensors, joined, after each of `count` rounds of so many calls."""
    answer = _asked(model, inputs, tensors, Schedule(count, 0), {"calls": calls, "records": True})
    return list(map(bytes.fromhex, json.loads(answer)["recorded"]))


def _asked(
    model: Model,
    inputs: Sequence[bytes],
    tensors: Sequence[Tensor],
    schedule: Schedule,
    changes: dict[str, object],
) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        Path(scratch, "model.tflite").write_bytes(model.data)
        Path(scratch, "inputs.bin").write_bytes(b"".join(inputs))
        with _started(_job(Path(scratch), model, schedule, (), tensors, 2**31) | changes) as wait:
            return wait(_LONGEST_SECONDS)


@contextlib.contextmanager
def _started(request: dict[str, object]) -> Iterator[Callable[[float], bytes]]:
    with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
        job, answer, log = (Path(scratch, name) for name in ("job", "answer", "log"))
        job.write_text(json.dumps({**request, "answer": str(answer)}))
        command = [sys.executable, "-P", str(Path(__file__).with_name("oracle_child.py")), str(job)]
        env = {"OPENBLAS_NUM_THREADS": "1"}
        with log.open("wb") as output, spawn(command, stdout=output, env=env) as child:

            def wait(timeout: float) -> bytes:
                try:
                    status = child.wait(timeout)
                except subprocess.TimeoutExpired as error:
                    raise OracleUnavailable("Google's interpreter did not finish") from error
                if status:
                    raise OracleUnavailable(_why(status, log.read_text(errors="replace")))
                return answer.read_bytes()

            yield wait


def _job(
    folder: Path,
    model: Model,
    schedule: Schedule,
    watched: Sequence[Tensor],
    wanted: Sequence[Tensor],
    head_bytes: int,
) -> dict[str, object]:
    tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors]
    # Nothing is shared when all tensors are kept, and scratch buffers can be four times a tensor.
    arena = sum(1024 + 6 * tensor.nbytes for tensor in tensors) + 2**22
    # A detector's are five arrays with a number for each box and detection.
    detectors = (op for _, op in model.operators() if op.type == DETECTION)
    arena += sum(5 * detection_rows(op) * t.nbytes // 4 for op in detectors if (t := op.input(0)))
    return {
        "model": str(folder / "model.tflite"),
        "inputs": str(folder / "inputs.bin"),
        "input_types": [(tensor.dtype, tensor.shape) for tensor in model.main.inputs],
        "arena": min(arena, 2**31 - 1),
        "inferences": schedule.inferences,
        "calls": calls_per_inference(model),
        "zeroed": [(t.index, t.dtype, t.shape) for t in all_partial_outputs(model.main)],
        "checked_inference": schedule.checked,
        "tensors": [(tensor.index, tensor.size) for tensor in watched],
        "outputs": [(tensor.index, tensor.size) for tensor in wanted],
        "head_bytes": head_bytes,
    }


def _how_to_get_it() -> str:
    """As the markers in pyproject.toml have it."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "it is only made for Linux x86-64"
    if sys.version_info[:2] > _NEWEST_PYTHON:
        return "it is only made for Python {}.{} and older".format(*_NEWEST_PYTHON)
    return "install it with `pip install --pre tflite-micro`"


def _why(status: int, log: str) -> str:
    lines = [line for line in log.splitlines() if line.strip()]
    if lines and lines[-1].startswith(("ModuleNotFoundError", "ImportError")):
        if lines[-1].startswith("ImportError") and oracle_version():
            return f"Google's interpreter cannot be loaded: {lines[-1]}"
        return f"Google's interpreter (PyPI tflite-micro) is not installed; {_how_to_get_it()}"
    # The interpreter's own words come before any Python traceback, and say more.
    said = [] if not lines else [lines[-1] if lines[0].startswith("Traceback") else lines[0]]
    verb = "crashed on" if status < 0 else "refused"
    return ": ".join([f"Google's interpreter {verb} the model", *said])
