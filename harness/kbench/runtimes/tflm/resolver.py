"""Renders the op resolver of a model."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.config.options import Options
from kbench.model.graph import Model, Operator
from kbench.model.validation import list_operators
from kbench.runtimes.sources import RuntimeSources, Unit
from kbench.runtimes.tflm.idle_units import idle_units
from kbench.runtimes.tflm.library import COMPRESSION, CUSTOM_OPERATOR_HOOK, Library, open_library
from kbench.runtimes.tflm.registrations import idle_registrations, registrations
from kbench.runtimes.user_sources import user_units, with_their_includes
from kbench.target.spec import Target

# The resolver's methods are named after their operators, without these prefixes.
_CUSTOM_PREFIXES = {
    "BasicClassifier": "",
    "CIRCULAR_BUFFER": "",
    "TFLite_Detection_PostProcess": "TFLite_",
    "TFLM_DECODE": "TFLM_",
}
# With one of these, the user has a heap already.
_ALLOCATOR = frozenset({"malloc", "aligned_alloc", "_Znwj", "sbrk", "_sbrk"})


def _method(operator: Operator, library: Library) -> str | None:
    name = operator.type
    if operator.is_custom:
        if not (name in _CUSTOM_PREFIXES or name.startswith("Signal")):
            return None
        name = name.removeprefix(_CUSTOM_PREFIXES.get(name, "Signal"))
    wanted = "add" + name.replace("_", "").lower()
    return next((method for method in library.resolver_methods if method.lower() == wanted), None)


def render(
    model: Model, target: Target, options: Options, user_files: Mapping[str, bytes]
) -> RuntimeSources:
    library = open_library(options, target)
    warnings = (
        *idle_registrations(model, options.register),
        *idle_units(model, library, target, user_files),
    )
    sources = render_tflm(
        model, library, options.arena or 0, user_files, options.register, options.heap or 0
    )
    return replace(sources, warnings=warnings)


def render_tflm(
    model: Model,
    library: Library,
    arena_size: int,
    user_files: Mapping[str, bytes] = MappingProxyType({}),
    register: Mapping[str, str] = MappingProxyType({}),
    heap_bytes: int = 0,
) -> RuntimeSources:
    is_compressed = any(t.compression for graph in model.subgraphs for t in graph.tensors)
    if is_compressed and f"-D{COMPRESSION}" not in library.flags:
        raise InputError(
            f"{model.name} has compressed tensors, which this TFLM would read as plain ones; "
            f"rebuild it with {COMPRESSION}=1, or use the builtin runtime"
        )
    registered = registrations(model, register, library, user_files)
    examples = {op.type: op for _, op in model.operators() if op.type not in register}
    methods = {name: m for name, op in sorted(examples.items()) if (m := _method(op, library))}
    custom = sorted(n for n, op in examples.items() if op.is_custom and n not in methods)
    has_hook = library.has_hook or any(
        CUSTOM_OPERATOR_HOOK.encode() in text for text in user_files.values()
    )
    known = {*methods, *register, *(custom if has_hook else ())}
    if missing := [(graph, op) for graph, op in model.operators() if op.type not in known]:
        hook = f" or {CUSTOM_OPERATOR_HOOK}" if custom else ""
        raise InputError(
            f"operator missing: this TFLM has no {list_operators(missing)}; "
            f"replace it in {model.name}, or give your own kernel with --register{hook}"
        )
    variables = {op.variable_name for _, op in model.operators() if op.type == "VAR_HANDLE"}
    source = fill(
        "tflm_model.cc",
        name=model.name,
        methods=methods,
        custom=custom,
        registered=registered,
        hook=CUSTOM_OPERATOR_HOOK,
        variables=len(variables),
    )
    heap = (f"-DKBENCH_HEAP_BYTES={heap_bytes}",)
    units: tuple[Unit, ...] = (
        Unit("model.cc", library.flags, is_users=any(r.header in user_files for r in registered)),
        Unit("firmware/tflm/interpreter.cc", library.flags),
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
