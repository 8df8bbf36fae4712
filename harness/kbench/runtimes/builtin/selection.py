"""Chooses each operator's kernel, and records why a faster one was not used."""

import importlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.config.kernel_stack import REFERENCE_KERNELS, folder_of, members, names
from kbench.config.options import Options
from kbench.model.graph import Operator
from kbench.result.build_facts import KernelChoice
from kbench.runtimes.builtin.call import Call, Unsupported
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.program import Program
from kbench.runtimes.user_sources import home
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
    uses_vectors: bool = False  # RISC-V's, of at least 128 bits
    # The types of operator whose refusal fails --require-kernels. It must never grow: a model that
    # passed while the set had no kernel for a type would fail once the set declined it.
    promised: Collection[str] = ()


def kernel_set(name: str) -> KernelSet:
    found: KernelSet = importlib.import_module(f"{__package__}.kernel_sets.{name}").KERNELS
    return found


def user_name(call: Call) -> str:
    """The name of the file, and of the namespace, of a kernel that takes this one's place."""
    return "_".join([re.sub(r"(?<=[a-z])(?=[A-Z])", "_", call.kernel).lower(), *call.types])


@dataclass(frozen=True)
class _Offer:
    """What one member of the stack makes of an operator that it has a claim on."""

    kernel: str = REFERENCE_KERNELS
    call: Call | None = None  # a set's, which settles the matter
    stand_in: str | None = None  # the user's, which accepts or declines at set-up
    declined: str | None = None
    is_promised: bool = True


_Member = Callable[[Operator, Call], _Offer | None]


def select(
    program: Program,
    options: Options,
    target: Target,
    files: Collection[str],
    barred: Mapping[Operator, str] | None = None,
) -> Selection:
    """Offers each operator to the members of the stack in turn. `files` are the user's, and
    `barred` has the runtime's reason for each operator that no member may take."""
    stack = dict(_members(program, options, target, files))
    calls, choices = dict(program.calls), []
    for subgraph, op in program.model.operators():
        reference, fast = calls[op], None
        stand_ins: list[str] = []
        for name, member in stack.items():
            if not (offer := member(op, reference)):
                continue
            if barred and op in barred:
                offer = _Offer(declined=barred[op], is_promised=offer.is_promised)
            choices.append(
                KernelChoice(
                    subgraph, op.index, offer.kernel, offer.declined, offer.is_promised, name
                )
            )
            stand_ins += filter(None, [offer.stand_in])
            if fast := offer.call:
                break
        if stand_ins:
            calls[op] = replace(reference, stand_ins=tuple(stand_ins), otherwise=fast)
        elif fast:
            calls[op] = fast
    return replace(program, calls=calls), tuple(choices)


def _members(
    program: Program, options: Options, target: Target, files: Collection[str]
) -> Iterator[tuple[str, _Member]]:
    folders, kernels = options.kernel_folders, options.kernels
    for member, name in zip(members(kernels), names(kernels), strict=True):
        if folder := folder_of(member):
            label = name if len(folders) > 1 else ""
            yield name, _folder(program, files, home(folders.index(folder)), label)
        else:
            yield name, _set(name, target)


def _set(name: str, target: Target) -> _Member:
    kernels = kernel_set(name)
    if lack := kernels.lack(target):
        raise InputError(f"--kernels {name} needs {lack}")

    def offer(op: Operator, reference: Call) -> _Offer | None:
        if op.type not in kernels.operators:
            return None
        try:
            require(not reference.oddity, reference.oddity)
            return _Offer(name, kernels.operators[op.type](op, reference, target))
        except Unsupported as reason:
            return _Offer(declined=str(reason), is_promised=op.type in kernels.promised)

    return offer


def _folder(program: Program, files: Collection[str], place: str, label: str) -> _Member:
    """`label` tells its files from those of the stack's other folders."""
    calls = program.calls.items()
    covered = {op.type for op, call in calls if f"{place}/{user_name(call)}.cc" in files}
    if not covered:
        progress.warn(
            f"no file in {label or '--kernels'} is named for a kernel of this model; "
            "see `kbench kernel new`"
        )

    def offer(op: Operator, reference: Call) -> _Offer | None:
        name = user_name(reference)
        if f"{place}/{name}.cc" in files:
            return _Offer(f"{label}{name}.cc", stand_in=f"{place}::{name}")
        return _Offer(declined=f"there is no {name}.cc") if op.type in covered else None

    return offer
