"""Kernels that overflow the stack or write past the arena, on each simulator."""

import random
import re
import shutil
from pathlib import Path

import pytest

import kbench
from kbench.runners.cyclesim import stack_watch
from support import assert_refused, cli, missing

pytestmark = pytest.mark.slow

STACK = 16384
RUNNERS = {
    "spike": {"target": "iss"},
    "renode": {"target": "kelvin"},
    "cyclesim": {"target": "coralnpu"},
}
RUN = re.compile(r"^void Run\((.*?)\) \{ ", re.MULTILINE)
KEEP = 'asm volatile("" : : "r"(scratch) : "memory");'
PRELUDE = """
extern "C" unsigned char kbench_arena[];
extern "C" const unsigned kbench_arena_size;
volatile int g_zero;
"""
SIZES = random.Random(14)


def scratch(size, used="0"):
    return f"signed char scratch[{size}]; scratch[{used}] = 1; {KEEP}"


def past_arena(offset, count=1):
    return (
        "volatile unsigned char* end = kbench_arena + kbench_arena_size;"
        f"for (int i = 0; i < {count}; ++i) end[{offset} + i] = 0;"
    )


@pytest.fixture
def run(dense, tool):
    """Runs the model with a kernel that also calls a function, Culprit, of that body."""
    assert cli("kernel", "new", "FULLY_CONNECTED", "--for", dense, "-o", "mine").returncode == 0
    [path] = Path("mine").iterdir()
    text = path.read_text()

    def run(body, runner="spike", when="true", **options):
        if runner == "renode":
            tool("renode")
        culprit = f"{PRELUDE}[[gnu::noinline]] void Culprit() {{ {body} }}\n"
        edited, count = RUN.subn(lambda m: f"{culprit}{m[0]}if ({when}) Culprit(); ", text)
        assert count == 1
        path.write_text(edited)
        return kbench.run(dense, kernels="mine", output="out", **RUNNERS[runner] | options)

    return run


@pytest.mark.parametrize("runner", RUNNERS)
def test_an_overflow_is_named_at_any_size(run, runner):
    for size in (STACK - 32, SIZES.randrange(STACK, 2**16), 3_000_000):
        with pytest.raises(kbench.RunError, match=r"stack overflowed in \S+Culprit,") as raised:
            run(scratch(size, SIZES.choice([0, size // 2, size - 1])), runner)
        frame = re.search(r"frame is ([\d,]+)", str(raised.value))[1]
        assert size <= int(frame.replace(",", "")) <= size + 64


@pytest.mark.parametrize("runner", ["spike", "cyclesim"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"void* scratch = __builtin_alloca(20000 + g_zero); {KEEP}", "grows as it runs"),
        ("if (!g_zero) Culprit(); g_zero = 0;", "is recursive"),
    ],
)
def test_an_overflow_that_no_frame_shows_is_named(run, runner, body, cause):
    with pytest.raises(kbench.RunError, match=rf"stack overflowed in \S+Culprit, .*{cause}"):
        run(body, runner)


@pytest.mark.parametrize("runner", ["spike", "cyclesim"])
def test_the_figure_counts_a_frame_that_is_barely_written(run, runner):
    result = run(scratch(12000, 11999), runner)
    assert result.outputs == "match"
    assert 12000 < result.stack_bytes < 12400


def test_a_large_frame_that_is_never_entered_costs_nothing(run):
    result = run(scratch(20000), when="g_zero")
    assert result.outputs == "match"
    assert result.stack_bytes < 512


@pytest.mark.parametrize("options", [{"isa": "rv32imc"}, {"toolchain": "riscv64-unknown-elf-"}])
def test_the_frames_stand_in_where_cyclesim_cannot_run(run, monkeypatch, options):
    if "toolchain" in options and not shutil.which("riscv64-unknown-elf-gcc"):
        missing("GCC for RISC-V is not installed")
    monkeypatch.setattr(stack_watch, "obstacle", lambda _: "it lacks an extension")
    with pytest.raises(
        kbench.RunError, match=r"would overflow in \S+Culprit, .* is 20,0\d\d bytes"
    ):
        run(scratch(20000), **options)
    result = run(scratch(12000, 11999), **options)
    assert 12000 < result.stack_bytes < 12400
    assert any("the compiler's frames" in note for note in result.notes)


@pytest.mark.parametrize(
    ("runner", "offset", "count", "options"),
    [
        ("spike", 0, 1, {}),
        ("spike", 3000, 1, {}),
        ("spike", 0, 20000, {}),
        ("renode", 0, 4, {}),
        ("cyclesim", 64, 1, {}),
        ("cyclesim", 0, 20000, {}),
        ("cyclesim", 64, 1, {"arena_in": "extmem"}),
    ],
)
def test_a_write_past_the_arena_is_called_that(run, runner, offset, count, options):
    said = rf"Culprit wrote past the end of the arena \({offset:,} bytes after"
    with pytest.raises(kbench.RunError, match=said):
        run(past_arena(offset, count), runner, **options)


def test_a_jump_to_the_start_of_the_image_is_no_hang(run):
    with pytest.raises(kbench.RunError, match="the firmware started again"):
        run("reinterpret_cast<void (*)()>(g_zero)();", "cyclesim")


def test_the_command_exits_3_with_one_line(run):
    with pytest.raises(kbench.RunError):
        run(scratch(20000))
    assert_refused(cli("run", "out"), 3, "stack overflowed", "Culprit", "16,384", "stack_bytes")
