"""The simulator's engine, on jobs written by hand, in a build that has more cores."""

import struct
import subprocess
from pathlib import Path

import pytest

from kbench.runners.cyclesim.job import read_outcome
from support.toy_cores import simulator_with_toy_cores

pytestmark = pytest.mark.slow

A0 = 10
LI_A0_7, ADD_1_TO_A0, SQUARE_A0 = 0x00700513, 0x00150513, 0x0005050B
READ_MCYCLE, MPAUSE = 0xB0002073, 0x08000073
TOY = ("core toy", "parameter latency.square 5")


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    return simulator_with_toy_cores(tmp_path_factory.getbasetemp())


def run(simulator, words, *lines, at=0, region="0 0x200000", is_itcm=False):
    Path("code").write_bytes(struct.pack(f"<{len(words)}I", *words))
    job = [f"region {region} 0 0 {is_itcm:d}", f"load {at} code", f"entry {at}", *lines]
    Path("job").write_text("\n".join(job))
    return subprocess.run([simulator, "job", "outcome"], capture_output=True, text=True, timeout=60)


def test_a_new_folder_gives_a_core_with_its_own_instruction_and_stall(simulator):
    run(simulator, [LI_A0_7, SQUARE_A0, READ_MCYCLE, MPAUSE], *TOY, "trace 0 trace")
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.registers["x"][A0], outcome.cycles) == ("mpause", 49, 7)
    assert {"spent square 4", "mix multiply 1"} <= set(Path("trace").read_text().splitlines())


def test_an_instruction_is_only_its_cores(simulator):
    run(simulator, [LI_A0_7, SQUARE_A0, MPAUSE])
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.pc) == ("illegal", 4)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["core absent"], "there is no core absent"),
        (["core toy"], "the job lacks a parameter"),
        (["core toy", "parameter latency.square 0"], "latency.square must be from 1 to 100"),
        ([*TOY, "parameter fetch.flush 4"], "there is no parameter fetch.flush"),
        (["parameter fetch.flush 4"], "there is no parameter fetch.flush"),
    ],
)
def test_a_job_must_fit_its_core(simulator, lines, message):
    done = run(simulator, [MPAUSE], *lines)
    assert (done.returncode, done.stderr) == (2, f"cyclesim: {message}\n")


def test_code_runs_across_decoded_pages_and_faults_at_its_regions_end(simulator):
    run(simulator, [LI_A0_7, ADD_1_TO_A0, ADD_1_TO_A0], at=0xFFFFC, region="0xFFFFA 16")
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.pc, outcome.registers["x"][A0]) == ("fetch-fault", 0x100008, 9)
