"""Renders the op resolver of a model."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.config.options import Options
from kbench.model.graph import Model, Operator
from kbench.model.tflm_limits import is_in_tflm
from kbench.model.validation import list_operators
from kbench.runtimes.builtin.selection import kernel_set
from kbench.runtimes.builtin.weights import Weights
from kbench.runtimes.sources import RuntimeSources, Unit
from kbench.runtimes.tflm.arena.predicted_map import predicted_map
from kbench.runtimes.tflm.division import Division, divide
from kbench.runtimes.tflm.fast_operators import render_operators
from kbench.runtimes.tflm.idle_units import idle_units
from kbench.runtimes.tflm.library import COMPRESSION, CUSTOM_OPERATOR_HOOK, Library, open_library
from kbench.runtimes.tflm.registrations import idle_registrations, registrations
from kbench.runtimes.user_sources import given_as_source, user_units, with_their_includes
from kbench.target.spec import Target
from kbench.target.spreading import Piece

SPACE = "benchmarked"  # the namespace of the model's fast operators
_MODEL, _PACKED = "model", "packed"  # the keys of their pieces
# The resolver's methods are named after their operators, without these prefixes.
_CUSTOM_PREFIXES = {
    "BasicClassifier": "",
    "CIRCULAR_BUFFER": "",
    "TFLite_Detection_PostProcess": "TFLite_",
    "TFLM_DECODE": "TFLM_",
}
_SPELLINGS = {
    "BATCH_MATMUL": "BatchMatMul",
    "CUMSUM": "CumSum",
    "PADV2": "PadV2",
    "TFLite_Detection_PostProcess": "DetectionPostprocess",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "UnidirectionalSequenceLSTM",
}
# With one of these, the user has a heap already.
_ALLOCATOR = frozenset({"malloc", "aligned_alloc", "_Znwj", "sbrk", "_sbrk"})


def _usual_method(operator: Operator) -> str | None:
    name = operator.type
    if operator.is_custom:
        if not (name in _CUSTOM_PREFIXES or name.startswith("Signal")):
            return None
        name = name.removeprefix(_CUSTOM_PREFIXES.get(name, "Signal"))
    words = name.title().replace("_", "") if operator.type.isupper() else name
    return "Add" + _SPELLINGS.get(operator.type, words)


def usual_library(model: Model) -> Library:
    """What a recent TFLM offers this model, for an export that was given no library."""
    methods = (_usual_method(op) for _, op in model.operators() if is_in_tflm(op))
    return Library((f"-D{COMPRESSION}",), frozenset(filter(None, methods)), False, "")


def _method(operator: Operator, library: Library) -> str | None:
    wanted = (_usual_method(operator) or "").lower()
    return next((method for method in library.resolver_methods if method.lower() == wanted), None)


def render(
    model: Model, target: Target, options: Options, user_files: Mapping[str, bytes]
) -> RuntimeSources:
    library = open_library(options, target)
    sets = list(map(kernel_set, options.kernel_sets))
    uses_vectors = any(each.uses_vectors for each in sets)
    given, division = given_as_source(user_files, options), None
    if options.kernels != REFERENCE_KERNELS:
        division = divide(model, target, options, user_files)
    warnings = (
        *idle_registrations(model, options.register, division.left_types if division else None),
        *idle_units(model, library, target, user_files, uses_vectors),
    )
    arena, heap = options.arena or 0, options.heap or 0
    sources = render_tflm(model, library, arena, given, options.register, heap, division)
    sources = replace(sources, warnings=warnings, choices=division.choices if division else ())
    sources = replace(sources, arena_map=predicted_map(model))
    if not (division and division.calls):
        return sources
    is_spread = len(options.weight_regions) > 1
    weights = Weights(is_spread, "kbench_weights" if is_spread else f"kbench_weights_{_PACKED}")
    files, units = render_operators(division, weights, SPACE, [model.data], is_exported=False)
    pieces = (Piece(_PACKED, len(weights.data), reads=1),)
    # The model is placed last and by itself, since most of it is no longer read.
    whole = Piece(_MODEL, len(model.data), offset=len(weights.data), is_apart=True)
    kernels = {name: data for name, data in user_files.items() if name not in given}
    files |= {"weights.bin": bytes(weights.data) + model.data, **with_their_includes(kernels)}
    return replace(
        sources,
        files={**sources.files, **files},
        units=(*sources.units, *units, *user_units(kernels)),
        weights_file="weights.bin",
        pieces=(*(weights.pieces(model, division.calls) if is_spread else pieces), whole),
        repacking=division.repacking(),
        uses_simd=any(each.uses_simd for each in sets),
        uses_vectors=uses_vectors,
    )


def without_fast_kernels(sources: RuntimeSources) -> RuntimeSources:
    """The same set-up and arena, but an inference skips the operators that --kernels took."""
    units = (
        replace(unit, flags=(*unit.flags, "-DKBENCH_SKIPS_KERNELS"))
        if unit.source == "model.cc"
        else unit
        for unit in sources.units
    )
    return replace(sources, units=tuple(units), uses_simd=False)


def resolver_values(
    model: Model,
    library: Library,
    user_files: Mapping[str, bytes],
    register: Mapping[str, str],
    division: Division | None,
) -> dict[str, Any]:
    """For templates/tflm_resolver.cc.j2. Only the kernels that may run are linked."""
    is_compressed = any(t.compression for graph in model.subgraphs for t in graph.tensors)
    if is_compressed and f"-D{COMPRESSION}" not in library.flags:
        raise InputError(
            f"{model.name} has compressed tensors, which this TFLM would read as plain ones; "
            f"rebuild it with {COMPRESSION}=1, or use the builtin runtime"
        )
    left = [(n, op) for n, op in model.operators() if not (division and division.is_settled(op))]
    types = {op.type for _, op in left}
    register = {name: function for name, function in register.items() if name in types}
    registered = registrations(model, register, library, user_files)
    examples = {op.type: op for _, op in left if op.type not in register}
    methods = {name: m for name, op in sorted(examples.items()) if (m := _method(op, library))}
    custom = sorted(n for n, op in examples.items() if op.is_custom and n not in methods)
    has_hook = library.has_hook or any(
        CUSTOM_OPERATOR_HOOK.encode() in text for text in user_files.values()
    )
    known = {*methods, *register, *(custom if has_hook else ())}
    if missing := [(graph, op) for graph, op in left if op.type not in known]:
        hook = f" or {CUSTOM_OPERATOR_HOOK}" if custom else ""
        raise InputError(
            f"operator missing: this TFLM has no {list_operators(missing)}; "
            f"replace it in {model.name}, or give your own kernel with --register{hook}"
        )
    variables = {op.variable_name for _, op in model.operators() if op.type == "VAR_HANDLE"}
    fast = sorted({op.type for op in division.calls}) if division else []
    return {
        "name": model.name,
        "methods": methods,
        "custom": custom,
        "registered": registered,
        "hook": CUSTOM_OPERATOR_HOOK,
        "variables": len(variables),
        "fast": {name: name in types for name in fast},  # and whether TFLM's kernel shares it
    }


def render_tflm(
    model: Model,
    library: Library,
    arena_size: int,
    user_files: Mapping[str, bytes] = MappingProxyType({}),
    register: Mapping[str, str] = MappingProxyType({}),
    heap_bytes: int = 0,
    division: Division | None = None,
) -> RuntimeSources:
    values = resolver_values(model, library, user_files, register, division)
    source = fill("tflm_model.cc", **values, space=SPACE, model_bytes=len(model.data))
    registered = values["registered"]
    heap = (f"-DKBENCH_HEAP_BYTES={heap_bytes}",)
    flags = library.flags
    if values["fast"]:
        flags += (f"-DKBENCH_MODEL=kbench_weights_{_MODEL}",)
    units: tuple[Unit, ...] = (
        Unit("model.cc", flags, is_users=any(r.header in user_files for r in registered)),
        Unit("firmware/tflm/interpreter.cc", flags),
        Unit("firmware/tflm/port.cc", (*library.flags, *heap)),
    )
    # Objects come before the library in the link, so the user's take the place of its own.
    units += user_units(user_files, library.flags)
    has_allocator = _ALLOCATOR & library.symbols or any(b"sbrk" in t for t in user_files.values())
    if heap_bytes or not has_allocator:
        units += (Unit("firmware/tflm/heap.cc", heap),)
    return RuntimeSources(
        {"model.cc": source, **with_their_includes(user_files)},
        units,
        "model.tflite",
        arena_size,
        library_sha256=library.sha256,
    )
