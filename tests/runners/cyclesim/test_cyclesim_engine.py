"""The simulator's engine, on jobs written by hand, in a build that has more cores."""

import select
import struct
import subprocess
from pathlib import Path

import pytest

from kbench.runners.cyclesim.job import read_outcome
from support.toy_cores import simulator_with_toy_cores

pytestmark = pytest.mark.slow

A0 = 10
LI_A0_7, ADD_1_TO_A0, SQUARE_A0 = 0x00700513, 0x00150513, 0x0005050B
STORE_A0_AT_64, READ_MCYCLE, MPAUSE = 0x04A02023, 0xB0002073, 0x08000073
LOOPS = ("loop blocks", "loop plain")
TOY = ("core toy", "parameter latency.square 5")


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    return simulator_with_toy_cores(tmp_path_factory.getbasetemp())


def write_job(words, *lines, at=0, region="0 0x200000", is_itcm=False):
    Path("code").write_bytes(struct.pack(f"<{len(words)}I", *words))
    job = [f"region {region} 0 0 {is_itcm:d}", f"load {at} code", f"entry {at}", *lines]
    Path("job").write_text("\n".join(job))


def run(simulator, words, *lines, **options):
    write_job(words, *lines, **options)
    return subprocess.run([simulator, "job", "outcome"], capture_output=True, text=True, timeout=60)


def test_a_new_file_gives_a_core_with_its_own_instruction_and_stall(simulator):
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
        (["loop absent"], "there is no loop absent"),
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


@pytest.mark.parametrize("loop", LOOPS)
def test_a_store_to_the_itcm_faults_in_mid_block_and_changes_nothing(simulator, loop):
    words = [LI_A0_7, STORE_A0_AT_64, ADD_1_TO_A0, MPAUSE]
    run(simulator, words, loop, "dump 64 1", is_itcm=True)
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.pc, outcome.address) == ("store-fault", 4, 64)
    assert (outcome.instructions, outcome.cycles) == (1, 1)
    assert (outcome.registers["x"][A0], outcome.dumps) == (7, ((0,),))


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize(
    ("extensions", "ending"), [([], ("fetch-fault", 6, 1)), (["extension zca"], ("ebreak", 10, 3))]
)
def test_only_compressed_code_can_be_at_a_halfword(simulator, loop, extensions, ending):
    jump_6, c_nop, c_ebreak = 0x0060006F, 0x0001, 0x9002
    run(simulator, [jump_6, c_nop << 16, c_ebreak << 16 | c_nop], loop, *extensions, region="0 12")
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.pc, outcome.instructions) == ending


@pytest.mark.parametrize("loop", LOOPS)
def test_code_that_has_run_is_read_again_after_fence_i(simulator, loop):
    load_a1_from_20, store_a1_at_0, fence_i, jump_to_0 = 0x01402583, 0x00B02023, 0x100F, 0x67
    run(simulator, [ADD_1_TO_A0, load_a1_from_20, store_a1_at_0, fence_i, jump_to_0, MPAUSE], loop)
    outcome = read_outcome(Path())
    assert (outcome.stop, outcome.pc, outcome.instructions) == ("mpause", 0, 5)


@pytest.mark.parametrize("loop", LOOPS)
def test_the_log_streams_from_a_program_that_never_ends(simulator, loop):
    spin = 0x6F
    words = [LI_A0_7, STORE_A0_AT_64, spin, *[0] * 14, *struct.unpack("<2I", b"running.")]
    write_job(words, loop, "log 64 8")
    with subprocess.Popen([simulator, "job", "outcome"], stdout=subprocess.PIPE) as child:
        try:
            assert select.select([child.stdout], [], [], 60)[0]
            assert child.stdout.read(7) == b"running"
        finally:
            child.kill()


def test_an_audit_finds_a_field_that_is_not_listed(simulator):
    done = run(simulator, [LI_A0_7, SQUARE_A0, MPAUSE], "core forgetful", TOY[1], "audit")
    assert done.returncode == 2
    assert "VisitState does not list what Step changed" in done.stderr
