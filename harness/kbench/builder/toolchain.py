"""The compiler, and the flags that it is given."""

import importlib.util
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbench.base import progress, resources
from kbench.base.digests import digest_of_file, digest_of_values
from kbench.base.errors import BuildError, InputError
from kbench.base.installation import package_versions
from kbench.base.processes import output_of
from kbench.builder.maths import maths_flags
from kbench.config.kernel_stack import REFERENCE_KERNELS
from kbench.config.options import Options
from kbench.result.setup import HASH_DIGITS
from kbench.runtimes.sources import Unit
from kbench.target.spec import Target

_CODE_FLAGS = (
    "-g",
    "-DNDEBUG",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-unwind-tables",
    "-fno-asynchronous-unwind-tables",
    # Portable kernels stay scalar on a vector core, unless the user's flags say otherwise.
    "-fno-tree-vectorize",
    "-fno-tree-slp-vectorize",
    "-Ifirmware",
)
_LINK_FLAGS = ("-Wl,--gc-sections", "-Wl,-e,kbench_start")
_LINK_ONLY = ("-l", "-L", "-Wl,", "-fuse-ld=", "-rtlib=", "--rtlib=")

# zig rounds any other level to one of these, unless Clang is told directly.
_ZIG_LEVELS = ("-O0", "-O2", "-Os")

