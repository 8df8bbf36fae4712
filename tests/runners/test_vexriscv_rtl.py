"""examples/vexriscv-rtl, built by Verilator, and the in-order model against it."""

import importlib.util
import shutil
import subprocess
import sys

import pytest

import kbench
from kbench.runtimes.builtin.instruction_starter import new_instruction
from support import ROOT, missing
from support.manual import PAGES, follow
from vexriscv_programs import picture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    if not shutil.which("verilator") or not importlib.util.find_spec("pythondata_cpu_vexriscv"):
        missing("the test bench needs verilator, and pythondata-cpu-vexriscv from PyPI")
    folder = tmp_path_factory.mktemp("rtl") / "example"
    built = shutil.ignore_patterns("build", "kbench-out")
    shutil.copytree(ROOT / "examples/vexriscv-rtl", folder, ignore=built)
    make = ["make", f"PYTHON={sys.executable}", "OPTIMIZE=-O1"]
    done = subprocess.run(make, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (folder / "small.tflite").write_bytes(picture("int8", 4))
    return folder


def assert_the_model_is_close(target, **options):
    image = kbench.build("small.tflite", target=target, profile=True, **options)
    rtl, model = kbench.run(image), kbench.run(image, runner="cyclesim")
    assert (rtl.measure, model.measure) == ("cycles", "modelled cycles")
    assert rtl.outputs == model.outputs == "match"
    assert model.cycles == pytest.approx(rtl.cycles, rel=0.02)
    large = {op.index: op.cycles for op in rtl.ops if op.cycles > 10_000}
    assert len(large) >= 2
    assert {index: model.ops[index].cycles for index in large} == pytest.approx(large, rel=0.03)
    return rtl


def test_the_model_follows_each_core_and_memory(example, monkeypatch):
    monkeypatch.chdir(example)
    fast, slow, _ = map(assert_the_model_is_close, ("rtl.toml", "rtl-slow.toml", "rtl-imac.toml"))
    assert slow.cycles > 1.04 * fast.cycles  # so no one count could pass for both


def test_the_model_follows_the_custom_instruction(example, monkeypatch):
    monkeypatch.chdir(example)
    for operator in ("CONV_2D", "DEPTHWISE_CONV_2D"):
        target, _ = new_instruction(operator, "small.tflite", "cfu", "rtl.toml")
    rtl = assert_the_model_is_close(target, kernels="cfu")
    assert {op.kernel for op in rtl.ops[:2]} == {path.name for path in example.glob("cfu/*.cc")}

    target.write_text(f"start_csr = []\n{target.read_text()}")  # as strict as a board
    with pytest.raises(kbench.RunError, match="illegal instruction"):
        kbench.run("small.tflite", target=target, kernels="cfu", profile=True)


def test_the_manuals_page_works_as_written(example, tmp_path):
    shutil.copytree(
        example, "examples/vexriscv-rtl", ignore=shutil.ignore_patterns("*cfu.toml", "cfu")
    )
    printed = follow(PAGES["docs/guides/own-rtl.md"], tmp_path)
    assert printed.count("match Google's interpreter") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "usage"),
        (("absent.elf",), "cannot read absent.elf"),
        (("small.tflite",), "not an ELF file"),
        (("+wait_states=-1", "a.elf"), "whole number"),
        (("+waitstates=1", "a.elf"), "usage"),
    ],
)
def test_the_bench_names_what_is_wrong(example, arguments, cause):
    bench = example / "build/FullCfu/bench"
    done = subprocess.run([bench, *arguments], cwd=example, capture_output=True, text=True)
    assert done.returncode == 2
    assert "FATAL" in done.stdout and cause in done.stdout
