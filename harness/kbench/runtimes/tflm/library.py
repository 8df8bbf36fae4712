"""Finds out how the user's TFLM library was built, since a wrong guess links without an error."""

import hashlib
import re
import shlex
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.config.options import Options
from kbench.target.encodings import RECOGNISED, with_implied
from kbench.target.spec import Target

CUSTOM_OPERATOR_HOOK = "KbenchCustomOperator"
COMPRESSION = "USE_TFLM_COMPRESSION"

_MICRO = "tensorflow/lite/micro"
_STATIC_MEMORY = "TF_LITE_STATIC_MEMORY"
_MAX_BYTES = 2**31
_EM_RISCV = 243
_ABIS = {0: "ilp32", 2: "ilp32f", 4: "ilp32d", 8: "ilp32e"}

# Where a TFLM tree keeps its third-party headers: after a make build, or when exported.
_THIRD_PARTY_ROOTS = (f"{_MICRO}/tools/make/downloads", "third_party")
_THIRD_PARTY = ("", "flatbuffers/include", "gemmlowp", "ruy", "kissfft")

# Atomics come with some C libraries' flags, and TFLM uses none.
_HARMLESS = {"i", "zicsr", "zifencei", "a", "zaamo", "zalrsc"}


@dataclass(frozen=True)
class Library:
    flags: tuple[str, ...]  # for every file that includes TFLM's headers
    resolver_methods: frozenset[str]
    has_hook: bool
    sha256: str
    symbols: frozenset[str] = frozenset()  # that the archives define
    extensions: frozenset[str] = frozenset()  # that TFLM itself was built with
    has_vectors: bool = False  # whether any archive was built with them
    parsers: Mapping[str, str] = field(default_factory=dict)  # of options, by builtin operator
    builtin_operators: frozenset[str] = frozenset()  # that its schema has
    inline_registrations: Mapping[str, str] = field(default_factory=dict)  # each one's header


def open_library(options: Options, target: Target) -> Library:
    archives = {
        path: read_limited(Path(path), "TFLM library", _MAX_BYTES) for path in options.tflm_lib
    }
    extensions = {path: _check_machine(path, data, target) for path, data in archives.items()}
    contents = b"".join(archives.values())
    folders = _include_folders(options.tflm_include)
    resolver = _header(folders, f"{_MICRO}/micro_mutable_op_resolver.h")
    _header(folders, "flatbuffers/flatbuffers.h")
    if b"MicroInterpreter" not in contents:
        raise InputError(
            f"{options.tflm_lib[0]} has no tflite::MicroInterpreter; give libtensorflow-microlite.a"
        )
    defines = _defines(contents, options)
    if "va_list" not in _header(folders, f"{_MICRO}/debug_log.h"):
        defines.append("KBENCH_DEBUG_LOG_TAKES_TEXT")
    main = next(path for path, data in archives.items() if b"MicroInterpreter" in data)
    symbols = frozenset(name for data in archives.values() for name in _symbols(data))
    parsers = re.findall(r"AddBuiltin\(\s*BuiltinOperator_(\w+),[^;]*?\b(Parse\w+)\s*\);", resolver)
    schema = _texts(folders, "tensorflow/lite/schema/schema_generated.h").values()
    return Library(
        flags=(*(f"-D{name}" for name in defines), *(f"-isystem{folder}" for folder in folders)),
        resolver_methods=frozenset(re.findall(r"TfLiteStatus\s+(Add\w+)\s*\(", resolver)),
        has_hook=CUSTOM_OPERATOR_HOOK.encode() in contents,
        sha256=hashlib.sha256(contents).hexdigest(),
        symbols=symbols,
        extensions=frozenset(extensions[main]),
        has_vectors=any(e.startswith(("v", "zve")) for each in extensions.values() for e in each),
        parsers=dict(parsers),
        builtin_operators=frozenset(re.findall(r"\bBuiltinOperator_(\w+) =", "".join(schema))),
        inline_registrations={
            name: header
            for header, text in _texts(folders, f"{_MICRO}/kernels/*.h").items()
            for name in re.findall(r"inline\s+TFLMRegistration[\s*&]+(\w+)\s*\(", text)
        },
    )


def _include_folders(given: Sequence[str]) -> list[Path]:
    folders = [Path(folder) for folder in given]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"the TFLM include folder {folder} does not exist; check the path")
    found = (
        tree / root / part
        for tree in folders
        if (tree / _MICRO).is_dir()
        for root in _THIRD_PARTY_ROOTS
        for part in _THIRD_PARTY
    )
    return folders + [folder for folder in found if folder.is_dir()]


def _header(folders: Sequence[Path], name: str) -> str:
    for folder in folders:
        if (folder / name).is_file():
            return (folder / name).read_text(errors="replace")
    raise InputError(
        f"no TFLM include folder has {name}; give the tree that the library was built from, or "
        "the folder that has it, with --tflm-include"
    )


