"""A whole run: an image is built if need be and executed, and what it printed becomes a result."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kbench.base import progress
from kbench.base.digests import digest
from kbench.base.errors import InputError, RunError
from kbench.builder.failures import refuse_unknown_extension
from kbench.builder.image import ELF, Image
from kbench.check.notes import notes_on
from kbench.check.oracle import oracle_version
from kbench.check.verdict import Verdict
from kbench.config.kernel_stack import REFERENCE_KERNELS
from kbench.config.options import Options, RunOptions, names_of
from kbench.config.settings import Settings
from kbench.measurement.builds import built, held, refuse_other_build, warn_of_edited_target
from kbench.measurement.destinations import check_files, save_model
from kbench.measurement.execution import Execution, ProfilerFull, SetUpFailed, execute
from kbench.measurement.idle_sources import idle_sources
from kbench.measurement.mismatch import with_element, with_operators_alone
from kbench.measurement.plan import plan_build, with_run
from kbench.measurement.reference import against_reference
from kbench.model.extraction import extract, select, with_state
from kbench.model.outline import read_outline
from kbench.model.source import ModelLike, ModelSource, find_model
from kbench.model.strides import stops
from kbench.profile.attribution import TraceMismatch, explained
from kbench.profile.workers import with_workers
from kbench.result.assembly import GraphMismatch, assemble, operators_of
from kbench.result.floors import with_floors
from kbench.result.kernels import kernel_use, share_outside
from kbench.result.provenance import stamp
from kbench.result.record import Op, Result
from kbench.runners.catalog import Choice, choose_runner
from kbench.runners.cyclesim.job import unsimulated_extensions
from kbench.runtimes.catalog import runtime_of, with_runtime
from kbench.target.placement import budget
from kbench.target.spec import Target
from kbench.version import __version__

if TYPE_CHECKING:
    from kbench.comparison.expectation import Expected


def run_model(
    model: ModelLike | Image, settings: Settings, expected: "Expected | None" = None
) -> Result:
    check_files(model, settings)
    with held(model) as image:
        if image:
            return _run_built(image, settings, expected)
    assert not isinstance(model, Image)
    return _build_and_run(model, settings, expected)


def _run_built(image: Image, settings: Settings, expected: "Expected | None") -> Result:
    refuse_other_build(image, settings)
    warn_of_edited_target(image)
    settings, manifest = settings.without_inherited(names_of(Options)), image.manifest
    if expected:
        source = find_model(image.folder / "model.tflite")
        _check_expected(expected, source, replace(manifest.options, only=None, signature=None))
    choice = _prepared(manifest.target, manifest.options, settings, manifest.uses_simd)
    return _measure(image, choice)


def _build_and_run(model: ModelLike, settings: Settings, expected: "Expected | None") -> Result:
    settings = with_runtime(settings)
    try:
        plan = plan_build(model, settings)
    except InputError:
        settings.announce()  # the project may be where the mistake is
        raise
    if expected:
        _check_expected(expected, plan.source, plan.options)
    try:
        choice = _prepared(plan.target, plan.options, settings)
    except InputError:
        if unsimulated_extensions(plan.target):  # no other runner is the cure for a misspelt one
            refuse_unknown_extension(plan.toolchain.complaint())
        raise
    try:
        with built(plan) as image:
            return _measure(image, choice)
    except SetUpFailed:
        if plan.options.arena and runtime_of(plan.options).searches_arena:
            from kbench.measurement.arena_search import refuse_small_arena

            refuse_small_arena(plan)
        raise
    except ProfilerFull as full:  # only a run shows how often a WHILE turns, or a region is entered
        plan = replace(plan, options=replace(plan.options, max_events=full.events))
    with built(plan) as image:
        return _measure(image, choice)


def _check_expected(expected: "Expected", source: ModelSource, options: Options) -> None:
    """Refuses now what would be refused after a load that can take minutes."""
    if not options.profile:
        raise InputError("--expect compares operators; build and run with --profile")
    model = source.read(options.signature)
    operators, data = list(model.main.operators), model.data
    if options.only is not None:
        operators = with_state(model, select(model, options.only))
        data = extract(operators, model.subgraphs)
    expected.check_model(digest(data), [operator.type for operator in operators])


def _prepared(
    target: Target, options: Options, settings: Settings, has_simd: bool = False
) -> Choice:
    if settings.run.explain and not options.profile:
        raise InputError("--explain needs each operator's count; run or build with --profile")
    if target.timer_hz and settings.run.clock not in (None, target.timer_hz):
        raise InputError(
            f"target {target.name} counts a timer's ticks, which --clock would take for cycles; "
            "drop it, since `board.timer_hz` gives their rate"
        )
    choice = choose_runner(target, settings)
    choice.settings.announce()
    for note in choice.notes:
        progress.warn(note)
    if choice.runner.lacks_simd_of(target):
        for name in filter(_uses_simd, options.kernel_sets):
            choice.runner.check_simd(f"--kernels {name}")
    if has_simd:
        choice.runner.check_simd("this image")
    choice.runner.check(target, choice.settings.run)
    return choice


def _uses_simd(name: str) -> bool:
    if name == REFERENCE_KERNELS:
        return False
    from kbench.runtimes.builtin.selection import kernel_set  # it loads numpy

    return kernel_set(name).uses_simd


def _measure(image: Image, choice: Choice) -> Result:
    runner, handling = choice.runner, choice.settings.handling
    alone = RunOptions(tolerance=choice.settings.run.tolerance)

    def judge_alone(part: Image) -> Verdict:
        return execute(part, runner, alone, handling.timeout).verdict

    hold_to_golden = _golden_check(image, choice.settings.gates.expect_output)
    save_model(image, handling.save)
    done = execute(image, runner, choice.settings.run, handling.timeout)
    done = against_reference(done, runner, handling.timeout)
    if not (runner.is_board or done.lacks_oracle):  # a board would have to be loaded again
        verdict = with_element(done.verdict, image, judge_alone)
        done = replace(done, verdict=with_operators_alone(verdict, image, done.model, judge_alone))
    result = _result(replace(done, verdict=hold_to_golden(done)), choice)
    if not result.timer_hz:  # floors are in cycles
        result = with_floors(result, done.model, image.manifest.target, image.manifest.placement)
    result.save(done.capture.log.with_name("result.json"))
    return result


def _golden_check(image: Image, path: str | None) -> Callable[[Execution], Verdict]:
    """The file is read now, since a mistake in it should not cost a run."""
    if path is None or not image.is_intact("model.tflite"):  # which the run refuses
        return lambda done: done.verdict
    from kbench.check.golden import read_golden, with_golden  # it loads numpy

    model = read_outline((image.folder / "model.tflite").read_bytes(), image.manifest.model.name)
    golden = read_golden(Path(path), model)
    return lambda done: with_golden(done.verdict, golden, done.model, done.readout)


def _result(done: Execution, choice: Choice) -> Result:
    manifest, capture = done.image.manifest, done.capture
    settings, runtime = choice.settings, runtime_of(manifest.options)
    measure, samples = done.readout.measure or capture.measure, done.readout.iterations
    ops, notes_on_ops = _operators(done, settings.run.explain)
    ran = capture.trace.functions if capture.trace else None
    warnings = [*manifest.warnings, *idle_sources(done.image, ran)]
    for warning in warnings:
        progress.warn(warning)
    stack, declined = runtime.stack(manifest.options), done.readout.declined
    registered = manifest.options.register if runtime.is_library else None
    use = kernel_use(
        ops, done.model, stack, manifest.choices, declined, manifest.weights, registered
    )
    has_real_clock = choice.runner.is_board and measure in (capture.measure, "ticks")
    real_rate = manifest.target.counts_per_second if has_real_clock else None
    sections = done.elf.section_sizes()
    return assemble(
        done.readout,
        use.ops,
        [*choice.notes, *capture.notes, *warnings, *_notes(done), *notes_on_ops],
        measure=measure,
        **done.findings(settings.run.tolerance),
        arena_size=manifest.arena_size,
        arena_map=manifest.arena_map,
        tflm_arena_bytes=manifest.tflm_arena_bytes,
        tflm_arena_source=manifest.tflm_arena_source,
        clock_hz=settings.run.clock or real_rate,
        sections=sections,
        memory=budget(manifest.target, manifest.placement, sections),
        model=manifest.model,
        input=manifest.input,
        target=manifest.target.name,
        isa=manifest.target.isa,
        runner=capture.runner,
        runtime=manifest.options.runtime,
        kernels=",".join(stack) or None,
        kernel_stack=stack if len(stack) > 1 else (),
        assignments=use.assignments,
        outside_fast_path=share_outside(use.ops) if stack else None,
        operator_weights=use.weights,
        fast_operators=use.fast_operators,
        fallbacks=use.fallbacks,
        repacking=manifest.repacking,
        vector_share=capture.vector_shares.get(samples[-1]) if samples else None,
        compiler=manifest.compiler,
        flags=manifest.flags,
        timing=dict(capture.timing),
        tools=_tools(done),
        log=str(capture.log),
        setup=with_run(done.image.setup, choice, capture.custom_models),
        provenance=stamp(settings.handling.label, settings.origins()),
    )


def _operators(done: Execution, explains: bool) -> tuple[tuple[Op, ...], list[str]]:
    capture, target = done.capture, done.image.manifest.target
    try:
        ops = operators_of(done.readout, done.model)
        if capture.trace is None:
            return ops, []
        if runtime_of(done.image.manifest.options).is_library:
            ops = with_workers(ops, capture.trace.events, done.elf)
        if not explains:
            return ops, []
        progress.step("Explaining the operators")
        return explained(ops, len(done.readout.iterations), capture.trace.events, done.elf, target)
    except GraphMismatch as error:
        raise RunError("the profile's rows are not the model's operators", capture.log) from error
    except TraceMismatch as error:
        message = f"the simulator's trace disagrees with the log: {error}; drop --explain"
        raise RunError(message, capture.log) from error


def _notes(done: Execution) -> Iterator[str]:
    yield from done.image.manifest.notes
    if done.readout.measure not in (None, "ticks", promised := done.capture.measure):
        yield f"mcycle advanced by one for each instruction, so these are not {promised}."
    if not done.image.is_intact(ELF):
        yield "The image was rebuilt by hand, so the recorded flags may not be its own."
    if found := stops(done.model):
        early = " or ".join(str(done.model.main.operators[stop.position].index) for stop in found)
        yield (
            f"Only 1 call of the model in {found[-1].period:,} runs to its end, and the counts are "
            f"of those. The others stop after operator {early} (CIRCULAR_BUFFER), and were made "
            "but not timed."
        )
    if done.readout.checked_operators == 0:
        yield "The library has no profiling, so only the model's outputs were checked."
    runtime = runtime_of(done.image.manifest.options)
    yield from notes_on(done.verdict, done.model, done.lacks_oracle, runtime.rounds_by_version)


def _tools(done: Execution) -> dict[str, str]:
    tools = {"kbench": __version__, **done.capture.tools}
    if version := oracle_version():
        tools["tflite-micro"] = version
    if library := done.image.manifest.library_sha256:
        tools["tflm-library"] = library
    return tools
