"""The timing model against the cycles that the same programs took on the RTL."""

import runpy
from statistics import mean

import pytest

from kbench.measurement.simulation import simulate
from support import ROOT

pytestmark = pytest.mark.slow

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "timing_accuracy.py"))
select = SCRIPT["select"]


@pytest.fixture(scope="module")
def cases(shared):
    return shared / "timing" / "coralnpu" / "cases"


@pytest.fixture(scope="module")
def replays(cases):
    return list(SCRIPT["replay"](cases / "cases.csv"))


def misses(replays, tolerance):
    return {r.label: f"{r.error:+.2%}" for r in replays if abs(r.error) > tolerance}


def test_instruction_counts_and_checksums_are_exact(replays):
    assert len({r.name for r in replays}) == 337
    assert {r.label: (r.model.instructions, r.model.checksum) for r in replays} == {
        r.label: (r.rtl.instructions, r.rtl.checksum) for r in replays
    }


def test_every_scalar_kernel_is_within_one_percent(replays):
    kernels = select(replays, kernels=True, vector=False)
    assert any(r.has_waits for r in kernels)
    assert misses(kernels, 0.01) == {}


@pytest.mark.parametrize("vector", [False, True], ids=["scalar", "vector"])
def test_every_micro_case_is_within_two_percent(replays, vector):
    micro = select(replays, kernels=False, vector=vector)
    assert micro
    assert misses(micro, 0.02) == {}


def test_the_vector_kernels_mean_error_is_under_five_percent(replays):
    kernels = select(replays, kernels=True, vector=True)
    assert mean(abs(r.error) for r in kernels) < 0.05, misses(kernels, 0)


def test_the_docs_give_the_present_figures(replays):
    assert SCRIPT["tables"](replays) in (ROOT / "docs" / "timing-accuracy.md").read_text()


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
def test_a_vector_parameter_slows_what_depends_on_it(cases, case, change, factor):
    def cycles(*timing):
        run = simulate(cases / "elf" / f"{case}.elf", "coralnpu-mini", ["result:1"], timing)
        return run.outcome.dumps[0][0]

    assert cycles(change) == pytest.approx(factor * cycles(), rel=0.03)
