"""Published models, against Google's interpreter and against what real TFLM costs."""

import csv

import pytest

import kbench
from support import REAL_MODELS, assert_refused, cli

FIELD = ("dtln_float", "mobilenet_keras", "people_flow", "rnnoise", "speaker_id")
REFUSED = {
    "refused/kws_hybrid": ["hybrid model"],
    "refused/person_detect_vela": ["ethos-u", "operator 0"],
}


@pytest.mark.parametrize("name", [*(name for name in REAL_MODELS if name not in REFUSED), *FIELD])
@pytest.mark.slow
def test_matches_the_oracle_and_predicts_tflm(shared, name):
    folder, baselines = ("field", "field") if name in FIELD else ("models", "baselines")
    result = kbench.run(shared / folder / f"{name}.tflite", profile=True)
    assert result.outputs == "match", result.outputs_reason
    with (shared / baselines / "tflm-rv32im.csv").open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["model"] == f"{name}.tflite"]
    total, *counts = (int(row["instructions"]) for row in rows)
    assert [op.op for op in result.ops] == [row["op"] for row in rows[1:]]
    if total > 100_000:
        assert result.cycles == pytest.approx(total, rel=0.05 if total > 1_000_000 else 0.1)
    elif result.ops[0].inputs[0].dtype == "float32":
        return  # soft float skips zeros, so a tiny model's cost turns on its random input
    for op, count in zip(result.ops, counts, strict=True):
        if count > 10_000:
            assert op.cycles == pytest.approx(count, rel=0.15), op


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_by_name(shared, name):
    assert_refused(cli("run", shared / "models" / f"{name}.tflite"), 2, *REFUSED[name])


def test_a_signature_that_needs_what_tflm_lacks_is_refused(shared):
    done = cli("run", shared / "models/refused/lyra_quantizer.tflite", "--signature", "encode")
    assert_refused(done, 2, "TFLM itself cannot run", "ONE_HOT")
