"""Real logs, in every form that people save them in, with and without their models."""

import csv
import json
from pathlib import Path

import pytest

import kbench
from support import assert_refused, cli
from support.saved_logs import FORMS

CAUSES = {
    "arena_too_small.log": "arena too small",
    "missing_op.log": "ONE_HOT",
    "hybrid.log": "hybrid",
    "no_timer.log": "no timer",
    "printf_lu.log": "l modifier",
    "lost_row.log": "row 4 is missing",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_every_log_gives_its_answer(shared, form):
    with (shared / "logs/expected.csv").open() as stream:
        cases = list(csv.DictReader(stream))
    assert len(cases) >= 12
    for case in cases:
        Path("saved.log").write_bytes(FORMS[form]((shared / "logs" / case["log"]).read_text()))
        for model in (None, shared / "models" / case["model"]):
            if case["cycles"] == "error":
                with pytest.raises(kbench.InputError, match=CAUSES.get(case["log"])):
                    kbench.parse("saved.log", model)
                continue
            result = kbench.parse("saved.log", model)
            assert (len(result.ops), result.cycles) == (int(case["ops"]), int(case["cycles"])), case
            assert result.measure == ("instructions" if "kelvin" in case["log"] else "ticks")
            assert result.arena_bytes == (54460 if "three_forms" in case["log"] else None)


def test_a_model_adds_shapes_macs_and_names(shared):
    first = kbench.parse(shared / "logs/kws.log", shared / "models/kws_int8.tflite").ops[0]
    assert (first.macs, first.inputs[0].name, first.outputs[0].shape) == (
        320_000,
        "input_1",
        (1, 25, 5, 64),
    )
    assert first.live_bytes == 490 + 8000


def test_only_a_table_that_nothing_proves_whole_says_so(shared):
    def is_doubted(log, model=None):
        return any("proves" in note for note in kbench.parse(shared / "logs" / log, model).notes)

    assert is_doubted("kws.log")
    assert not is_doubted("kws.log", "kws")
    for log in ("kws_with_warmup.log", "resnet_three_forms.log", "kelvin_sim.log"):
        assert not is_doubted(log)


@pytest.mark.slow
def test_the_command_reads_stdin_and_says_what_it_did(shared):
    text = (shared / "logs/wakeword_with_warmup.log").read_text()
    done = cli("parse", "-", input=text)
    assert "424,904 ticks" in done.stdout
    assert "holds 2 inferences" in done.stdout
    result = json.loads(cli("parse", "-", "--measure", "cycles", "--json", "-", input=text).stdout)
    assert (result["measure"], result["cycles"]) == ("cycles", 424904)
    assert_refused(cli("parse", "-", "--model", "kws", input=text), 2, "another model")
    assert_refused(cli("parse", "nowhere.log"), 2, "nowhere.log")


@pytest.mark.slow
def test_no_real_model_folds_and_each_one_repeated_does(shared):
    tables = {}
    with (shared / "baselines/tflm-rv32im.csv").open() as stream:
        for row in csv.DictReader(stream):
            if row["op"] != "TOTAL":
                tables.setdefault(row["model"], []).append((row["op"], int(row["instructions"])))
    for name, rows in tables.items():
        for repeats in (1, 2, 5):
            lines = (f"{n},{tag},{ticks}\n" for n, (tag, ticks) in enumerate(rows * repeats))
            Path("a.log").write_text('"Event","Tag","Ticks"\n' + "".join(lines))
            for model in (None, shared / "models" / name):
                assert [(op.op, op.cycles) for op in kbench.parse("a.log", model).ops] == rows, name


def test_a_longer_network_of_the_same_type_is_another_model(shared):
    ticks = [746684, 156905, 156922, 156886, 10393, 18664, 156881, 156872, 156803, 782081]
    Path("ad.log").write_text("".join(f"{n},FULLY_CONNECTED,{t}\n" for n, t in enumerate(ticks)))
    with pytest.raises(kbench.InputError, match="another model"):
        kbench.parse("ad.log", shared / "models/hello_world_int8.tflite")
