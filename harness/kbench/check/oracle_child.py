"""The oracle's own process, since a bad model can crash the interpreter.

It is run as a script, and imports nothing of kbench so as to start quickly. Its argument is a
JSON file of what to do; it writes its answer to another.
"""

import json
import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_INPUTS_SLOT, _OUTPUTS_SLOT = 6, 8  # of a subgraph's table in the schema
_OFFLINE_PLAN = b"\x17\0\0\0OfflineMemoryAllocation\0"  # the metadata's name, as it is stored


def magnitude(values: Any) -> float:
    """The same sum as `Magnitude` in firmware/bench/checker.cc, in the same order."""
    flat = values.ravel()
    weights = (np.arange(flat.size) % 7 + 1 + (flat < 0)).astype(np.float32)
    with np.errstate(all="ignore"):
        return float(np.cumsum(np.abs(flat) * weights, dtype=np.float32)[-1]) if flat.size else 0.0


def digest(values: Any) -> tuple[int, float | None]:
    return zlib.crc32(values.tobytes()), magnitude(values) if values.dtype == np.float32 else None


def with_list(model: bytes, table: Any, slot: int, tensors: list[int]) -> bytes:
    """The model with these inputs or outputs. Their list goes at the end, so nothing moves."""
    field = table.Pos + table.Offset(slot)
    edited = bytearray(model) + bytes(-len(model) % 4)
    struct.pack_into("<I", edited, field, len(edited) - field)
    return bytes(edited) + struct.pack(f"<I{len(tensors)}i", len(tensors), *tensors)


def start(
    model: bytes, arena: int, wanted: list[int], more_inputs: list[int]
) -> tuple[Any, Callable[[int], Any]]:
    """An interpreter, and a function that gives any wanted tensor after an inference."""
    from tflite_micro.python.tflite_micro import runtime  # kbench takes `magnitude` without it

    # An offline plan shares memory between tensors, and changes nothing that is computed.
    model = model.replace(_OFFLINE_PLAN, _OFFLINE_PLAN.lower())
    graph = runtime.schema_fb.Model.GetRootAsModel(model, 0).Subgraphs(0)
    if more_inputs:
        inputs = [*map(graph.Inputs, range(graph.InputsLength())), *more_inputs]
        model = with_list(model, graph._tab, _INPUTS_SLOT, inputs)
    try:
        keeping = runtime.InterpreterConfig.kPreserveAllTensors
        whole = runtime.Interpreter.from_bytes(model, arena_size=arena, intrepreter_config=keeping)
        return whole, lambda index: whole.GetTensor(index, 0)["tensor_data"]
    except RuntimeError:  # it keeps 1,024 buffers at most, but any number of outputs
        places = {index: place for place, index in enumerate(dict.fromkeys(wanted + more_inputs))}
        edited = with_list(model, graph._tab, _OUTPUTS_SLOT, [*places])
        plain = runtime.Interpreter.from_bytes(edited, arena_size=arena)
        return plain, lambda index: plain.get_output(places[index])


def main(job: dict[str, Any]) -> None:
    wanted = [index for index, _ in job["tensors"] + job["outputs"]]
    # Set-up leaves junk in tensors that are never written whole. Only an input can be cleared.
    zeroed = [index for index, _, _ in job["zeroed"]]
    interpreter, value_of = start(Path(job["model"]).read_bytes(), job["arena"], wanted, zeroed)
    for place, (_, dtype, shape) in enumerate(job["zeroed"], len(job["input_types"])):
        interpreter.set_input(np.zeros(shape, dtype), place)

    def tensor(index: int, size: int) -> Any:
        # A few operators enlarge their outputs in set-up; the firmware knows the stored size.
        return value_of(index).ravel()[:size]

    raw, offset = Path(job["inputs"]).read_bytes(), 0

    def call() -> None:
        nonlocal offset
        if offset == len(raw):  # the frames begin again
            offset = 0
        for index, (dtype, shape) in enumerate(job["input_types"]):
            values = np.frombuffer(raw, dtype, int(np.prod(shape)), offset)
            interpreter.set_input(values.reshape(shape).copy(), index)
            offset += values.nbytes
        interpreter.invoke()

    digests, recorded, history = [], [], 0
    for inference in range(job["inferences"]):
        for _ in range(job["calls"]):
            call()
        for output in job["outputs"]:
            history = zlib.crc32(struct.pack("<I", zlib.crc32(tensor(*output).tobytes())), history)
        if job.get("records"):
            recorded.append(b"".join(tensor(*each).tobytes() for each in job["outputs"]).hex())
        if inference == job["checked_inference"]:
            digests = [digest(tensor(*watched)) for watched in job["tensors"]]
    outputs = [tensor(*output) for output in job["outputs"]]
    answer = {
        "digests": digests,
        "history": history,
        "recorded": recorded,
        "outputs": [(digest(o), o.tobytes()[: job["head_bytes"]].hex()) for o in outputs],
    }
    Path(job["answer"]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
