"""The gates on outputs and sizes, and a policy for each model."""

import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.model.source import find_model
from kbench.reports.formats.markdown_comparison import format_markdown
from kbench.result.build_facts import InputInfo, ModelInfo
from kbench.result.record import OutputValue
from support import assert_refused, cli
from support.made_results import made, op

SCORES = OutputValue(name="scores", dtype="int8", shape=(1, 3), crc32=1, values=(1, 2, 3))
OTHER = (replace(SCORES, crc32=2, values=(1, 9, 0)),)
SECTIONS = {".text": 900, ".rodata": 100, ".weights": 1000}
BASE = made(
    op("ADD", 1000),
    outputs="match",
    output_values=(SCORES,),
    input=InputInfo("in.npy", "1"),
    sections=SECTIONS,
)
SLOW = {"cycles": 2000, "ops": made(op("ADD", 2000)).ops}


@pytest.mark.parametrize(
    ("changes", "limits", "words"),
    [
        ({"outputs": "unchecked", "cycles": 100}, {"fail_above": 0}, "NEW are unchecked"),
        ({"output_values": OTHER}, {"fail_above": 0}, None),
        ({"output_values": OTHER}, {"fail_output_change": True}, "2 of 3 elements, by up to 7"),
        ({"output_values": (SCORES,) * 2}, {"fail_output_change": True}, "NEW has 2"),
        ({"output_values": (replace(SCORES, name="x"),)}, {"fail_output_change": True}, None),
        ({"measure": "cycles", "warmup": 5}, {"fail_output_change": True}, None),
        ({"sections": SECTIONS | {".text": 910}}, {"fail_code_above": 1}, None),
        ({"sections": SECTIONS | {".text": 911}}, {"fail_code_above": 1}, "the code grew"),
        ({"sections": SECTIONS | {".weights": 5300}}, {"fail_code_above": 0}, None),
        ({"sections": SECTIONS | {".weights": 5300}}, {"fail_weights_above": 9}, "5,300 bytes"),
    ],
)
def test_a_gate(changes, limits, words):
    outcome = kbench.compare(BASE, replace(BASE, **changes), **limits)
    assert outcome.passed is (words is None)
    assert words is None or words in outcome.failures[0]


@pytest.mark.parametrize(
    ("changes", "limit", "words"),
    [
        ({"output_values": ()}, "fail_output_change", "NEW does not record its outputs"),
        ({"input": InputInfo("in.npy", "2")}, "fail_output_change", "the inputs differ"),
        ({"output_values": OTHER, "warmup": 3}, "fail_output_change", "2 inferences and NEW 4"),
        ({"sections": {}}, "fail_code_above", "NEW does not give the sizes"),
        ({"sections": {}}, "fail_weights_above", "NEW does not give the sizes"),
    ],
)
def test_what_cannot_be_answered_is_refused(changes, limit, words):
    with pytest.raises(kbench.InputError, match=words):
        kbench.compare(BASE, replace(BASE, **changes), **{limit: 1})


def test_the_ticks_of_a_slower_timer_do_not_pass_for_a_gain():
    base = made(op("ADD", 1000), measure="ticks", timer_hz=1_000_000)
    with pytest.raises(kbench.InputError, match="1,000,000 Hz and NEW at 32,768 Hz"):
        kbench.compare(base, made(op("ADD", 99), measure="ticks", timer_hz=32_768), fail_above=0)
    assert kbench.compare(base, base, fail_above=0).passed


@pytest.mark.slow
def test_zeroed_weights_match_the_interpreter_and_fail_the_gate(dense):
    base = kbench.run(dense)
    weights = find_model(dense).read().main.operators[0].inputs[1]
    raw = bytes(weights.data)
    Path("zeroed.tflite").write_bytes(dense.read_bytes().replace(raw, bytes(len(raw))))
    new = kbench.run("zeroed.tflite")
    assert (base.outputs, new.outputs) == ("match", "match")
    [failure] = kbench.compare(base, new, fail_output_change=True, fail_weights_above=0).failures
    assert "changed on the same input" in failure


