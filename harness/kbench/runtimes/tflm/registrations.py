"""Finds the function that each `--register` names, and how the resolver can call it."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from kbench.base.errors import InputError
from kbench.model.graph import Model, Operator
from kbench.model.schema import OPERATOR_NAMES
from kbench.runtimes.tflm.library import Library
from kbench.runtimes.user_sources import COMPILED, HEADERS

_NO_PARSER = "ParseNothing"  # in firmware/tflm/open_resolver.h
_LIKENESS = 0.85  # from which a name is taken for a builtin operator's, misspelt


@dataclass(frozen=True)
class Registration:
    """The function is defined in a `header`, or else is known by one of its `symbols`."""

    operator: str
    function: str
    parser: str | None  # of a builtin operator's options
    header: str | None = None
    symbols: tuple[str, ...] = ()
    may_be_absent: bool = False  # only the link shows what a source defines


def registrations(
    model: Model, wanted: Mapping[str, str], library: Library, user_files: Mapping[str, bytes]
) -> list[Registration]:
    """For those operators that the model has."""
    examples = {operator.type: operator for _, operator in model.operators()}
    return [
        _find(examples[name], function, library, user_files)
        for name, function in sorted(wanted.items())
        if name in examples
    ]


def idle_registrations(
    model: Model, wanted: Mapping[str, str], left: Collection[str] | None = None
) -> Iterator[str]:
    """Only a warning, since one project's registrations serve all its models. `left` has the types
    that --kernels leaves to TFLM."""
    builtin = set(OPERATOR_NAMES.values())
    present = {operator.type for _, operator in model.operators()}
    for name in sorted(wanted.keys() - present):
        close = difflib.get_close_matches(name.upper(), present & builtin, 1, _LIKENESS)
        if close and name not in builtin:
            raise InputError(f"--register names no operator {name}; did you mean {close[0]}?")
        yield f"--register {name} has no effect, since what is measured has no such operator."
    for name in sorted(wanted.keys() & present):
        if left is not None and name not in left:
            yield f"--register {name} has no effect, since --kernels takes every such operator."


def _find(
    operator: Operator, function: str, library: Library, user_files: Mapping[str, bytes]
) -> Registration:
    found = operator.type, function, _parser(operator, library)
    *namespaces, name = parts = function.split("::")
    encoded = "".join(f"{len(part)}{part}" for part in parts)
    # Outside a namespace, it may be a C function.
    symbols = (f"_ZN{encoded}Ev",) if namespaces else (f"_Z{encoded}v", name)
    if in_library := [symbol for symbol in symbols if symbol in library.symbols]:
        return Registration(*found, symbols=tuple(in_library[:1]))
    inline = re.compile(rf"\b(inline|static)\b[^;{{}}()]*\b{name}\s*\(".encode())
    for path, text in user_files.items():
        if path.endswith(HEADERS) and inline.search(text):
            return Registration(*found, header=path)
    if namespaces == ["tflite"] and name in library.inline_registrations:
        return Registration(*found, header=library.inline_registrations[name])
    if any(path.endswith(COMPILED) for path in user_files):
        return Registration(*found, symbols=symbols, may_be_absent=True)
    raise InputError(
        f"--register {operator.type}={function}: the library has no function {function}(); give "
        "its whole name, with every namespace, and its file with --source or --tflm-lib"
    )


def _parser(operator: Operator, library: Library) -> str | None:
    if operator.is_custom:
        return None
    if parser := library.parsers.get(operator.type):
        return f"tflite::{parser}"
    if operator.options or operator.type not in library.builtin_operators:
        raise InputError(
            f"--register {operator.type}: this TFLM cannot read that operator from a model; "
            "use a TFLM that has it, or make it a custom operator"
        )
    return _NO_PARSER
