"""From a plan to sources: read the model, check that it can run and fit, and render."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from kbench.builder.benchmark import render_benchmark
from kbench.measurement.frames import untimed
from kbench.measurement.fresh_build import Rendered
from kbench.measurement.isolation import isolate
from kbench.measurement.plan import Plan
from kbench.measurement.whole_placement import whole_placement
from kbench.model.feed import Feed, frame_notes, read_feed
from kbench.model.graph import Model
from kbench.model.inputs import random_inputs
from kbench.model.reader import read_model
from kbench.model.signatures import signature_notes
from kbench.model.strides import calls_per_inference
from kbench.model.validation import check_runnable
from kbench.result.build_facts import ArenaSource
from kbench.runtimes.catalog import runtime_of
from kbench.runtimes.tflm.arena.prediction import predict
from kbench.target.placement import place
from kbench.target.spreading import with_inputs


def render(plan: Plan) -> Rendered:
    target, options, own = plan.target, plan.options, plan.user_files
    model = plan.source.read(options.signature)
    check_runnable(model, has_own_kernels=options.extends_tflm)
    notes, part = [*signature_notes(model)], None
    if options.only is not None:
        whole = _feed(plan, model)
        part = isolate(model, whole.frames, options.only, options)
        model = replace(part.model, signature=model.signature)
        notes += (*whole.notes, *part.notes)
    runtime = runtime_of(options).render(model, target, options, own)
    # What is known already may not fit, and then there is no point in making inputs or code.
    weights = {**runtime.files, "model.tflite": model.data}[runtime.weights_file]
    frame_bytes = sum(tensor.nbytes for tensor in model.main.inputs)
    sizes = {".weights": len(weights) + frame_bytes, ".arena": runtime.arena_size}
    place(target, options, sizes, with_inputs(runtime.pieces, frame_bytes))

    feed = Feed(part.frames) if part else _feed(plan, model)
    model = replace(model, frames=len(feed.frames))
    notes += feed.notes
    least: int | None = None
    how: ArenaSource | None = None
    if runtime_of(options).searches_arena:
        from kbench.measurement.arena_search import find_arena_size

        size, least = find_arena_size(plan, model, runtime)
        runtime, how = replace(runtime, arena_size=size), "measured" if least else None
    elif prediction := predict(model):
        least, how = prediction.needed, "predicted"
        if not part and (of_file := _needed_by_whole_file(plan, model)) > least:
            notes.append(
                "The TFLM arena does count the subgraphs that are never called; "
                f"for the build folder's model.tflite it is {least:,} bytes."
            )
            least = of_file
    sources = render_benchmark(model, target, options, runtime, feed.frames, plan.setup.build_key)
    only, precedent = (part.indices, whole_placement(plan, render)) if part else ((), None)
    rendered = Rendered(model, sources, runtime.library_sha256, only, precedent, least, how)
    arena_map = runtime.arena_map and structs.replace(runtime.arena_map, numbers=only)
    return replace(rendered, notes=tuple(notes), arena_map=arena_map)


def _needed_by_whole_file(plan: Plan, model: Model) -> int:
    """Where subgraphs were left out, but TFLM would run the same one from the file as it is."""
    is_first = not model.signatures.get(model.signature or "")
    if not (model.left_out and is_first and plan.source.data):
        return 0
    prediction = predict(read_model(plan.source.data, model.name))
    return prediction.needed if prediction else 0


def _feed(plan: Plan, model: Model) -> Feed:
    """Frames that the run will not reach are left out, since they take the target's memory."""
    options = plan.options
    if plan.input_data is None:
        return Feed([b"".join(random_inputs(model.main.inputs, options.seed))])
    given = read_feed(model, plan.input_data, Path(options.input or ""))
    calls = (untimed(options) + options.iterations) * calls_per_inference(model)
    return Feed(given.frames[:calls], (*given.notes, *frame_notes(len(given.frames), calls)))
