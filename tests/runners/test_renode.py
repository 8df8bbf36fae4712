"""Every bundled target on real Renode. Each run costs seconds of start-up, so few are made."""

import contextlib
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import RunError
from support import assert_refused, cli, dense_graph, rebuild, save_model

pytestmark = pytest.mark.slow

SECOND_LAYER = "void Op1() { "
IN_SECOND_LAYER = "operator 1 (FULLY_CONNECTED)"
AWKWARD_LINE = "%s%d%%" + "x" * 300
# Each inference moves on by a byte, through every alignment and across the end of a page.
MISALIGNS = """
static char bytes[0x2010];
static unsigned offset = 0xFFC;
int word, half;
asm volatile("sw %3, (%2); lw %0, (%2); sh %3, (%2); lhu %1, (%2)" : "=&r"(word), "=&r"(half)
    : "r"((((unsigned)bytes + 0xFFF) & ~0xFFF) + offset++), "r"(0x12345678) : "memory");
if (word != 0x12345678 || half != 0x5678) __builtin_trap();
"""


@pytest.fixture(autouse=True)
def _renode(tool):
    tool("renode")


def planted(model, target, code):
    image = kbench.build(model, target=target, profile=True, output="out")
    rebuild(image, "model.cc", SECOND_LAYER, SECOND_LAYER + code)
    return image


def processes_printing_into(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/fd/1"):
        with contextlib.suppress(OSError):
            if link.readlink().is_relative_to(folder):
                found.append(link)
    return found


def test_one_image_counts_exactly_as_on_spike_in_folders_of_any_name(dense, tmp_path):
    image = kbench.build(dense, profile=True, output="a \"b\" 'c' $d; é @#")
    (temporary := tmp_path / "a;b").mkdir()
    run = ("run", image.folder, "--runner", "renode", "--json", "result.json")
    done = cli(*run, env={"TMPDIR": str(temporary)})
    assert done.returncode == 0, done.stderr
    on_renode, on_spike = kbench.load("result.json"), kbench.run(image)
    assert (on_renode.runner, on_renode.measure) == ("renode", "instructions")
    assert Path(on_renode.log).with_name("renode.log").stat().st_size
    assert (on_renode.ops, on_renode.iterations) == (on_spike.ops, on_spike.iterations)


def test_weights_that_fit_nowhere_else_run_from_corals_external_memory():
    model = save_model([dense_graph(layers=1, width=1040)], Path("wide.tflite"))
    result = kbench.run(model, target="coralnpu", profile=True, runner="renode")
    assert result.outputs == "match"
    assert [use.name for use in result.memory if ".weights" in use.sections] == ["extmem"]


def test_a_tiny_model_runs_within_the_small_maps_own_memories(shared):
    model = shared / "models/hello_world_int8.tflite"
    result = kbench.run(model, target="coralnpu-mini", profile=True, runner="renode")
    assert result.outputs == "match"
    assert [use.name for use in result.memory if use.used] == ["dtcm", "itcm"]


def test_a_header_that_disagrees_with_the_log_is_not_a_result(dense):
    image = kbench.build(dense, target="kelvin")
    rebuild(image, "benchmark.cc", "(kTimedInferences, total)", "(kTimedInferences, total + 1)")
    with pytest.raises(RunError, match="header in memory disagrees"):
        kbench.run(image)


@pytest.mark.parametrize(
    ("target", "code", "cause"),
    [
        ("kelvin", "*(volatile int*)0x400000;", "load access fault at address 0x00400000"),
        ("coralnpu", "*(volatile int*)0x80000 = 1;", "store access fault at address 0x00080000"),
        ("iss", "((void (*)())0x70000000)();", "instruction fetch fault at address 0x70000000"),
        ("kelvin", 'asm volatile("ebreak");', "ebreak"),
        ("kelvin", 'asm volatile(".word 0x78000077");', "log instruction"),
    ],
)
def test_a_trap_names_its_cause_and_place(dense, target, code, cause):
    image = planted(dense, target, code)
    done = cli("run", image.folder, "--runner", "renode")
    assert_refused(done, 3, cause, "kbench::Op1", IN_SECOND_LAYER, "console.log")
    assert processes_printing_into(image.folder) == []


@pytest.mark.parametrize("target", ["kelvin", "coralnpu"])
def test_an_endless_loop_is_stopped_with_its_log_kept(dense, target):
    # The limit is far below Renode's start-up, which must not count.
    image = planted(dense, target, 'for (;;) asm volatile("");')
    done = cli("run", image.folder, "--runner", "renode", "--timeout", 2)
    assert_refused(done, 3, "stopped after 2 s", IN_SECOND_LAYER)
    assert processes_printing_into(image.folder) == []


@pytest.fixture(scope="module")
def awkward_run(tool, tmp_path_factory):
    """On Kelvin, with misaligned accesses and a line that its console might mangle."""
    tool("renode")
    folder = tmp_path_factory.mktemp("awkward")
    model = save_model([dense_graph()], folder / "dense.tflite")
    image = kbench.build(model, target="kelvin", iterations=6, output=folder / "out")
    prints = f'  log::Text("{AWKWARD_LINE}\\n");\n  Measure();'
    rebuild(image, "benchmark.cc", "  Measure();", prints)
    rebuild(image, "model.cc", SECOND_LAYER, SECOND_LAYER + MISALIGNS)
    return kbench.run(image)


def test_a_percent_sign_and_a_long_word_pass_through_kelvins_console(awkward_run):
    assert AWKWARD_LINE in Path(awkward_run.log).read_text().splitlines()


def test_a_misaligned_access_counts_as_an_aligned_one_does(awkward_run):
    first, *others = awkward_run.iterations
    assert others == [first] * 5


def test_a_log_that_overflows_is_a_failure(dense):
    Path("small.toml").write_text('base = "coralnpu"\nconsole.size = 256')
    done = cli("run", dense, "--target", "small.toml", "--runner", "renode")
    assert_refused(done, 3, "overflowed its 256 bytes", "`console.size`")
    assert_refused(cli("run", dense, "--target", "small.toml"), 3, "overflowed", "`console.size`")


def test_an_isa_that_renode_lacks_is_named(dense):
    Path("odd.toml").write_text('base = "kelvin"\nisa = "rv32im_zicsr_xcvmem"')
    assert_refused(
        cli("run", dense, "--target", "odd.toml"), 3, "Renode did not start", "renode.log"
    )
