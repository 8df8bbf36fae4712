"""Results with chosen numbers, for the tests of comparing."""

from kbench.result.build_facts import ModelInfo
from kbench.result.record import Op, Result, TensorInfo


def op(name, cycles, width=None, samples=()):
    tensors = (TensorInfo("t", "int8", (1, width)),) if width else ()
    return {"op": name, "cycles": cycles, "inputs": tensors, "outputs": tensors, "samples": samples}


def made(*ops, **fields):
    total = fields.pop("cycles", sum(row["cycles"] for row in ops))
    usual = {
        "measure": "instructions",
        "iterations": (total,),
        "runner": "spike",
        "runtime": "builtin",
        "arena_bytes": 1000,
        "model": ModelInfo("net", "a" * 64),
    }
    rows = tuple(Op(index=index, **row) for index, row in enumerate(ops))
    return Result(format_version=1, cycles=total, ops=rows, **usual | fields)
