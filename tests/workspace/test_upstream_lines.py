"""What the images of the kelvin_benchmark_* macros give to upstream's scripts and hosts."""

import re
from pathlib import Path

import pytest

import kbench
from support import cli

pytestmark = pytest.mark.slow


def build_as_the_macros_do(model, target, iterations, profile=False):
    defines = [f"-DITERATIONS={iterations}", f"-DPROFILE={int(profile)}", "-DBENCHMARK_NAME=net"]
    places = ["--output=image", "--elf=net.elf", "--bin=net.bin", f"--target={target}"]
    done = cli("bazel-action", "build", "--mimics-upstream", *defines, *places, model)
    assert done.returncode == 0, done.stderr
    return Path("image")


def test_the_totals_are_in_upstreams_words_and_both_parsers_read_them(dense):
    result = kbench.run(build_as_the_macros_do(dense, "kelvin", 3), runner="cyclesim")
    lines, total = Path(result.log).read_text().splitlines(), sum(result.iterations)
    theirs = [line for line in lines if line.startswith("INFO |")]
    assert theirs == [
        "INFO |========== Begin Benchmark (net) ==========",
        "INFO |Iterations: 3",
        f"INFO |Total Cycles: : {total:#018x}",
        f"INFO |Average Cycles per Iteration: : {total // 3:#018x}",
        "INFO |========== End Benchmark ==========",
    ]
    assert result.outputs == "match"
    assert kbench.parse(result.log).iterations == result.iterations
    Path("theirs.log").write_text("\n".join(theirs) + "\n")
    assert kbench.parse("theirs.log").cycles == total // 3


@pytest.mark.parametrize("iterations", [1, 2])
def test_the_header_flips_for_each_timed_inference_and_claims_no_match(dense, iterations):
    build_as_the_macros_do(dense, "fpga", iterations)
    done = cli("sim", "net.elf", "--target=fpga", "--print=_ret:6")
    status, count, _, _, mismatches, toggle = map(int, done.stdout.split())
    assert (status, count, toggle) == (0, iterations, iterations % 2)
    assert mismatches % 2**32 == 0xFFFF_FFFF


def test_a_device_with_a_clock_gives_its_wall_time(dense):
    Path("board.toml").write_text('format_version = 1\nbase = "fpga"\nclock_hz = 2_000_000\n')
    image = build_as_the_macros_do(dense, "board.toml", 2, profile=True)
    result = kbench.run(image, runner="cyclesim")
    log = Path(result.log).read_text()
    whole, each = (int(value, 16) for value in re.findall(r"Wall time.*\(us\): (\w+)", log))
    assert each == whole // 2
    assert whole > (result.setup_cycles + result.first_cycles + sum(result.iterations)) / 2
    assert log.index("Begin Benchmark") < log.index('"Event"') < log.index("Total Cycles")
    assert [op.cycles for op in kbench.parse(result.log).ops] == [op.cycles for op in result.ops]
