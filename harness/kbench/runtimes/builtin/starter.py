"""`kbench kernel new`: a working kernel, for the user to make faster."""

import os
import re
from pathlib import Path

from kbench.base import progress, resources
from kbench.base.errors import InputError
from kbench.base.files import PathLike, write_atomically
from kbench.base.templates import fill
from kbench.model.graph import Operator, format_shape
from kbench.model.source import find_model
from kbench.model.validation import check_runnable
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.selection import user_name
from kbench.target.spec import Target

_SHAPES_SHOWN = 12
_FOLDER = "builtin/kernels"
# The example in user_kernel_simd.cc.j2 that a kernel starts from on Kelvin, in int8 and 16x8.
_SIMD_EXAMPLES = {
    **dict.fromkeys(("Conv", "FullyConnected", "FullyConnectedPerChannel"), "dot"),
    "DepthwiseConv": "channels",
    **dict.fromkeys(("QuantizedAdd", "QuantizedSub", "QuantizedMul"), "lanes"),
    "QuantizedLeakyRelu": "lanes",
}


def new_kernels(
    operator: str,
    model: PathLike,
    folder: PathLike,
    target: Target | None = None,
    signature: str | None = None,
) -> list[Path]:
    """One file for each combination of types that `model` runs this operator with."""
    graph = find_model(model).read(signature)
    check_runnable(graph)
    calls, users = prepare(graph).calls, dict[str, list[Operator]]()
    for op, call in calls.items():
        if op.type.upper() == operator.upper():
            users.setdefault(user_name(call), []).append(op)
    if not users:
        known = ", ".join(sorted({op.type for op in calls}))
        raise InputError(f"{graph.name} has no {operator}; choose from {known}")
    paths = {Path(folder, f"{name}.cc"): ops for name, ops in users.items()}
    if all(map(os.path.lexists, paths)):
        raise InputError(f"{next(iter(paths))} is already there; edit it, or choose another -o")
    fresh = [path for path in paths if not os.path.lexists(path)]
    has_simd = target is not None and target.core == "kelvin"
    for path in fresh:
        write_atomically(path, _starter(calls[paths[path][0]], paths[path], has_simd))
    return fresh


def _simd_example(call: Call, body: str) -> str | None:
    if call.kernel in _SIMD_EXAMPLES and call.types[0] in ("int8", "int16"):
        return _SIMD_EXAMPLES[call.kernel]
    if "__builtin_memcpy(" in body:
        return "copy"
    progress.warn(
        f"there is no SIMD example of {user_name(call)}, so it starts from the scalar kernel; "
        "for one, start an int8 ADD or CONV_2D"
    )
    return None


def _starter(call: Call, operators: list[Operator], has_simd: bool) -> bytes:
    header = (resources.FIRMWARE / _FOLDER / call.header).read_text()
    found = re.search(
        rf"^template <([^\n]*)>\nvoid {call.kernel}\(const \w+&(?: args)?\) \{{(?:\}}|\n(.*?)^\}})",
        header,
        re.MULTILINE | re.DOTALL,
    )
    assert found, call.kernel
    shapes = [
        f"{op.index}: "
        + ", ".join(format_shape(t.shape) for t in op.inputs if t)
        + " to "
        + ", ".join(format_shape(t.shape) for t in op.outputs)
        for op in operators[:_SHAPES_SHOWN]
    ]
    body = (found[2] or "").rstrip()
    example = _simd_example(call, body) if has_simd else None
    return fill(
        "user_kernel_simd.cc" if example else "user_kernel.cc",
        example=example,
        call=call,
        name=user_name(call),
        operator=operators[0].type,
        shapes=shapes,
        body=body,
        parameters=found[1],
        arguments=call.instance.removeprefix(call.kernel),
    )
