"""Chooses each operator's kernel, and records why a faster one was not used."""

import re
from collections.abc import Collection
from dataclasses import replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call, Unsupported
from kbench.runtimes.builtin.kernel_sets.rvv import vectorisers
from kbench.runtimes.builtin.program import Program
from kbench.runtimes.sources import KernelChoice
from kbench.runtimes.user_sources import FOLDER
from kbench.target.spec import Target

_LEAST_VLEN = 128

Selection = tuple[Program, tuple[KernelChoice, ...]]


def user_name(call: Call) -> str:
    """The name of the file, and of the namespace, of a kernel that takes this one's place."""
    return "_".join([re.sub(r"(?<=[a-z])(?=[A-Z])", "_", call.kernel).lower(), *call.types])


def select_rvv(program: Program, target: Target) -> Selection:
    if not target.has_vectors or target.vlen < _LEAST_VLEN:
        raise InputError(
            f"--kernels rvv needs a vector unit (Zve32x, VLEN {_LEAST_VLEN} or more), which target "
            f"{target.name} lacks; use --target coralnpu, or --isa rv32im_zve32x with target iss"
        )
    calls, choices = dict(program.calls), []
    for subgraph, op in program.model.operators():
        if op.type in vectorisers():
            try:
                calls[op] = _vectorised(op, calls[op], target.vlen)
                choices.append(KernelChoice(subgraph, op.index, "rvv"))
            except Unsupported as reason:
                choices.append(KernelChoice(subgraph, op.index, "reference", str(reason)))
    return replace(program, calls=calls), tuple(choices)


def _vectorised(op: Operator, reference: Call, vlen: int) -> Call:
    if (dtype := op.outputs[0].dtype) not in ("int8", "int16"):
        raise Unsupported(f"{dtype} has no vector kernel")
    return vectorisers()[op.type](op, reference, vlen)


def select_users(program: Program, files: Collection[str]) -> Selection:
    """Whether the user's kernel accepts an operator is for the kernel to say, at set-up."""
    calls = {
        op: replace(call, stand_in=name)
        if f"{FOLDER}/{(name := user_name(call))}.cc" in files
        else call
        for op, call in program.calls.items()
    }
    covered = {op.type for op, call in calls.items() if call.stand_in}
    if not covered:
        progress.warn(
            "no file in --kernels is named for a kernel of this model; see `kbench kernel new`"
        )
    choices = (
        KernelChoice(subgraph, op.index, f"{calls[op].stand_in}.cc")
        if calls[op].stand_in
        else KernelChoice(subgraph, op.index, "reference", f"there is no {user_name(calls[op])}.cc")
        for subgraph, op in program.model.operators()
        if op.type in covered
    )
    return replace(program, calls=calls), tuple(choices)
