"""`kbench kernel new --instruction`: a custom instruction, its target and its kernels."""

import json
import os
import tomllib
from pathlib import Path

from kbench.base import resources, storage
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.templates import fill
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.starter import find_uses, unwritten, write_missing
from kbench.target.loader import load_target

_OPCODE = 0x0B  # custom-0, the one that CFU Playground uses
_CYCLES = 1  # as the Verilog in examples/vexriscv-rtl takes
_MODEL = "hardware/software_cfu.cc"  # below the kernels, or it would be built into the image
_TEMPLATES = {
    "Conv": "conv.cc",
    "DepthwiseConv": "depthwise_conv.cc",
    "FullyConnected": "fully_connected.cc",
    "FullyConnectedPerChannel": "fully_connected_per_channel.cc",
}
_LIMIT = " that the instruction suits, which is an int8 convolution or FULLY_CONNECTED"


def new_instruction(
    operator: str, model: PathLike, folder: PathLike, target: str, signature: str | None = None
) -> tuple[Path, list[Path]]:
    """Gives the target file that has the instruction, and the files that were not there before."""
    target_file, files = _target_with_instruction(target, Path(folder))
    facts = {"opcode": f"{_OPCODE:#04x}", "model": _MODEL}
    for name in (_MODEL, "mac.h"):
        files[Path(folder, name)] = fill(f"instruction_starter/{Path(name).name}", **facts)
    uses = find_uses(operator, model, signature, _suits, _LIMIT)
    for path, use in unwritten(uses, folder).items():
        files[path] = use.fill(f"instruction_starter/{_TEMPLATES[use.call.kernel]}")
    return target_file, write_missing(files)


def _suits(call: Call) -> bool:
    return call.kernel in _TEMPLATES and call.types[0] == "int8"


def _has_instruction(target: PathLike, model: Path) -> bool:
    """Whether the target has this model at the opcode. It may have no other there."""
    for instruction in load_target(target).instruction:
        if instruction.opcode == _OPCODE:
            if os.path.realpath(instruction.source) != os.path.realpath(model):
                raise InputError(
                    f"{target} already has an instruction at the opcode {_OPCODE:#04x}; "
                    "start from a target without one"
                )
            return True
    return False


def _target_with_instruction(target: str, folder: Path) -> tuple[Path, dict[Path, bytes]]:
    """Its path, and its text if it is still to be written."""
    model = folder / _MODEL
    if _has_instruction(target, model):
        return Path(target), {}
    if target in resources.bundled_targets():
        path, base = folder / f"{target}-cfu.toml", f'base = "{target}"'
    else:  # `base` cannot name a file, so this is a copy, kept where the paths in it still hold
        own = Path(os.path.realpath(target) if Path(target).is_symlink() else target)
        path = own.with_name(f"{own.stem}-cfu.toml")
        base = storage.decode_text(own.read_bytes()).rstrip()
    if os.path.lexists(path):
        if not _has_instruction(path, model):
            raise InputError(f"{path} is already there, and lacks the instruction; move it away")
        return path, {}
    source = os.path.relpath(os.path.realpath(model), os.path.realpath(path.parent))
    text = fill(
        "instruction_starter/target.toml",
        base=base,
        source=json.dumps(source, ensure_ascii=False),
        opcode=f"{_OPCODE:#04x}",
        cycles=_CYCLES,
    )
    try:
        tomllib.loads(text.decode())
    except ValueError as error:
        raise InputError(
            f"cannot add an instruction to {target}; write its own as [[instruction]] tables, "
            "and keep paths to UTF-8"
        ) from error
    return path, {path: text}
