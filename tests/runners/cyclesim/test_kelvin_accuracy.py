"""kelvin-timed against the programs that were measured on Kelvin's RTL."""

import pytest

from kelvin_accuracy import archived, ending_of, replay_cases, replay_images, replay_instructions
from support import assert_refused, cli

pytestmark = pytest.mark.slow


def test_every_instruction_gives_the_rtls_bytes():
    tests = replay_instructions()
    assert len(tests) == 2784
    assert [instruction for instruction, is_same in tests if not is_same] == []


@pytest.mark.parametrize("name", ["hang_vst", "hang_vsraqs_vst"])
def test_a_deadlock_stops_the_run(name):
    assert "deadlock" in ending_of(name)


def test_the_near_miss_halts():
    assert ending_of("near_miss").startswith("halts after")


def test_kernels_are_within_1_percent_and_nearly_all_micro_cases_within_2():
    counts = replay_cases()
    kernels = [count for count in counts if count.group.endswith("kernels")]
    assert len(kernels) == 30 * 4
    assert [count for count in kernels if abs(count.error) > 0.01] == []
    assert [count for count in counts if not count.has_right_output] == []
    micro = [(count.name.split(",")[0], count.error) for count in counts if count not in kernels]
    assert len(dict(micro)) == 174
    assert len({name for name, error in micro if abs(error) > 0.02}) <= 0.03 * 174


@pytest.mark.usefixtures("shared")
def test_images_are_within_1_percent():
    counts = replay_images()
    assert len(counts) == 26
    assert [count for count in counts if abs(count.error) > 0.01] == []


def test_print_takes_an_address():
    sim = ("sim", archived("elf/empty.elf"), "--target", "kelvin-timed")
    requests = ("result:2", "0x10000:2", "65536:2", "0x10004")
    by_name, *others = cli(*sim, *(f"--print={each}" for each in requests)).stdout.splitlines()
    assert others == [by_name, by_name, by_name.split()[1]]
    assert_refused(cli(*sim, "--print", "0x3ffffc:2"), 2, "runs past")
    assert_refused(cli(*sim, "--print", "0xg:2"), 2, "no symbol")