_DIALECT = ("-std=c++20", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
# The user's flags cannot undo the dialect: the harness is written in it, and has no C++ library.
_UNDOES_DIALECT = re.compile(r"-std=(?!c\+\+20$).*|-f(exceptions|rtti|threadsafe-statics)")
EXACT_FLOATS = "-ffp-contract=off"  # a fused multiply-add rounds otherwise than the oracle does
STRICT_MATHS = "-fno-fast-math"
CXX_FLAGS = (*_DIALECT, EXACT_FLOATS, "-Wall", "-Wextra", "-Werror")
LENIENT = "-Wno-error"  # warnings in the user's code are theirs to weigh
_NO_SOURCE = ("-E", "-xc", os.devnull)
_GCC_VLEN = 128
_LEAST_INTRINSICS = 12000  # version 0.12, as firmware/builtin/kernels/rvv/lanes.h asks
_SEARCH_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


@dataclass(frozen=True)
class Toolchain:
    compiler: tuple[str, ...]
    flags: tuple[str, ...] = ()  # for every file
    link_flags: tuple[str, ...] = ()  # before the objects
    libraries: tuple[str, ...] = ()  # after them
    env: Mapping[str, str] = field(default_factory=dict)
    user_flags: tuple[str, ...] = ()  # after all but a unit's own
    own_folders: tuple[Path, ...] = ()  # whose files change only with `identity`

    @property
    def identity(self) -> str:
        """Changes whenever the compiler does, or where it looks for files, and costs no process."""
        program = Path(self.compiler[0])
        version = package_versions().get("ziglang") if self.own_folders else None
        search_paths = [os.environ.get(name) for name in _SEARCH_PATH_VARIABLES]
        return digest_of_values(version or digest_of_file(program), search_paths)[:HASH_DIGITS]

    def flags_after(self, unit: Unit) -> tuple[str, ...]:
        """What follows `flags` for that unit."""
        if unit.is_assembly:
            return *self.user_flags, *unit.flags
        defaults = (*CXX_FLAGS, LENIENT) if unit.is_users else CXX_FLAGS
        return *defaults, *self.user_flags, *unit.flags

    def complaint(self) -> str:
        """What the compiler says against its flags alone, if it refuses them."""
        with tempfile.TemporaryDirectory(prefix="kbench-") as scratch:
            Path(scratch, "empty.c").touch()  # assembled too, since GCC leaves some names to that
            command = [*self.compiler, *self.flags, "-c", "empty.c"]
            status, said = output_of(command, cwd=Path(scratch), env=self.env)
        return said if status else ""

    def version(self) -> str:
        return _ask(*self.compiler, "--version", env=self.env).splitlines()[0].strip()


def _ask(*command: str, env: Mapping[str, str] | None = None) -> str:
    status, text = output_of(command, env=env)
    if status or not text.strip():
        raise BuildError(f"the compiler {command[0]} does not run: {text.strip()[:200]}")
    return text.strip()


def package_file(package: str, *parts: str) -> Path | None:
    """A file inside an installed package, found without importing the package."""
    spec = importlib.util.find_spec(package)
    folders = spec.submodule_search_locations if spec else None
    candidates = (Path(folder, *parts) for folder in folders or ())
    return next((path for path in candidates if path.is_file()), None)


def find_toolchain(target: Target, options: Options) -> Toolchain:
    if options.toolchain is None:
        base = _zig(target, options)
    else:
        compiler = find_compiler(options.toolchain)
        is_clang = "clang" in _ask(compiler, "--version").lower()
        isa = gcc_isa(target, options.cflags)
        base = _clang(compiler, target) if is_clang else _gcc(compiler, target, isa)
        _check_intrinsics(base, target, options)
    words = _joined(shlex.split(options.cflags))
    if ignored := list(filter(_UNDOES_DIALECT.fullmatch, words)):
        progress.warn(
            f"{' '.join(ignored)} in --cflags is left out: kbench keeps {' '.join(_DIALECT)}"
        )
        words = [word for word in words if word not in ignored]
    for_linker = [word for word in words if word.startswith(_LINK_ONLY)]
    levels = [f"-O{options.opt}", *(word for word in words if word.startswith("-O"))]
    for_both = [word for word in words if word not in for_linker and word not in levels]
    level = levels[-1:]
    if options.toolchain is None and level[0] not in _ZIG_LEVELS:
        level += ["-Xclang", level[0]]
    archives = options.tflm_lib
    if len(archives) > 1:
        archives = ("-Wl,--start-group", *archives, "-Wl,--end-group")
    return replace(
        base,
        flags=(*base.flags, *level, *_CODE_FLAGS, *maths_flags(target, options)),
        link_flags=(*base.link_flags, *_LINK_FLAGS, *for_both),
        libraries=(*archives, *for_linker, *base.libraries),
        user_flags=tuple(for_both),
    )


def _check_intrinsics(toolchain: Toolchain, target: Target, options: Options) -> None:
    names = [name for name in options.kernel_sets if name != REFERENCE_KERNELS]
    if not (names and target.has_vectors):
        return
    status, macros = output_of([*toolchain.compiler, *toolchain.flags, "-dM", *_NO_SOURCE])
    version = re.search(r"__riscv_v_intrinsic (\d+)", macros)
    if not status and version and int(version[1]) >= _LEAST_INTRINSICS:
        return
    from kbench.runtimes.builtin.selection import kernel_set  # a set loads numpy

    for name in names:
        if kernel_set(name).uses_vectors:
            raise InputError(
                f"--kernels {name} needs the vector intrinsics of GCC 14, Clang 17 or later, which "
                f"{toolchain.version()} lacks; name a newer compiler, or leave out --toolchain"
            )


def _joined(words: list[str]) -> list[str]:
    """`-L dir` as `-Ldir`, so that both halves go to the linker."""
    rest = iter(words)
    return [word + next(rest, "") if word in ("-L", "-l") else word for word in rest]


def find_compiler(prefix: str) -> str:
    """`prefix` is what comes before `gcc` or `clang`, a folder that has them, or the compiler."""
    names = ("gcc", "clang", "")
    candidates = [prefix + joint + name for name in names for joint in ("", "-")]
    if Path(prefix).is_dir():
        folders = (Path(prefix), Path(prefix, "bin"))
        patterns = ("riscv*-gcc", "clang")
        candidates = [
            str(p) for f in folders for pattern in patterns for p in sorted(f.glob(pattern))
        ]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return os.path.abspath(found)  # noqa: PTH100, since a compiler goes by its link's name
    raise InputError(
        f"--toolchain {prefix} names no GCC or Clang; give a prefix such as riscv64-unknown-elf-"
    )


def zig_environment() -> dict[str, str]:
    cache = str(resources.cache_folder("zig"))
    return {"ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}


def zig_path() -> Path:
    zig = package_file("ziglang", "zig.exe" if sys.platform == "win32" else "zig")
    if zig is None:
        raise BuildError("the compiler is missing; run `pip install ziglang`")
    return zig


def _zig(target: Target, options: Options) -> Toolchain:
    def machine(system: str, *extensions: str) -> tuple[str, ...]:
        cpu = "+".join(["generic_rv32", *extensions])
        return ("-target", f"riscv32-{system}", f"-mcpu={cpu}", f"-mabi={target.abi}")

    # The link builds zig's libraries. LLVM crashes on them when it has a vector unit, and zig
    # takes their ABI from the float extensions, whatever -mabi says.
    floats = {"ilp32": ("f", "d", "zf", "zcf", "zcd"), "ilp32f": ("d", "zcd"), "ilp32d": ()}
    unwanted = ("v", "zv", *floats[target.abi])
    scalar = [name for name in target.extensions if not name.startswith(unwanted)]
    driver, flags = "cc", machine("freestanding-none", *target.extensions)
    link_flags = machine("freestanding-none", *scalar)
    if options.tflm_lib:
        # TFLM needs C and C++ headers and maths. musl runs on bare metal while it makes no system
        # call, and it builds only with atomics, which the parts in use do not contain.
        driver, flags = "c++", machine("linux-musl", *target.extensions)
        link_flags = (*machine("linux-musl", *scalar, "zalrsc"), "-static", "-nostdlib++")
    return Toolchain(
        (str(zig_path()), driver),
        (*flags, "-fno-sanitize=undefined", "-fdebug-compilation-dir=."),
        # The level of a link picks zig's build of its libraries, and -Os would strip the symbols.
        (*link_flags, "-O2", "-fno-sanitize=undefined"),
        env=zig_environment(),
        own_folders=(zig_path().resolve().parent, resources.cache_folder("zig").resolve()),
    )


def _clang(compiler: str, target: Target) -> Toolchain:
    triple, isa = "--target=riscv32-unknown-elf", target.isa
    # Clang before 17 counts these two as part of the base ISA, and refuses their names.
    if output_of([compiler, triple, f"-march={isa}", *_NO_SOURCE])[0]:
        isa = isa.replace("_zicsr", "").replace("_zifencei", "")
    machine = (triple, f"-march={isa}", f"-mabi={target.abi}")
    link_flags = (*machine, "-fuse-ld=lld", "-nostartfiles")
    return Toolchain((compiler,), (*machine, "-mcmodel=medany"), link_flags, ("-lm",))


def gcc_isa(target: Target, cflags: str = "") -> str:
    """GCC's -march, which gives a Zve32 core vectors of at least 128 bits, however long they are.

    Told of no length, GCC 14 cannot read its own riscv_vector.h. Told of a longer one, it puts
    small objects in an eighth of a register, which traps. The kernels ask the core as they run.
    """
    wide = any(name == "v" or name.startswith("zve64") for name in target.extensions)
    is_fixed = "-mrvv-vector-bits=zvl" in cflags and target.vlen != _GCC_VLEN  # so it must be true
    if wide or is_fixed or not target.has_vectors or target.vlen < _GCC_VLEN:
        return target.isa
    unsized = re.sub(r"_zvl\d+b", "", target.isa)
    return re.sub(r"zve32[xf]", rf"\g<0>_zvl{_GCC_VLEN}b", unsized, count=1)


def library_isas(target: Target) -> list[str]:
    """Best first. GCC 12 finds its libraries only by the exact names that they were built for."""
    letters = "".join(name for name in target.extensions if len(name) == 1)
    return [target.isa, *(f"rv32i{letters[:n]}" for n in range(len(letters), -1, -1))]


def _gcc(compiler: str, target: Target, isa: str) -> Toolchain:
    abi = f"-mabi={target.abi}"

    def has_file(name: str) -> bool:
        return _ask(compiler, f"-print-file-name={name}") != name

    specs = [f"--specs={name}" for name in ("picolibc.specs", "nosys.specs") if has_file(name)][:1]
    names = library_isas(target)
    built = (
        n for n in names if _ask(compiler, f"-march={n}", abi, "-print-multi-directory") != "."
    )
    return Toolchain(
        (compiler,),
        (f"-march={isa}", abi, "-mcmodel=medany", *specs),
        (f"-march={next(built, target.isa)}", abi, *specs, "-nostartfiles"),
        ("-lm",),
    )
