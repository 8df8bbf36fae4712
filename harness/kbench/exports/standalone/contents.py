"""The steps of the builtin runtime's export: render as a run does, try it, and place it."""

from collections.abc import Mapping

from kbench.base import progress
from kbench.base.templates import fill
from kbench.builder.linker_script import render_linker_script
from kbench.builder.simd import contains_simd
from kbench.builder.toolchain import gcc_isa
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.exports.kernel_counts import kernel_counts
from kbench.exports.record import Contents, Job
from kbench.exports.standalone.build_files import build_files
from kbench.exports.standalone.build_flags import BuildFlags
from kbench.exports.standalone.example import SCRIPT, Example, plan_example
from kbench.exports.standalone.library import Library
from kbench.exports.standalone.trial import trial_of
from kbench.measurement.sources import render
from kbench.measurement.whole_placement import whole_placement
from kbench.runtimes.builtin.emitter import translate
from kbench.target.placement import Placement, Precedent, place_like
from kbench.target.spreading import with_inputs


def contents(plan: Job, name: str) -> Contents:
    target, measured = plan.target, render(plan)
    with progress.quiet():  # a run's rendering has given the same warnings
        translation = translate(measured.model, target, plan.options, plan.user_files, True)
    library = Library(plan, name, measured.model, translation)
    precedent = measured.precedent or whole_placement(plan, lambda _: measured)
    with trial_of(plan, name) as trial:
        library = library.with_users_names(trial)
        example = plan_example(library, measured.sources.files["inputs.bin"], plan)
        uses_simd = translation.sources.uses_simd
        (files, units), (extras, examples) = library.sources(), example.sources(uses_simd)
        elf = trial.link(files | extras, [*units, *examples])
        if plan.user_files and not uses_simd and contains_simd(elf, target):
            extras, examples = example.sources(uses_simd=True)
            elf = trial.link(files | extras, [*units, *examples])
        placement = _placement(example, precedent, elf.section_sizes())
    trial.warn_of_outside_files()
    files, units = library.sources(placement.shares) if placement.shares else (files, units)
    extras[SCRIPT] = render_linker_script(target, placement, name)
    flags = BuildFlags.of(plan.toolchain)
    usage = fill(
        "export/usage.md",
        **library.values,
        target=target,
        gcc_isa=gcc_isa(target, plan.options.cflags),
        groups=flags.grouped(units),
        machine=flags.users_machine,
    )
    return Contents(
        {**files, **extras, **build_files(plan, name, files, units, examples)},
        _facts(example, placement),
        usage.decode(errors="replace"),
    )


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
        "Kernels": kernel_counts(
            library.model, library.translation.sources.choices, REFERENCE_KERNELS
        ),
        "Arena": f"{library.arena_bytes:,} bytes, aligned to {library.alignment}; "
        f"the example has it in {placement.arena}",
    }
    for section, nbytes in library.sections(placement.shares).items():
        home = placement.arena if section.startswith(".bss") else placement.weights
        home = regions.get(section[section.rindex(".") :], home)
        facts[section] = f"{nbytes:,} bytes; the example has them in {home}"
    return {**facts, "Example's check": example.judge or "none"}