def _texts(folders: Sequence[Path], pattern: str) -> dict[str, str]:
    """Of the headers that match, by the names that include them."""
    return {
        path.relative_to(folder).as_posix(): path.read_text(errors="replace")
        for folder in reversed(folders)
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    }


def _defines(contents: bytes, options: Options) -> list[str]:
    """The macros that change TFLM's headers, as the library's symbols and strings show them."""
    defines = ["TF_LITE_DISABLE_X86_NEON"]
    choices = re.findall(rf"-([DU]) ?{_STATIC_MEMORY}\b", " ".join(shlex.split(options.cflags)))
    is_static = _has_static_memory(contents)
    if is_static != (choices[-1:] != ["U"]):
        built, cure = ("with", "drop -U") if is_static else ("without", "pass --cflags=-U")
        raise InputError(
            f"the TFLM library was built {built} {_STATIC_MEMORY}, unlike the benchmark, "
            f"which corrupts tensors without a link error; rebuild it, or {cure}{_STATIC_MEMORY}"
        )
    if is_static and not choices:
        defines.append(_STATIC_MEMORY)
    if b"IsTensorCompressed" in contents:
        defines.append(COMPRESSION)
    if b"failed to invoke with status" not in contents:
        if options.profile:
            raise InputError(
                "the TFLM library was built without profiling (TF_LITE_STRIP_ERROR_STRINGS); "
                "rebuild it with BUILD_TYPE=release_with_logs, or leave out --profile"
            )
        defines.append("TF_LITE_STRIP_ERROR_STRINGS")
    return defines


def _has_static_memory(contents: bytes) -> bool:
    """kernel_util.cc reads the kernels' tensors, so every build that works compiles it like them.
    common.cc is a poorer witness: TFLM's Bazel rules compile that one without the macro."""
    if b"_ZN6tflite14HaveSameShapesE" in contents:
        return b"_ZN6tflite12GetTemporaryE" not in contents
    return b"TfLiteIntArrayCreate\0" not in contents


def _members(data: bytes) -> Iterator[bytes]:
    position = 8
    while size := data[position + 48 : position + 58].strip():
        start, length = position + 60, int(size)
        name = data[position : position + 16]
        skipped = int(name[3:]) if name.startswith(b"#1/") else 0  # BSD puts long names first
        if length < 0 or start + length > len(data):
            raise ValueError
        yield data[start + skipped : start + length]
        position = start + length + length % 2


def _symbols(data: bytes) -> list[str]:
    """From the archive's index, which ends in their names."""
    index = next(_members(data), b"")
    if data[8:10] == b"/ ":  # GNU's form: a count, and as many offsets
        index = index[4 + 4 * int.from_bytes(index[:4], "big") :]
    elif index.startswith(b"\x7fELF"):
        return []
    else:  # BSD's: a table and the names, each after its size
        index = index[8 + int.from_bytes(index[:4], "little") :]
    return index.decode(errors="replace").split("\0")


def _check_machine(path: str, data: bytes, target: Target) -> set[str]:
    """Gives the extensions that the archive uses."""
    if not data.startswith(b"!<arch>\n"):
        raise InputError(
            f"TFLM library {path} is not a full static archive; give libtensorflow-microlite.a"
        )
    cure = f"rebuild it with -march={target.isa} -mabi={target.abi}, or choose another target"
    # The recognised ones are judged after the link, by the instructions that the image holds.
    allowed = _HARMLESS | RECOGNISED | with_implied(target.extensions)
    used: set[str] = set()
    try:
        for member in _members(data):
            if not member.startswith(b"\x7fELF"):
                continue
            machine, flags = struct.unpack_from("<H16xI", member, 18)
            if machine != _EM_RISCV or member[4] != 1:
                what = "RV64" if machine == _EM_RISCV else "not RISC-V"
                raise InputError(f"TFLM library {path} is for another ISA ({what}); {cure}")
            if (abi := _ABIS.get(flags & 0xE, "unknown")) != target.abi:
                raise InputError(f"TFLM library {path} is for another ABI ({abi}); {cure}")
            used |= _extensions(member, flags)
            if extra := sorted(used - allowed):
                raise InputError(
                    f"TFLM library {path} is for another ISA: it uses {', '.join(extra)}, which "
                    f"target {target.name} lacks; {cure}"
                )
    except (ValueError, struct.error) as error:
        raise InputError(f"TFLM library {path} is truncated or damaged; build it again") from error
    return used


def _extensions(member: bytes, flags: int) -> set[str]:
    """From the object's `arch` attribute, as in rv32i2p1_m2p0."""
    found = re.search(rb"\x05rv32([a-z0-9_]+)\0", member)
    names = (
        {re.sub(r"\d+p\d+$", "", part) for part in found[1].decode().split("_")} if found else set()
    )
    if flags & 1:
        names.add("c" if "zca" not in names else "zca")
    return {name for name in names if not name.startswith("zvl")}