def folders(**changes):
    """Five models, of which the first is changed."""
    for name in "abcde":
        result = replace(BASE, model=ModelInfo(name, name * 64), notes=("A note.",))
        result.save(f"base/{name}.json")
        newer = replace(result, tools={"spike": "2"}, compiler="gcc")
        replace(newer, **changes if name == "a" else {}).save(f"new/{name}.json")


def gate(policy, **limits):
    Path("policy.toml").write_text(policy)
    return kbench.compare("base", "new", policy="policy.toml", **limits)


def test_unchanged_models_take_a_line_each_and_changed_outputs_are_told():
    folders()
    text = format_markdown(kbench.compare("base", "new", fail_above=0, fail_op_above=0))
    assert len(text.splitlines()) == 5 + 8
    folders(output_values=OTHER)
    assert "The outputs changed on the same input" in format_markdown(kbench.compare("base", "new"))


def test_a_model_has_its_own_limits():
    folders(**SLOW)
    assert gate("[[limit]]\nmodel = 'a'\nfail_above = 100", fail_above=0).passed
    assert not gate("[[limit]]\nmodel = 'b'\nfail_above = 100", fail_above=0).passed
    assert not gate("[[limit]]\nmodel = 'a'\nfail_arena_above = 1", fail_above=0).passed
    assert not gate("models = []\n[[limit]]\nrunner = ['spike']\nfail_above = 99").passed


@pytest.mark.parametrize(
    ("changes", "keys", "passed"),
    [
        (SLOW, "cycles = '2k'", True),
        (SLOW, "cycles = 1999", False),
        (SLOW, "cycles = 2000\nbase_cycles = 1000", True),
        (SLOW, "cycles = 2000\nbase_cycles = 1500", False),
        (SLOW, "arena = 5000", False),
        (SLOW | {"arena_bytes": 1001}, "cycles = 2000", False),
        (SLOW | {"outputs": "mismatch"}, "cycles = 2000\nunchecked = true", False),
        ({"outputs": "unchecked"}, "unchecked = true", True),
    ],
)
def test_only_the_change_that_is_meant_is_accepted(changes, keys, passed):
    folders(**changes)
    limits = {"fail_above": 0, "fail_op_above": 0, "fail_arena_above": 0}
    outcome = gate(f"[[accept]]\nmodel = 'a'\nreason = 'more accurate'\n{keys}", **limits)
    assert outcome.passed is passed
    if passed:
        assert "accepted because: more accurate" in format_markdown(outcome)
        assert json.loads(outcome.to_json())["pairs"][0]["checks"][0]["status"] == "accepted"


def test_new_outputs_are_accepted_by_their_digest_and_a_spent_table_is_warned_of():
    folders(output_values=OTHER)
    command = "compare", "base", "new", "--fail-output-change"
    done = cli(*command)
    assert_refused(done, 1, "a.json: the outputs changed")
    digest = re.search(r"digest (\w+)", done.stderr)[1]
    policy = f"[[accept]]\nmodel = 'a'\nreason = 'retrained'\noutputs = '{digest}'"
    assert gate(policy, fail_output_change=True).passed
    folders(output_values=(replace(SCORES, crc32=3),))
    done = cli(*command, "--policy", "policy.toml")
    assert done.returncode == 1 and "for model a excused nothing" in done.stderr


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ("", "sets no limit"),
        ("[[limits]]", "unknown field"),
        ("[[limit]]\nmodel = 'z'\nfail_above = 1", "model z fits no result"),
        ("[[limit]]\nfail_abve = 1", "no key `fail_abve`"),
        ("[[limit]]\nmodel = 'a'", "has no limit"),
        ("[[limit]]\nfail_above = [1]", "percentage"),
        ("[[accept]]\nmodel = 'a'\ncycles = 1", "`reason`"),
        ("[[accept]]\nmodel = 'a'\nreason = 'why'", "accepts nothing"),
    ],
)
def test_a_bad_policy_is_refused(policy, words):
    folders()
    with pytest.raises(kbench.InputError, match=words):
        gate(policy)


@pytest.mark.slow
def test_a_part_of_the_model_does_not_pass_for_a_gain(dense):
    whole, part = kbench.run(dense), kbench.run(dense, only="0")
    with pytest.raises(kbench.InputError, match="different parts of the model"):
        kbench.compare(whole, part, fail_above=0)
