"""Renders a whole build folder, but for the linker script, which needs the sizes."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.base.text import slug
from kbench.builder.audit import plan_audit
from kbench.builder.maths import maths_units
from kbench.builder.platform import board_files, platform_units
from kbench.builder.simd import draining, with_mnemonics
from kbench.builder.toolchain import EXACT_FLOATS, STRICT_MATHS
from kbench.builder.upstream import UPSTREAM_LOG_BYTES, upstream_unit
from kbench.config.options import Options
from kbench.model.graph import Model, Operator, Tensor
from kbench.model.partial_outputs import partial_outputs
from kbench.model.strides import calls_per_inference
from kbench.runtimes.sources import RuntimeSources, Sources, Unit, with_includes
from kbench.target.placement import is_spread
from kbench.target.spec import Target
from kbench.target.spreading import ALIGNMENT, with_inputs

# How much of each output is printed. Checksums cover all of it; floats need the values as well.
_PRINTED_INTEGER_BYTES = 4096
_PRINTED_FLOAT_BYTES = 65536
_REGION_EVENTS = 256  # for regions in the user's kernels; a run that needs more is built again

_DECLINED_LINE_BYTES = 140  # the longest line in which a user's kernel declines an operator
_COUNTER_LINE_BYTES = 72
# In all the profiles of one report, which `kbench parse` must be able to hold whole.
_MAX_REPEATED_ROWS = 500_000

_LITTLE_ROOM_BYTES = 32 * 1024
_LEAST_WORD_COPY_BYTES = 256  # a compiler may copy a smaller input with no call

# What is never timed is compiled small, for the sake of an 8 KiB instruction memory.
_SMALL = ("-Os",)
# The checker's sums must equal the oracle's, whatever the user's flags make of the kernels.
_CHECKER = (*_SMALL, STRICT_MATHS, EXACT_FLOATS)
_LIGHT = ("-fomit-frame-pointer",)  # for small functions that the report calls hundreds of times
_BENCH_UNITS = {
    "checker": _CHECKER,
    "crc": _LIGHT,
    "log": (*_SMALL, *_LIGHT),
    "profiler": (),  # which the linker drops from an image that does not use it
    "trap": _SMALL,
}


def render_benchmark(
    model: Model,
    target: Target,
    options: Options,
    runtime: RuntimeSources,
    frames: Sequence[bytes],
    build_id: str,
) -> Sources:
    _check_repeat(model, options)
    watches = _watches(model)
    audit = plan_audit(model, target, options, runtime, watches)
    offsets = [*itertools.accumulate((t.nbytes for t in model.main.inputs), initial=0)]
    pieces = with_inputs(runtime.pieces, sum(map(len, frames)))
    counters = target.counter if options.profile else ()
    by_words = _works_by_words(target)
    words = ("-DKBENCH_BY_WORDS",) if by_words else ()
    files = {
        **runtime.files,
        **board_files(target),
        "model.tflite": model.data,
        "inputs.bin": b"".join(frames),
        "benchmark.cc": fill(
            "benchmark.cc",
            name=model.name,
            build_id=build_id,
            has_user_kernels=runtime.user_kernels > 0,
            mimics_upstream=options.mimics_upstream,
            uses_vectors=runtime.uses_vectors,
            by_words=by_words,
            least_word_copy=_LEAST_WORD_COPY_BYTES,
            watches=watches,
            audit=audit,
            calls=calls_per_inference(model),
            frames=model.frames,
            frame_bytes=offsets[-1],
            inputs=list(zip(model.main.inputs, offsets, strict=False)),
            outputs=[
                (tensor, _printed_bytes(model, tensor, options)) for tensor in model.main.outputs
            ],
            max_events=_max_events(model, options),
            board=target.board,
            counters=counters,
            operators=len(model.main.operators),
        ),
        "data.S": fill(
            "data.S",
            build_id=build_id,
            weights_file=runtime.weights_file,
            pieces=runtime.pieces if is_spread(options, pieces) else (),
            piece_alignment=ALIGNMENT,
            arena_size=runtime.arena_size,
            alignment=32 if runtime.uses_simd else 16,  # SIMD is fastest on whole cache lines
        ),
    }
    units = (
        Unit("benchmark.cc", is_shared=False),
        Unit("data.S", embeds=(runtime.weights_file, "inputs.bin"), is_shared=False),
        *runtime.units,
        *maths_units(target, options),
        *platform_units(
            target,
            _log_bytes(model, options, len(watches))
            + _DECLINED_LINE_BYTES * runtime.user_kernels
            + _COUNTER_LINE_BYTES * len(counters) * (len(model.main.operators) + 1),
        ),
        *(
            Unit(f"firmware/bench/{name}.cc", (*flags, *words))
            for name, flags in _BENCH_UNITS.items()
        ),
        *([Unit("firmware/bench/auditor.cc", _SMALL)] if audit.has_closing_inference else []),
        *([Unit("firmware/selftest/guard.S")] if counters else []),
        *([upstream_unit(target)] if options.mimics_upstream else []),
    )
    for unit in units:
        files.update(with_includes(unit.source, files))
    defines = (
        f"-DPROFILE={int(options.profile)}",
        f"-DITERATIONS={options.iterations}",
        *([f"-DREPEAT={options.iterations}"] if options.profile and options.iterations > 1 else []),
        f"-DWARMUP={options.warmup}",
        f'-DBENCHMARK_NAME="{slug(options.name or model.name)}"',
    )
    indices = tuple((operator.index, tensor.index) for operator, tensor in watches)
    sources = Sources(
        files, units, defines, indices, runtime.arena_size, runtime.choices, runtime.repacking
    )
    sources = replace(sources, pieces=pieces, warnings=runtime.warnings)
    return with_mnemonics(draining(sources) if runtime.uses_simd else sources, target)


def _works_by_words(target: Target) -> bool:
    """Quicker sums and copies take more room, and behind a cache they would move the counts."""
    return target.is_itcm(target.code_region) and target.code_region.size > _LITTLE_ROOM_BYTES


def _check_repeat(model: Model, options: Options) -> None:
    most = max(1, _MAX_REPEATED_ROWS // (_max_events(model, options) + 1))
    if options.profile and options.iterations > most:
        raise InputError(
            f"--repeat is {options.iterations:,}, and the profiles would have more than "
            f"{_MAX_REPEATED_ROWS:,} rows; give at most {most:,}"
        )


def _log_bytes(model: Model, options: Options, watches: int) -> int:
    """An upper bound on the log, from the longest form of each kind of line."""
    longest_tag = max(len(operator.type.encode()) for _, operator in model.operators())
    # A header, and rows of two numbers and a tag.
    profile = 24 + (64 + longest_tag) * _max_events(model, options)
    return (
        1536  # the fixed lines, and a few messages from the runtime
        + (UPSTREAM_LOG_BYTES if options.mimics_upstream else 0)
        + 40 * options.iterations  # a line for each
        + (profile * options.iterations if options.profile else 0)
        + 8 * len(model.main.operators)  # each one's number, as the checked inference reaches it
        + 21 * watches  # a checksum and a magnitude, in hexadecimal
        # Two digits for a byte, and the start of each line.
        + sum(64 + 5 * _printed_bytes(model, tensor, options) // 2 for tensor in model.main.outputs)
    )


def _watches(model: Model) -> list[tuple[Operator, Tensor]]:
    return [
        (operator, tensor)
        for operator in model.main.operators
        for tensor in operator.outputs
        if tensor.nbytes
        and (tensor.dtype == "float32" or tensor.dtype.startswith(("int", "uint", "bool")))
    ]


def _printed_bytes(model: Model, tensor: Tensor, options: Options) -> int:
    if options.prints_all:
        return tensor.nbytes
    is_float = tensor.dtype.startswith(("float", "complex"))
    # An output that is written only in part is checked by its values, and so is its flag or count.
    if options.checksums_only and not (is_float or any(map(partial_outputs, model.main.operators))):
        return 0
    return min(tensor.nbytes, _PRINTED_FLOAT_BYTES if is_float else _PRINTED_INTEGER_BYTES)


def _max_events(model: Model, options: Options) -> int:
    """Unless the options say more, enough for each call to run each of its subgraphs once."""
    counts: dict[int, int] = {}
    has_own_code = bool(options.source or options.kernel_folders)

    def events(index: int) -> int:
        if index not in counts:
            operators = model.subgraphs[index].operators
            counts[index] = sum(1 + sum(map(events, op.callees)) for op in operators)
        return counts[index]

    return max(events(0) + (_REGION_EVENTS if has_own_code else 0), options.max_events or 0)
