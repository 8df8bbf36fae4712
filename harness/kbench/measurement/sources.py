"""From a plan to sources: read the model, check that it can run and fit, and render."""

from dataclasses import replace
from pathlib import Path

from kbench.builder.benchmark import render_benchmark
from kbench.measurement.fresh_build import Rendered
from kbench.measurement.isolation import isolate
from kbench.measurement.plan import Plan
from kbench.measurement.whole_placement import whole_placement
from kbench.model.graph import Model
from kbench.model.inputs import file_inputs, random_inputs
from kbench.model.validation import check_runnable
from kbench.runtimes.catalog import runtime_of
from kbench.target.placement import place


def render(plan: Plan) -> Rendered:
    target, options, own = plan.target, plan.options, plan.user_files
    model = plan.source.read()
    check_runnable(model)
    part = None
    if options.only is not None:
        part = isolate(model, _inputs(plan, model), options.only, options.warmup)
        model = part.model
    runtime = runtime_of(options).render(model, target, options, own)
    # What is known already may not fit, and then there is no point in making inputs or code.
    weights = {**runtime.files, "model.tflite": model.data}[runtime.weights_file]
    constant_bytes = len(weights) + sum(tensor.nbytes for tensor in model.main.inputs)
    place(target, options, {".weights": constant_bytes, ".arena": runtime.arena_size})

    inputs = part.inputs if part else _inputs(plan, model)
    least = None
    if runtime_of(options).searches_arena:
        from kbench.measurement.arena_search import find_arena_size

        size, least = find_arena_size(plan, model, runtime)
        runtime = replace(runtime, arena_size=size)
    sources = render_benchmark(model, target, options, runtime, inputs, plan.setup.build_key)
    only, precedent = (part.indices, whole_placement(plan, render)) if part else ((), None)
    return Rendered(model, sources, runtime.library_sha256, only, precedent, least)


def _inputs(plan: Plan, model: Model) -> list[bytes]:
    if plan.input_data is None:
        return random_inputs(model.main.inputs, plan.options.seed)
    return file_inputs(model.main.inputs, plan.input_data, Path(plan.options.input or ""))
