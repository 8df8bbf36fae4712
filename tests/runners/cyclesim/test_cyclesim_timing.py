"""The timing model against the cycles that the same programs took on the RTL."""

import pytest

from kbench.builder.elf import Elf
from rtl_programs import program, rows, self_timed
from support import ROOT
from timing_accuracy import replay_operators, replay_programs, tables

pytestmark = pytest.mark.slow


def misses(replays, words, tolerance):
    chosen = [each for each in replays if words in each.group]
    assert chosen
    return {each.label: f"{each.error:+.2%}" for each in chosen if abs(each.error) > tolerance}


def test_the_model_is_as_close_to_the_rtl_as_the_manual_says():
    programs, operators = replay_programs(), list(replay_operators())
    assert {each.label: each.model_facts for each in programs} == {
        each.label: each.rtl_facts for each in programs
    }
    assert misses(programs, "kernels", 0) == {}
    assert misses(programs, "first set", 0.02) == {}
    second = [each for each in programs if "second set" in each.group]
    assert len(misses(second, "", 0.02)) <= 0.05 * len(second)
    assert misses(operators, "in the ITCM", 0.01) == {}
    assert misses(operators, "on the bus", 0.02) == {}
    for table in tables([*programs, *operators]):
        assert f"\n\n{table}\n\n" in (ROOT / "docs/reference/figures.md").read_text()


def test_the_sources_give_the_very_programs_that_were_measured(shared):
    for row in rows("programs.csv")[::8]:
        measured = shared / "timing/coralnpu" / row["set"] / "elf" / f"{row['program']}.elf"
        assert Elf(program(row["set"], row["program"])).segments() == Elf(measured).segments()


@pytest.mark.parametrize(
    ("case", "change", "factor"),
    [
        ("v_vadd_e8m8", "vector.alus=1", 2),
        ("v_vadd_e8m8", "vector.dispatch_width=1", 2),
        ("v_vadd_e8m8", "vector.read_ports=3", 2),
        ("v_vadd_e8m8", "vector.multipliers=1", 1),
        ("v_vwmul_e8m4", "vector.multipliers=1", 2),
        ("v_vmacc_dep_e32m1", "vector_latency.multiply=12", 3),
    ],
)
def test_a_vector_parameter_slows_what_depends_on_it(case, change, factor):
    def cycles(*timing):
        return self_timed("cases", case, timing)[0]

    assert cycles(change) == pytest.approx(factor * cycles(), rel=0.03)
