"""The steps of the builtin runtime's export: render as a run does, try it, and place it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from kbench.base import progress
from kbench.base.templates import fill
from kbench.builder.linker_script import render_linker_script
from kbench.builder.simd import contains_simd
from kbench.builder.toolchain import gcc_isa
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.exports.record import Contents, Job
from kbench.exports.standalone.build_files import build_files
from kbench.exports.standalone.build_flags import BuildFlags
from kbench.exports.standalone.example import SCRIPT, Example, plan_example
from kbench.exports.standalone.library import ROOT, Library
from kbench.exports.standalone.trial import Trial, trial_of
from kbench.exports.standalone.users_names import names_to_prefix
from kbench.measurement.sources import render
from kbench.measurement.whole_placement import whole_placement
from kbench.runtimes.builtin.emitter import translate
from kbench.runtimes.user_sources import is_users
from kbench.target.placement import Placement, Precedent, place_like
from kbench.target.spreading import with_inputs


def contents(plan: Job, name: str) -> Contents:
    target, measured = plan.target, render(plan)
    with progress.quiet():  # a run's rendering has given the same warnings
        translation = translate(measured.model, target, plan.options, plan.user_files, True)
    library = Library(plan, name, measured.model, translation)
    precedent = measured.precedent or whole_placement(plan, lambda _: measured)
    with trial_of(plan, name) as trial:
        library = _with_users_names(library, trial)
        example = plan_example(library, measured.sources.files["inputs.bin"], plan)
        uses_simd = translation.sources.uses_simd
        (files, units), (extras, examples) = library.sources(), example.sources(uses_simd)
        elf = trial.link(files | extras, [*units, *examples])
        if plan.user_files and not uses_simd and contains_simd(elf, target):
            extras, examples = example.sources(uses_simd=True)
            elf = trial.link(files | extras, [*units, *examples])
        placement = _placement(example, precedent, elf.section_sizes())
    if outside := sorted(trial.outside):
        progress.warn(
            f"the export builds only where there is {', '.join(outside[:3])}; to make it whole, "
            "copy your headers into the folder of --kernels"
        )
    files, units = library.sources(placement.shares) if placement.shares else (files, units)
    extras[SCRIPT] = render_linker_script(target, placement, name)
    flags = BuildFlags.of(plan.toolchain)
    usage = fill(
        "export/usage.md",
        **library.values,
        target=target,
        gcc_isa=gcc_isa(target),
        groups=flags.grouped(units),
        machine=flags.users_machine,
    )
    return Contents(
        {**files, **extras, **build_files(plan, name, files, units, examples)},
        _facts(example, placement),
        usage.decode(errors="replace"),
    )


def _with_users_names(library: Library, trial: Trial) -> Library:
    if not library.plan.user_files:
        return library
    files, units = replace(library, users_names=None).sources()
    own = [unit for unit in units if unit.is_users]
    trial.compile(files, own)
    users = {path: text for path, text in files.items() if is_users(path.removeprefix(f"{ROOT}/"))}
    ours = {path: text for path, text in files.items() if path not in users}
    objects = (trial.folder / unit.object for unit in own)
    return replace(library, users_names=names_to_prefix(library.name, objects, users, ours))


def _placement(
    example: Example, precedent: Precedent | None, sizes: Mapping[str, int]
) -> Placement:
    """As in a run, so that the two count the same, unless the example has no room there."""
    plan = example.library.plan
    pieces = with_inputs(example.library.pieces, example.stored_bytes)
    found, _ = place_like(precedent, plan.target, plan.options, sizes, pieces)
    run = precedent.placement if precedent else None
    if run and (run.weights, run.arena) != (found.weights, found.arena):
        progress.warn(
            f"a run has the weights in {run.weights} and the arena in {run.arena}, where the "
            "example has no room, so their counts will differ"
        )
    return found


def _facts(example: Example, placement: Placement) -> dict[str, str]:
    library = example.library
    regions = {f".{share.region}": share.region for share in placement.shares}
    facts = {
        "Kernels": _kernels(library),
        "Arena": f"{library.arena_bytes:,} bytes, aligned to {library.alignment}; "
        f"the example has it in {placement.arena}",
    }
    for section, nbytes in library.sections(placement.shares).items():
        home = placement.arena if section.startswith(".bss") else placement.weights
        home = regions.get(section[section.rindex(".") :], home)
        facts[section] = f"{nbytes:,} bytes; the example has them in {home}"
    return {**facts, "Example's check": example.judge or "none"}


def _kernels(library: Library) -> str:
    """By who is offered each operator first. The user's kernels may yet decline, at set-up."""
    first: dict[tuple[int, int], str] = {}
    for choice in library.translation.sources.choices:
        if not choice.declined:
            label = f"{choice.kernel} unless it declines" if choice.is_users else choice.kernel
            first.setdefault((choice.subgraph, choice.operator), label)
    operators = library.model.operators()
    counts = Counter(first.get((graph, op.index), REFERENCE_KERNELS) for graph, op in operators)
    return ", ".join(f"{kernel} for {count:,}" for kernel, count in counts.items()) + (
        f" of {counts.total():,} operators"
    )
