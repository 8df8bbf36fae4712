"""The oracle's own process, since a bad model can crash the interpreter.

It is run as a script, and imports nothing of kbench so as to start quickly. Its argument is a
JSON file of what to do; it writes its answer to another.
"""

import json
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from tflite_micro.python.tflite_micro import runtime


def magnitude(values: Any) -> float:
    """The same sum as `Magnitude` in firmware/bench/checker.cc, in the same order."""
    flat = values.ravel()
    weights = (np.arange(flat.size) % 7 + 1 + (flat < 0)).astype(np.float32)
    with np.errstate(all="ignore"):
        return float(np.cumsum(np.abs(flat) * weights, dtype=np.float32)[-1]) if flat.size else 0.0


def digest(values: Any) -> tuple[int, float | None]:
    return zlib.crc32(values.tobytes()), magnitude(values) if values.dtype == np.float32 else None


def main(job: dict[str, Any]) -> None:
    interpreter = runtime.Interpreter.from_file(
        job["model"],
        arena_size=job["arena"],
        intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors,
    )

    def tensor(index: int, size: int) -> Any:
        # A few operators enlarge their outputs in set-up; the firmware knows the stored size.
        return interpreter.GetTensor(index, 0)["tensor_data"].ravel()[:size]

    raw = Path(job["inputs"]).read_bytes()
    digests = []
    for inference in range(job["inferences"]):
        offset = 0
        for index, (dtype, shape) in enumerate(job["input_types"]):
            values = np.frombuffer(raw, dtype, int(np.prod(shape)), offset)
            interpreter.set_input(values.reshape(shape).copy(), index)
            offset += values.nbytes
        interpreter.invoke()
        if inference == job["checked_inference"]:
            digests = [digest(tensor(*watched)) for watched in job["tensors"]]
    outputs = [tensor(*output) for output in job["outputs"]]
    answer = {
        "digests": digests,
        "outputs": [(digest(o), o.tobytes()[: job["head_bytes"]].hex()) for o in outputs],
    }
    Path(job["answer"]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
