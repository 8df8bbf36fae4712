"""Chooses each operator's kernel, and records why a faster one was not used."""

import importlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.model.graph import Operator
from kbench.result.build_facts import KernelChoice
from kbench.runtimes.builtin.call import Call, Unsupported
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.program import Program
from kbench.runtimes.user_sources import FOLDER
from kbench.target.spec import Target

Selection = tuple[Program, tuple[KernelChoice, ...]]
# Takes an operator and its reference call, whose arguments are already checked. Gives the faster
# call, or raises `Unsupported` with the reason, as a whole phrase, why it declines.
Replace = Callable[[Operator, Call, Target], Call]


@dataclass(frozen=True, kw_only=True)
class KernelSet:
    """Each module in kernel_sets/ has one, as `KERNELS`, and gives it its name."""

    operators: Mapping[str, Replace]  # by the type of operator
    # What the set needs and a target lacks, with the cure; None if the target will do.
    lack: Callable[[Target], str | None] = lambda _: None
    uses_simd: bool = False  # Kelvin's, which not every runner executes
    # The types of operator whose refusal fails --require-kernels. It must never grow: a model that
    # passed while the set had no kernel for a type would fail once the set declined it.
    promised: Collection[str] = ()


def kernel_set(name: str) -> KernelSet:
    found: KernelSet = importlib.import_module(f"{__package__}.kernel_sets.{name}").KERNELS
    return found


def select_set(program: Program, name: str, target: Target) -> Selection:
    kernels = kernel_set(name)
    if lack := kernels.lack(target):
        raise InputError(f"--kernels {name} needs {lack}")
    calls, choices = dict(program.calls), []
    for subgraph, op in program.model.operators():
        if op.type in kernels.operators:
            try:
                require(not calls[op].oddity, calls[op].oddity)
                calls[op] = kernels.operators[op.type](op, calls[op], target)
                choices.append(KernelChoice(subgraph, op.index, name))
            except Unsupported as reason:
                is_promised = op.type in kernels.promised
                choices.append(
                    KernelChoice(subgraph, op.index, REFERENCE_KERNELS, str(reason), is_promised)
                )
    return replace(program, calls=calls), tuple(choices)


def user_name(call: Call) -> str:
    """The name of the file, and of the namespace, of a kernel that takes this one's place."""
    return "_".join([re.sub(r"(?<=[a-z])(?=[A-Z])", "_", call.kernel).lower(), *call.types])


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

    def choice(subgraph: int, op: Operator) -> KernelChoice:
        file = f"{user_name(calls[op])}.cc"
        if calls[op].stand_in:
            return KernelChoice(subgraph, op.index, file)
        return KernelChoice(subgraph, op.index, REFERENCE_KERNELS, f"there is no {file}")

    choices = (choice(graph, op) for graph, op in program.model.operators() if op.type in covered)
    return replace(program, calls=calls), tuple(choices)
