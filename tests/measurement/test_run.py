"""The main job, as a user does it."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.builder.elf import Elf
from support import assert_refused, cli, dense_graph, rebuild, save_model

pytestmark = pytest.mark.slow


def test_soundstream_table_fits_80_columns():
    done = cli("run", "--profile", "soundstream", "--json", "result.json")
    assert done.returncode == 0, done.stderr
    result = kbench.load("result.json")
    assert (result.outputs, result.measure, result.runtime) == ("match", "instructions", "builtin")
    assert [op.index for op in result.ops] == list(range(136))
    assert sum(op.macs for op in result.ops) == 1_995_008
    assert max(len(line) for line in done.stdout.splitlines() if not line.startswith("Log")) <= 80
    for op in result.ops:
        assert re.search(rf"^ *{op.index} {op.op} .* {op.cycles:,} ", done.stdout, re.MULTILINE)
    for words in ("Spike counts instructions", "Stand-in", "(no operator)", "Profiler cost"):
        assert words in done.stdout


@pytest.mark.parametrize("name", ["soundstream_decoder", "ad"])
def test_operators_sum_to_the_unprofiled_inference(name):
    profiled, plain = kbench.run(name, profile=True), kbench.run(name, iterations=1)
    assert profiled.outputs == plain.outputs == "match"
    assert sum(op.cycles for op in profiled.ops) == pytest.approx(plain.cycles, rel=0.01)
    # The measured cost of the profiler is all that sets the two apart.
    cost = profiled.profiler_cost.per_operator * len(profiled.ops)
    assert profiled.cycles - plain.cycles == pytest.approx(cost, abs=2 * len(profiled.ops))


def test_two_runs_give_identical_counts(dense):
    first, second = (kbench.run(dense, profile=True, output=name) for name in "ab")
    assert first.log != second.log
    assert (first.ops, first.cycles, first.first_cycles) == (
        second.ops,
        second.cycles,
        second.first_cycles,
    )


def test_json_to_stdout_is_all_of_it(dense):
    done = cli("run", dense, "--iterations", 10, "--json", "-")
    result = json.loads(done.stdout)
    assert result["format_version"] == 1
    assert result["iterations"] == [result["cycles"]] * 10  # so the inputs were restored
    assert (result["ops"], result["outputs"]) == ([], "match")
    assert 0 < result["stack_bytes"] < 1024
    assert result["arena_bytes"] == 32


def test_the_log_holds_tflms_csv_for_one_inference(dense):
    result = kbench.run(dense, profile=True, warmup=3)
    rows = "".join(f"{op.index},{op.op},{op.cycles}\r\n" for op in result.ops)
    assert f'"Event","Tag","Ticks"\r\n{rows}kbench:'.encode() in Path(result.log).read_bytes()
    assert kbench.load(Path(result.log).with_name("result.json")) == result


def test_first_inference_leaves_out_the_checksums():
    result = kbench.run("ad", iterations=1)
    assert 0 <= result.first_cycles - result.cycles < 100 * 10  # the hook, for 10 operators


def test_only_a_profiling_image_has_the_profiler(dense):
    for profile in (False, True):
        image = kbench.build(dense, profile=profile)
        assert f"-DPROFILE={int(profile)}" in image.manifest.flags
        assert any("Profiler" in s.name for s in Elf(image.elf).symbols()) == profile


def test_the_source_branches_on_its_defines(dense):
    image = kbench.build(dense, iterations=2)
    rebuild(image, "build.ninja", "-DITERATIONS=2", "-DITERATIONS=7")
    assert len(kbench.run(image.folder).iterations) == 7
    rebuild(image, "build.ninja", "-DPROFILE=0", "-DPROFILE=1")
    result = kbench.run(image.folder)
    assert (len(result.iterations), len(result.ops), result.outputs) == (1, 3, "match")
    assert "by hand" in result.notes[0]


def test_without_a_warm_up_the_init_subgraph_is_nested():
    result = kbench.run("soundstream", profile=True, warmup=0)
    call = result.ops[0]
    assert (len(result.ops), call.op, len(call.children)) == (136, "CALL_ONCE", 28)
    assert sum(child.cycles for child in call.children) < call.cycles
    assert (result.outputs, result.first_cycles) == ("match", result.cycles)
    assert result.remainder > 0


def test_a_built_folder_runs_elsewhere(dense, tmp_path):
    done = cli("build", "--profile", dense, "-o", "here")
    assert re.search(r"Memory in ram: [\d,]+ of 67,108,864 bytes", done.stdout)
    for name in ("benchmark.cc", "model.cc", "link.ld", "benchmark.elf", "benchmark.bin"):
        assert (tmp_path / "here" / name).stat().st_size
    shutil.move("here", "there")
    dense.unlink()
    assert kbench.run("there").outputs == "match"
    assert_refused(cli("run", "there", "--iterations", 5), 2, "already built", "--iterations")


def test_only_a_change_rebuilds(dense):
    def stamp(**options):
        return kbench.build(dense, output="out", **options).elf.stat().st_mtime_ns

    first = stamp()
    assert stamp() == first
    save_model([dense_graph(layers=3)], dense)
    second = stamp()
    assert second != first
    Path("out/benchmark.elf").write_bytes(b"")
    assert stamp() != second
    assert len(kbench.run(dense, output="out", profile=True).ops) == 4


def test_concurrent_runs_share_a_folder_and_a_cache(dense):
    def run(count):
        return cli("run", dense, "-o", "out", "--iterations", count, "--json", "-")

    with ThreadPoolExecutor(3) as pool:
        for count, done in zip((1, 2, 3), pool.map(run, (1, 2, 3)), strict=True):
            assert len(json.loads(done.stdout)["iterations"]) == count


def test_hostile_names_stay_text(tmp_path):
    folder = tmp_path / 'it\'s a "café" $HOME; #1'
    folder.mkdir()
    names = ('a */ "b"\n#error\\', "\x1b[31m[bold]??/")
    model = save_model([dense_graph(names=names)], folder / "mö del\"'%s\\.tflite")
    done = cli("run", "--profile", model, "-o", folder / "out: x", "--json", folder / "r.json")
    assert done.returncode == 0, done.stderr
    result = kbench.load(folder / "r.json")
    assert (result.model.name, result.ops[0].inputs[0].name) == ("mö del\"'%s\\", names[0])
    assert "\x1b" not in done.stdout


def test_an_ascii_terminal_gets_an_ascii_table(dense):
    done = cli("run", "--profile", dense, env={"PYTHONIOENCODING": "ascii"})
    assert "###" in done.stdout
    assert "\\u" not in done.stdout


def test_each_kind_of_input_file_feeds_the_same_values(dense):
    values = np.arange(-8, 8, dtype=np.int8).reshape(1, 16)
    np.save("a.npy", values)
    np.save("wide.npy", values.astype(">i8").ravel())
    np.savez("b.npz", input=values)
    values.tofile("c.raw")
    for name in ("a.npy", "wide.npy", "b.npz", "c.raw"):
        image = kbench.build(dense, input=name)
        assert (image.folder / "inputs.bin").read_bytes() == values.tobytes()
    result = kbench.run(image)
    assert (result.outputs, result.input.source) == ("match", "c.raw")


def test_outputs_are_unchecked_where_the_oracle_is_missing_or_crashes(dense, tmp_path, monkeypatch):
    fakes = {"raise ModuleNotFoundError": "not installed", "import os; os.abort()": "crashed"}
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for source, words in fakes.items():
        (tmp_path / "tflite_micro.py").write_text(source)
        result = kbench.run(dense)
        assert result.outputs == "unchecked"
        assert words in result.outputs_reason


def test_dataframe(dense):
    result = kbench.run(dense, profile=True)
    frame = result.to_dataframe()
    assert frame["cycles"].tolist() == [op.cycles for op in result.ops]
    assert frame["macs"].tolist() == [256, 256, 0]
    assert frame["cycles_per_mac"][0] == result.ops[0].cycles / 256
    assert set(frame["measure"]) == {"instructions"}
