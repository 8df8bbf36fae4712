"""From settings to sources: read the model, check that it can run and fit, and render."""

from dataclasses import replace
from pathlib import Path

from kbench.builder.benchmark import render_benchmark
from kbench.measurement.fresh_build import Rendered
from kbench.measurement.isolation import isolate
from kbench.measurement.plan import Settings
from kbench.model.graph import Model
from kbench.model.inputs import file_inputs, random_inputs
from kbench.model.validation import check_runnable
from kbench.runtimes.builtin.emitter import render_builtin
from kbench.runtimes.tflm.library import open_library
from kbench.runtimes.tflm.resolver import render_tflm
from kbench.target.placement import place


def render(settings: Settings) -> Rendered:
    target, options, own = settings.target, settings.options, settings.user_files
    model = settings.source.read()
    check_runnable(model)
    part = None
    if options.only is not None:
        part = isolate(model, _inputs(settings, model), options.only, options.warmup)
        model = part.model
    library = open_library(options, target) if options.runtime == "tflm" else None
    runtime = (
        render_tflm(model, library, options.arena or 0, own)
        if library
        else render_builtin(model, target, options, own)
    )

    # What is known already may not fit, and then there is no point in making inputs or code.
    weights = {**runtime.files, "model.tflite": model.data}[runtime.weights_file]
    constant_bytes = len(weights) + sum(tensor.nbytes for tensor in model.main.inputs)
    place(target, options, {".weights": constant_bytes, ".arena": runtime.arena_size})

    inputs = part.inputs if part else _inputs(settings, model)
    if library:
        from kbench.measurement.arena_search import find_arena_size

        runtime = replace(runtime, arena_size=find_arena_size(settings, model, runtime))
    sources = render_benchmark(model, target, options, runtime, inputs, settings.build_id)
    return Rendered(
        model, sources, library.sha256 if library else None, part.indices if part else ()
    )


def _inputs(settings: Settings, model: Model) -> list[bytes]:
    if settings.input_data is None:
        return random_inputs(model.main.inputs, settings.options.seed)
    return file_inputs(model.main.inputs, settings.input_data, Path(settings.options.input or ""))
