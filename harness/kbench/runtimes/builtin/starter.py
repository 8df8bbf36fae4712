"""`kbench kernel new`: a working kernel, for the user to make faster."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
    has_simd = target is not None and target.core_traits.has_kelvin_simd
    fresh = unwritten(find_uses(operator, model, signature), folder)
    return write_missing({path: _starter(use, has_simd) for path, use in fresh.items()})


@dataclass(frozen=True)
class Use:
    """The operators of a model that one file of the user's would run."""

    call: Call
    operators: list[Operator]

    def fill(self, template: str, **values: object) -> bytes:
        shapes = [
            f"{op.index}: "
            + ", ".join(format_shape(t.shape) for t in op.inputs if t)
            + " to "
            + ", ".join(format_shape(t.shape) for t in op.outputs)
            for op in self.operators[:_SHAPES_SHOWN]
        ]
        name, operator = user_name(self.call), self.operators[0].type
        return fill(template, call=self.call, name=name, operator=operator, shapes=shapes, **values)


def find_uses(
    operator: str,
    model: PathLike,
    signature: str | None,
    suits: Callable[[Call], bool] = lambda _: True,
    limit: str = "",
) -> list[Use]:
    """Only of the calls that `suits` takes. `limit` says which those are, after "no OPERATOR"."""
    graph = find_model(model).read(signature)
    check_runnable(graph)
    calls = {op: call for op, call in prepare(graph).calls.items() if suits(call)}
    uses: dict[str, Use] = {}
    for op, call in calls.items():
        if op.type.upper() == operator.upper():
            uses.setdefault(user_name(call), Use(call, [])).operators.append(op)
    if not uses:
        known = ", ".join(sorted({op.type for op in calls}))
        cure = f"choose from {known}" if known else "choose another model"
        raise InputError(f"{graph.name} has no {operator}{limit}; {cure}")
    return list(uses.values())


def unwritten(uses: list[Use], folder: PathLike) -> dict[Path, Use]:
    """Those whose files the folder lacks, of which there must be one."""
    paths = {Path(folder, f"{user_name(use.call)}.cc"): use for use in uses}
    if all(map(os.path.lexists, paths)):
        raise InputError(f"{next(iter(paths))} is already there; edit it, or choose another -o")
    return {path: use for path, use in paths.items() if not os.path.lexists(path)}


def write_missing(files: Mapping[Path, bytes]) -> list[Path]:
    fresh = [path for path in files if not os.path.lexists(path)]
    for path in fresh:
        write_atomically(path, files[path])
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


def _starter(use: Use, has_simd: bool) -> bytes:
    call = use.call
    header = (resources.FIRMWARE / _FOLDER / call.header).read_text()
    found = re.search(
        rf"^template <([^\n]*)>\nvoid {call.kernel}\(const \w+&(?: args)?\) \{{(?:\}}|\n(.*?)^\}})",
        header,
        re.MULTILINE | re.DOTALL,
    )
    assert found, call.kernel
    body = (found[2] or "").rstrip()
    example = _simd_example(call, body) if has_simd else None
    return use.fill(
        "user_kernel_simd.cc" if example else "user_kernel.cc",
        example=example,
        body=body,
        parameters=found[1],
        arguments=call.instance.removeprefix(call.kernel),
    )
