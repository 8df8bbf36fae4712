"""No stale build: whatever the compiler or the linker read decides, in every cache."""

import os
import shutil
import subprocess
from pathlib import Path

import ninja
import pytest

import kbench
from kbench.builder.dependencies import compiled_from, linked_from
from kbench.builder.toolchain import zig_environment, zig_path
from support import assert_refused, cli, missing
from support.knob import knob_kernel, set_turns

FEW, MANY = 1000, 50_000


def assert_follows(measure, edit):
    """`edit` sets the turns of a loop, and `measure` gives a count that includes them."""
    counts = []
    for turns in (FEW, MANY, FEW):
        edit(turns)
        counts.append(measure())
    assert counts[1] - counts[0] >= MANY - FEW
    assert counts[2] == counts[0]


def test_a_list_is_read_with_its_escapes():
    Path("a.d").write_text("a.o: a.cc \\\n  i\\ n\\#c$$/a.h b.h\n")
    assert compiled_from(Path("a.d")) == ["a.cc", "i n#c$/a.h", "b.h"]
    Path("l.d").write_text("x.elf: \\\n  a.o \\\n  my libs/libf.a\n\na.o:\n")
    assert linked_from(Path("l.d")) == ["a.o", "my libs/libf.a"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prelude", "cflags"),
    [
        ('#include "knob.h"', "'-I{folder}'"),
        ("#include <knob.h>", "-isystem '{folder}'"),
        ("", "-include '{folder}/knob.h'"),
        ('#include "{folder}/knob.h"', ""),
    ],
)
def test_an_edit_to_an_outside_header_is_measured(dense, prelude, cflags):
    header = set_turns("my $headers/knob.h", 0)
    knob_kernel(dense, prelude.format(folder=header.parent))
    options = {"kernels": "mine", "cflags": cflags.format(folder=header.parent)}
    results = []

    def measure():
        results.append(kbench.run(dense, **options))
        return results[-1].cycles

    assert_follows(measure, lambda turns: set_turns(header, turns))
    assert results[0].build_id == results[2].build_id != results[1].build_id
    [difference] = kbench.compare(*results[:2]).pairs[0].comparison.setup
    assert (difference.name, difference.new[:6]) == ("dependencies", "knob.h")

    image = kbench.build(dense, **options)
    built_at = image.elf.stat().st_mtime_ns
    header.touch()
    assert kbench.build(dense, **options).elf.stat().st_mtime_ns == built_at


@pytest.mark.slow
def test_a_shared_object_is_not_stale_in_a_new_folder(dense):
    header = Path("tweak.h").absolute()
    header.write_text("")
    assert kbench.run(dense, cflags=f"-include {header}", output="a").outputs == "match"
    header.write_text("#ifndef __ASSEMBLER__\n#pragma clang optimize off\n#endif\n")
    slow = kbench.run(dense, cflags=f"-include {header}", output="b")
    assert slow.cycles > 2 * kbench.run("a").cycles


@pytest.mark.slow
def test_a_new_header_that_is_found_first_is_measured(dense):
    knob_kernel(dense, '#include "knob.h"')
    set_turns("second/knob.h", FEW)
    Path("first").mkdir()
    options = {"kernels": "mine", "cflags": f"-I{Path.cwd()}/first -I{Path.cwd()}/second"}
    before = kbench.run(dense, **options).cycles
    set_turns("first/knob.h", MANY)
    assert kbench.run(dense, **options).cycles - before >= MANY - FEW


@pytest.mark.slow
@pytest.mark.parametrize("directive", ["#include", ".include", ".incbin", "inline .incbin"])
def test_what_assembly_takes_in_is_measured(dense, directive):
    data = Path("turns.inc").absolute()
    label = ".section .rodata\n.balign 4\n.globl turns\nturns:\n"
    prelude = 'extern "C" const int turns;\n#define TURNS turns'
    if directive.startswith("inline"):
        start = label.replace("\n", "\\n")
        prelude += f'\nasm("{start}.incbin \\"" "{data}" "\\"\\n.text");'
    knob_kernel(dense, prelude)
    home = Path("second" if directive == ".incbin" else "mine")  # any folder of a stack
    home.mkdir(exist_ok=True)
    stack = ",".join(dict.fromkeys(["mine", home.name]))
    if not directive.startswith("inline"):
        (home / "turns.S").write_text(f'{label}{directive} "{data}"\n')

    def edit(turns):
        is_binary = directive.endswith(".incbin")
        data.write_bytes(turns.to_bytes(4, "little") if is_binary else f".word {turns}\n".encode())

    assert_follows(lambda: kbench.run(dense, kernels=stack).cycles, edit)


def build_archive(turns):
    Path("turns.c").write_text(f"const int turns = {turns};")
    target = ("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32", "-O2")
    env = {**os.environ, **zig_environment()}
    subprocess.run([zig_path(), "cc", *target, "-c", "turns.c"], check=True, env=env)
    subprocess.run([zig_path(), "ar", "rcs", "libturns.a", "turns.o"], check=True, env=env)


@pytest.mark.slow
@pytest.mark.parametrize("toolchain", [None, "riscv64-unknown-elf-"])
def test_an_archive_that_the_linker_finds_is_measured(dense, toolchain):
    if toolchain and not shutil.which(f"{toolchain}gcc"):
        missing("there is no RISC-V GCC")
    knob_kernel(dense, 'extern "C" const int turns;\n#define TURNS turns')
    options = {"kernels": "mine", "cflags": f"-L{Path.cwd()} -lturns", "toolchain": toolchain}
    assert_follows(lambda: kbench.run(dense, **options).cycles, build_archive)


@pytest.mark.slow
def test_ninja_by_hand_sees_a_system_header(dense):
    header = set_turns("inc/knob.h", FEW)
    knob_kernel(dense, "#include <knob.h>")
    image = kbench.build(dense, kernels="mine", cflags=f"-isystem {header.parent}")

    def measure():
        env = {**os.environ, **zig_environment()}
        subprocess.run([Path(ninja.BIN_DIR, "ninja")], cwd=image.folder, env=env, check=True)
        return kbench.run(image).cycles

    assert_follows(measure, lambda turns: set_turns(header, turns))


@pytest.mark.slow
def test_a_sweep_reuses_a_result_only_while_its_headers_are_unchanged(dense, caplog):
    header = set_turns("inc/knob.h", FEW)
    knob_kernel(dense, f'#include "{header}"')

    def measure(folder):
        return kbench.sweep(dense, kernels="mine", output=folder).results["dense"].cycles

    before = measure("a")
    with caplog.at_level("INFO", "kbench"):
        assert measure("b") == before
    assert "1 already measured" in caplog.text
    set_turns(header, MANY)
    assert measure("a") == measure("b") >= before + MANY - FEW


@pytest.mark.slow
def test_the_users_flags_win_in_the_kernels(shared):
    model = shared / "models/hello_world_float.tflite"
    options = {"profile": True, "isa": "rv32imf"}
    plain, fused = (kbench.run(model, **options, cflags=f) for f in ("", "-ffp-contract=fast"))
    assert fused.outputs == "match"
    assert fused.cycles < plain.cycles


@pytest.mark.slow
def test_the_harness_keeps_its_dialect_and_says_so(dense):
    done = cli("run", dense, "--cflags=-std=c++11 -fexceptions")
    assert done.returncode == 0
    assert "-std=c++11 -fexceptions in --cflags is left out" in done.stderr


def test_a_line_break_cannot_reach_the_ninja_file(dense):
    assert_refused(cli("build", dense, "--cflags=-DA='1\nrule x'"), 2, "line break")
    assert not Path("kbench-out").exists()
