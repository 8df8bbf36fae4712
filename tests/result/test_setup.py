"""The set-up and its views, and what is stamped beside it."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from support import assert_refused, cli
from support.knob import knob_kernel

pytestmark = pytest.mark.slow


def differences(base, new):
    found = json.loads(kbench.compare(base, new).to_json())["pairs"][0]["setup"]
    return {each["name"]: (each["base"], each["new"]) for each in found}


def on_target(model, keys, **options):
    Path("soc.toml").write_text(f'base = "coralnpu"\n{keys}')
    return kbench.run(model, target="soc.toml", **options)


def test_two_target_files_of_one_name_differ_in_their_keys(dense):
    base = on_target(dense, "", kernels="rvv")
    new = on_target(dense, "vlen = 256\nstack_bytes = 4096\ndescription = 'x'", kernels="rvv")
    assert differences(base, new) == {"vlen": ("128", "256"), "stack_bytes": ("16384", "4096")}


def test_an_edit_to_a_kernel_is_a_difference_and_a_move_is_none(dense):
    path = knob_kernel(dense, "#define TURNS 1")
    kbench.run(dense, kernels="mine").save("base.json")
    shutil.copytree("mine", "elsewhere/mine")
    kbench.run(dense, kernels="elsewhere/mine").save("moved.json")
    assert "The set-up is the same." in cli("compare", "base.json", "moved.json").stdout

    path.write_text(path.read_text().replace("TURNS 1", "TURNS 2"))
    [(name, sides)] = differences("base.json", kbench.run(dense, kernels="mine")).items()
    assert name == "sources" and all(side.startswith(path.name) for side in sides)


def test_what_an_old_result_did_not_record_is_not_a_difference(dense):
    new = kbench.run(dense, arena=4096)
    replace(new, setup=None).save("old.json")
    new.save("new.json")
    assert differences("old.json", new) == {}
    assert "No difference is known" in cli("compare", "old.json", "new.json").stdout
    assert differences(kbench.run(dense), new) == {"arena": ("(none)", "4096")}


def test_results_pair_by_their_set_up_across_an_edit(dense):
    path = knob_kernel(dense, "#define TURNS 1")
    for folder, names in (("base", "ab"), ("new", "zy")):
        for name, alu in zip(names, (1, 3), strict=True):
            result = kbench.run(
                dense, target="coralnpu", kernels="mine", timing={"latency.alu": alu}
            )
            result.save(f"{folder}/{name}.json")
        path.write_text(path.read_text().replace("TURNS 1", "TURNS 2"))
    pairs = json.loads(kbench.compare("base", "new").to_json())["pairs"]
    assert [(pair["base"], pair["new"]) for pair in pairs] == [
        ("a.json", "z.json"),
        ("b.json", "y.json"),
    ]


def test_a_folder_takes_the_options_that_it_was_built_with_and_no_others(dense):
    Path("soc.toml").write_text('base = "iss"\nstack_bytes = 4096')
    Path("in.bin").write_bytes(bytes(16))
    kernel = knob_kernel(dense, "#define TURNS 1")
    options = {"target": "soc.toml", "isa": "rv32im_zbb", "input": "in.bin", "kernels": "mine"}
    image = kbench.build(dense, **options, repeat=2)
    assert kbench.run(image, **options, repeat=2).outputs == "match"
    assert kbench.run(image.folder, target="soc.toml").outputs == "match"

    Path("soc.toml").write_text('base = "iss"')
    Path("in.bin").write_bytes(bytes([1] * 16))
    kernel.write_text(kernel.read_text() + "\n")
    for name, value in (options | {"isa": "rv32im"}).items():
        assert_refused(cli("run", image.folder, f"--{name}={value}"), 2, f"not with this --{name}")


def test_operators_alone_take_their_own_result_as_expected(dense):
    kbench.run(dense, profile=True, only=1).save("one.json")
    done = cli("run", dense, "--profile", "--only=1", "--expect=one.json")
    assert (done.returncode, "1 FULLY_CONNECTED" in done.stdout) == (0, True)
    assert_refused(
        cli("run", dense, "--profile", "--only=0", "--expect=one.json"), 2, "another model"
    )


def test_python_has_the_gates(dense):
    counted = kbench.run(dense, profile=True, max_cycles="1M", max_arena="1KiB")
    assert counted.failures == ()
    counted.save("counted.json")
    gates = {"max_cycles": 10, "require_kernels": "rvv", "expect": "counted.json"}
    timed = kbench.run(dense, profile=True, **gates)
    assert [failure[:15] for failure in timed.failures] == ["over budget: on", "the kernels are"]
    assert (timed.expectation.ratio, timed.expectation.operator_ratios) == (1, (1, 1, 1))
    assert len(kbench.parse(counted.log, max_cycles=10).failures) == 1


def test_a_model_may_be_bytes_and_a_result_prints_briefly(dense):
    result = kbench.run(dense.read_bytes(), profile=True)
    assert result.ops == kbench.run(dense, profile=True).ops
    assert repr(result) == (
        f"<Result of model on iss: {result.cycles:,} instructions, 3 operators, outputs match>"
    )
    assert kbench.parse(result.log, bytearray(dense.read_bytes())).ops[0].macs == 256
    for other in (result.ops, kbench.compare(result, result), kbench.build(dense)):
        assert len(repr(other)) < 250
    with pytest.raises(kbench.InputError, match="not a TFLite file"):
        kbench.run(b"kws")


def test_a_cached_result_is_stamped_afresh(dense, caplog):
    def commit(branch):
        for words in (f"checkout -qb {branch}", "commit -q --allow-empty -m x"):
            subprocess.run(f"git -c user.name=a -c user.email=a@b {words}".split(), check=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()

    assert kbench.run(dense).provenance.commit is None
    subprocess.run(["git", "init", "-q"], check=True)
    for branch, folder in (("one", "a"), ("two", "a"), ("three", "b")):
        head = commit(branch)
        with caplog.at_level("INFO", "kbench"):
            caplog.clear()
            sweep = kbench.sweep(dense, label={"job": branch}, output=folder)
        assert branch == "one" or "1 already measured" in caplog.text
        stamp = kbench.load(f"{folder}/dense.json").provenance
        assert stamp == sweep.results["dense"].provenance
        assert (stamp.commit, stamp.branch, stamp.labels) == (head, branch, {"job": branch})
        assert datetime.now(UTC) - datetime.fromisoformat(stamp.date) < timedelta(minutes=5)


def test_a_sweep_from_python(dense):
    sweep = kbench.sweep(dense, opt=["2", "0"], max_cycles=kbench.run(dense).cycles)
    assert list(sweep.results) == ["dense-opt_2", "dense-opt_0"]
    [failure] = sweep.failures
    assert not sweep.passed and failure.startswith("dense-opt_0: one inference takes")
