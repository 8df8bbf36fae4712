import shutil

import pytest

import kbench
from kbench.builder.toolchain import find_toolchain
from kbench.config.options import Options
from kbench.runtimes.builtin.starter import new_kernels
from kbench.target.loader import load_target
from support import assert_refused, cli, missing

GCC = "riscv64-unknown-elf-"


@pytest.fixture
def gcc():
    if not shutil.which(f"{GCC}gcc"):
        missing("Debian's gcc-riscv64-unknown-elf and picolibc are not installed")
    return GCC


@pytest.mark.parametrize("name", ["soundstream_decoder", "kws"])
@pytest.mark.slow
def test_gcc_builds_images_that_match(gcc, name):
    result = kbench.run(name, profile=True, toolchain=gcc)
    assert result.outputs == "match"
    assert "gcc" in result.compiler


@pytest.mark.slow
def test_gcc_links_float_maths(gcc, shared):
    result = kbench.run(
        shared / "models/hello_world_float.tflite", toolchain=shutil.which(f"{gcc}gcc")
    )
    assert result.outputs == "match"


@pytest.mark.slow
def test_opt_and_cflags_pass_through_and_are_recorded(dense):
    default, slow = kbench.run(dense), kbench.run(dense, opt="-O0", cflags="-DNOTE='a b'")
    assert slow.outputs == "match"
    assert slow.cycles > 2 * default.cycles
    assert {"-O0", "-DNOTE=a b"} <= set(slow.flags)


@pytest.mark.slow
def test_every_level_runs_and_is_really_used(dense):
    results = {level: kbench.run(dense, opt=level) for level in "123szg"}
    assert {result.outputs for result in results.values()} == {"match"}
    assert (
        len({(results[level].cycles, results[level].sections[".text"]) for level in "123sz"}) == 5
    )
    assert kbench.run(dense, cflags="-O3").cycles == results["3"].cycles


@pytest.mark.slow
def test_bad_toolchain_options(dense):
    assert_refused(cli("build", dense, "--toolchain", "nowhere-"), 2, "names no GCC or Clang")
    assert_refused(cli("build", dense, "--opt", "9"), 2, "--opt")
    assert_refused(cli("build", dense, "--cflags", "'"), 2, "quote")
    assert_refused(cli("build", dense, "--cflags=-fno-such-flag"), 3, "-fno-such-flag", "build.log")


@pytest.mark.slow
def test_a_need_for_newlib_points_to_the_toolchain(dense):
    [path] = new_kernels("FULLY_CONNECTED", dense, "mine")
    uses = 'extern "C" void __assert_func(); [[gnu::constructor]] void F() { __assert_func(); }'
    path.write_text(path.read_text() + uses)
    assert_refused(cli("build", dense, "--kernels", "mine"), 3, "__assert_func", "--toolchain")


def test_a_library_flag_may_be_two_words():
    toolchain = find_toolchain(load_target("iss"), Options(cflags="-L /opt/lib -l acme -DFAST"))
    assert toolchain.libraries == ("-L/opt/lib", "-lacme")
    assert toolchain.user_flags == ("-DFAST",)
