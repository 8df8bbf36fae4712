import json
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

import kbench
from kbench.advice import builds, search
from kbench.advice.forms import FORMS
from kbench.advice.target_files import save_resized
from kbench.advice.tasks import Task, read_tasks
from kbench.advice.trials import Bench, Measured, Trial
from kbench.advice.verdict import judge
from kbench.base.resources import bundled_targets
from kbench.comparison.budgets import overruns
from kbench.config.options import ADVISE
from kbench.config.settings import settle
from kbench.runtimes.catalog import with_runtime
from kbench.target.loader import load_target
from kbench.target.placement import RegionUse
from support import dense_graph, save_model


def counted(cycles, **facts):
    return kbench.Result(format_version=1, measure="cycles", cycles=cycles, **facts)


def measured(cycles, rate, weights):
    sections = {".weights": weights, ".stack": 1000, ".log": 5000}
    result = counted(cycles, memory=(RegionUse("ram", 2**22, sections),))
    return Measured(Trial(Task("m", "m", Fraction(rate)), "m", {}), result)


def test_rates_are_frequencies_or_periods():
    Path("a@2x.tflite").write_bytes(b"....TFL3")
    tasks = read_tasks(["kws@50Hz", "kws@20ms", "a@2x.tflite", "a@2x.tflite@1.5kHz"])
    assert [task.rate for task in tasks] == [50, 50, None, 1500]
    assert len({task.label for task in tasks}) == 4
    for rate in ("50", "0Hz", "0ms", "", "0x10", "-1Hz"):
        with pytest.raises(kbench.InputError, match="50Hz or 20ms"):
            read_tasks([f"kws@{rate}"])


@pytest.mark.parametrize("over", [0, 1])
def test_the_verdict_turns_at_the_last_cycle_and_the_last_byte(over):
    runs = [measured(1000, 50, 2**21), measured(5000 + over, 10, 2**21 - 1000 + over)]
    verdict = judge(runs, load_target("kelvin"), 100_000.0)
    assert verdict.least_clock_hz == 100_000 + 10 * over
    assert verdict.keeps_up == verdict.fits == (not over)


@pytest.mark.parametrize("is_on", [True, False])
def test_a_command_with_a_switch_can_be_given_to_kbench(is_on):
    from kbench.cli import cli

    verb, *words = Trial(Task("m", "m", None), "m", {"checksums_only": is_on}).command
    assert cli.commands[verb].make_context(verb, words).params["checksums_only"] is is_on


def test_other_kernels_are_tried_on_the_same_runtime(monkeypatch):
    monkeypatch.setenv("KBENCH_TFLM_LIB", "libtflm.a")
    monkeypatch.setenv("KBENCH_TFLM_INCLUDE", "include")

    def options(trial):
        return with_runtime(settle(trial.arguments, ADVISE)).build

    given, chip = Trial(Task("m", "m", None), "m", {}), load_target("coralnpu")
    setup = SimpleNamespace(options=options(given), runner="cyclesim", target=chip)
    now = builds.Situation(SimpleNamespace(trial=given, setup=setup), [], chip, None)
    [tried] = map(options, builds.kernel_sets(now))
    assert (setup.options.runtime, tried.runtime, tried.kernels) == ("tflm", "tflm", "rvv")


def test_a_deadline_is_exact_and_needs_a_unit_and_a_clock():
    gates = settle({"deadline": "0.3ms"}, ["deadline"]).gates
    assert overruns(counted(30_000, clock_hz=1e8), gates) == []
    assert "--deadline is 0.3 ms" in overruns(counted(30_001, clock_hz=1e8), gates)[0]
    with pytest.raises(kbench.InputError, match="--clock"):
        overruns(counted(1), gates)
    with pytest.raises(kbench.InputError, match="20ms"):
        settle({"deadline": 20}, ["deadline"])


@pytest.mark.parametrize("name", bundled_targets())
def test_a_saved_target_is_the_same_target(name):
    target = load_target(name)
    assert load_target(save_resized(target, {}, "same", Bench(Path(), None, None))) == target


@pytest.mark.slow
def test_each_command_gives_its_count_and_a_faulty_change_is_never_advised(monkeypatch):
    from kbench.cli import cli

    model = save_model([dense_graph(layers=1, width=64)], Path("a <b>.tflite"))
    options = {"target": "coralnpu", "weights_in": "extmem", "timing": {"extmem.wait_states": 1}}
    monkeypatch.setattr(search.builds, "_LEVELS", ())  # to spare runs
    advice = kbench.advise(f"{model}@1ms", clock="10MHz", report="a.html", **options)
    changes = [each.change for each in advice.suggestions]
    assert "use the rvv kernels" in changes and changes[0].startswith("spread the weights")
    assert advice.together.models[0].cycles == advice.suggestions[0].cycles
    assert advice.verdict.load == pytest.approx(advice.verdict.models[0].cycles / 10_000)
    assert advice.hardware
    for each in (*advice.verdict.models, *advice.suggestions, *advice.hardware):
        assert cli([*each.command, "--json", "r.json"], standalone_mode=False) == 0
        assert json.loads(Path("r.json").read_text())["cycles"] == each.cycles
    assert all("use the rvv kernels" in form(advice) for form in FORMS.values())
    assert "a <b>" not in Path("a.html").read_text()

    real = Bench.measure
    too_big = (RegionUse("dtcm", 2**20, {".weights": 2**21}),)
    for fault in ({"outputs": "mismatch"}, {"memory": too_big}):

        def faulty(bench, stage, trials, fault=fault):
            damage = fault if stage == "kernels" else {}
            runs = real(bench, stage, trials)
            return [Measured(r.trial, msgspec.structs.replace(r.result, **damage)) for r in runs]

        with monkeypatch.context() as patch:
            patch.setattr(Bench, "measure", faulty)
            for family in ("rewritten", "chips"):
                patch.setattr(search, family, lambda _: ())
            patch.setattr(search.builds, "placements", lambda _: ())
            spoilt = kbench.advise(model, report="a.html", **options)
        assert (spoilt.suggestions, spoilt.together) == ((), None)
        assert [each.change for each in spoilt.rejected] == ["use the rvv kernels"]
