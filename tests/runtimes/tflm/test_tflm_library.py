"""The tflm runtime on a real library. Set KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE to run these."""

import csv
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.builder.toolchain import find_toolchain
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder
from kbench.runtimes.tflm.arena.prediction import predict
from kbench.runtimes.tflm.library import open_library
from support import REAL_MODELS, assert_matches_oracle, assert_refused, cli, save_model
from support.archives import zbb_archive
from support.real_tflm import NEEDS_TFLM, TFLM

FLAGS = ("--tflm-lib", TFLM["tflm_lib"], "--tflm-include", TFLM["tflm_include"])

HOOK = (
    '#include "tensorflow/lite/micro/kernels/micro_ops.h"\n'
    'extern "C" TFLMRegistration* KbenchCustomOperator(const char*) {\n'
    "  static TFLMRegistration negate = tflite::Register_NEG();\n"
    "  return &negate;\n}\n"
)

pytestmark = NEEDS_TFLM


def baseline(shared, file, name):
    with (shared / "baselines" / file).open() as stream:
        return [row for row in csv.DictReader(stream) if row["model"] == f"{name}.tflite"]


@pytest.mark.parametrize("name", REAL_MODELS)
def test_matches_the_oracle_and_the_baselines(shared, name):
    result = kbench.run(shared / "models" / f"{name}.tflite", profile=True, **TFLM)
    assert result.runtime == "tflm"
    if name == "seanet/sub0" and result.outputs == "mismatch":
        # Before late 2026, TFLM works out SUB's multipliers in float, and the oracle in double.
        got, due = map(int, re.search(r"is (-?\d+) where (-?\d+)", result.outputs_reason).groups())
        assert abs(got - due) == 1
        pytest.xfail("this library rounds SUB otherwise than the oracle does")
    assert result.outputs == "match", result.outputs_reason
    total = int(baseline(shared, "tflm-rv32im.csv", name)[0]["instructions"])
    if total > 1_000_000:
        assert result.cycles == pytest.approx(total, rel=0.05)
    for row in baseline(shared, "tflm-arena.csv", name):
        assert result.arena_bytes == pytest.approx(int(row["arena_bytes"]), rel=0.10)
    assert result.arena_size > result.arena_bytes
    model = read_model((shared / "models" / f"{name}.tflite").read_bytes(), name)
    assert result.tflm_arena_source == "measured"
    assert 0 <= predict(model).needed - result.tflm_arena_bytes <= 2048


def test_the_profiler_is_only_in_a_profiling_image_and_its_cost_is_known():
    profiled, plain = (kbench.run("soundstream", profile=on, **TFLM) for on in (True, False))
    assert profiled.outputs == plain.outputs == "match"
    cost = profiled.profiler_cost.per_operator * len(profiled.ops)
    assert profiled.cycles - plain.cycles == pytest.approx(cost, rel=0.1)
    symbols = Elf(kbench.build("soundstream", **TFLM).elf).symbols()
    assert not [symbol for symbol in symbols if "kbench8Profiler" in symbol.name]


def test_explain_names_the_functions_of_the_library():
    result = kbench.run("soundstream", target="coralnpu", profile=True, explain=True, **TFLM)
    assert all(op.explanation.cycles == op.cycles for op in result.ops)
    hottest = max(result.ops, key=lambda op: op.cycles).explanation
    assert re.match(r"tflite::.*Conv", next(iter(hottest.functions)))
    assert all("InvokeSubgraph" in stack.functions[0] for stack in hottest.stacks)


def test_the_arena_that_set_up_needs_is_found_exactly():
    refused = cli("run", "kws", "--arena", 1000, *FLAGS)
    assert_refused(refused, 2, "arena too small")
    least = int(refused.stderr.partition("needs ")[2].split()[0].replace(",", ""))
    result = kbench.run("kws", arena=least, iterations=1, **TFLM)
    assert (result.arena_size, result.tflm_arena_bytes) == (least, None)
    with pytest.raises(kbench.InputError, match="arena too small"):
        kbench.run("kws", arena=least - 16, **TFLM)


def test_models_that_tflm_cannot_run(shared):
    quantizer, hybrid = (
        shared / f"models/refused/{name}.tflite" for name in ("lyra_quantizer", "kws_hybrid")
    )
    assert_refused(cli("run", quantizer, "--signature", "encode", *FLAGS), 2, "operator missing")
    assert_refused(cli("run", hybrid, *FLAGS), 2, "hybrid model")


def test_an_operator_that_fails_to_prepare_is_named(tmp_path):
    graph = GraphBuilder()
    output = graph.tensor((5,), "float32")
    graph.add("RESHAPE", [graph.input((4,), "float32")], [output])
    model = save_model([graph.finish([output])], tmp_path / "model.tflite")
    assert_refused(cli("build", model, *FLAGS), 2, "operator 0 (RESHAPE) failed to prepare")


def test_a_loop_is_nested_and_the_profiler_grows_to_hold_it(tmp_path):
    main, condition, body = GraphBuilder(), GraphBuilder(), GraphBuilder()
    end, going = main.tensor((1,), "int32"), condition.tensor((1,), "bool")
    main.add(
        "WHILE", [main.input((1,), "int32")], [end], cond_subgraph_index=1, body_subgraph_index=2
    )
    limit = condition.constant(np.array([7], np.int32))
    condition.add("LESS", [condition.input((1,), "int32"), limit], [going])
    after, one = body.tensor((1,), "int32"), body.constant(np.array([1], np.int32))
    body.add("ADD", [body.input((1,), "int32"), one], [after], fused_activation_function=0)
    graphs = [main.finish([end]), condition.finish([going]), body.finish([after])]
    [loop] = assert_matches_oracle(graphs, tmp_path, **TFLM).ops
    assert [child.op for child in loop.children] == ["LESS", "ADD"] * 7 + ["LESS"]
    assert sum(child.cycles for child in loop.children) < loop.cycles
    [thrice] = assert_matches_oracle(graphs, tmp_path, repeat=3, **TFLM).ops
    assert [len(op.samples) for _, op in thrice.walk()] == [3] * 16


def test_a_custom_operator_comes_through_the_hook(tmp_path, dense):
    Path("hook.cc").write_text(HOOK)
    manifest = kbench.build(dense, **TFLM).manifest
    tools = find_toolchain(manifest.target, manifest.options)
    flags = (*tools.flags, *open_library(manifest.options, manifest.target).flags)
    env = {**os.environ, **tools.env}
    compile_hook = [
        *tools.compiler,
        *flags,
        "-fno-threadsafe-statics",
        "-c",
        "hook.cc",
        "-o",
        "hook.o",
    ]
    subprocess.run(compile_hook, check=True, env=env)
    subprocess.run([tools.compiler[0], "ar", "rcs", "hook.a", "hook.o"], check=True, env=env)
    graph = GraphBuilder()
    output = graph.tensor((4,), "float32")
    graph.add('My "op", v2', [graph.input((4,), "float32")], [output])
    model = save_model([graph.finish([output])], tmp_path / "custom.tflite")
    result = kbench.run(model, profile=True, **TFLM | {"tflm_lib": [TFLM["tflm_lib"], "hook.a"]})
    assert (result.ops[0].op, result.outputs) == ('My "op", v2', "unchecked")


def test_sources_come_ahead_of_the_library_and_register_custom_operators(tmp_path):
    Path("neg.cc").write_text(
        '#include "bench/region.h"\n#include "tensorflow/lite/micro/kernels/kernel_util.h"\n'
        "static TfLiteStatus Eval(TfLiteContext* context, TfLiteNode* node) {\n"
        '  KBENCH_REGION("mine");\n'
        "  const float* in = tflite::micro::GetEvalInput(context, node, 0)->data.f;\n"
        "  float* out = tflite::micro::GetEvalOutput(context, node, 0)->data.f;\n"
        "  for (int i = 0; i < 4; ++i) out[i] = -in[i];\n  return kTfLiteOk;\n}\n"
        "namespace tflite {\n"
        "TFLMRegistration Register_NEG() { return micro::RegisterOp(nullptr, nullptr, Eval); }\n}\n"
    )
    Path("hook.cc").write_text(HOOK)
    for kind, outputs in (("NEG", "match"), ("Mine", "unchecked")):
        graph = GraphBuilder()
        output = graph.tensor((4,), "float32")
        graph.add(kind, [graph.input((4,), "float32")], [output])
        model = save_model([graph.finish([output])], tmp_path / "model.tflite")
        cli(
            "run",
            "--profile",
            "--source",
            "neg.cc",
            "hook.cc",
            model,
            *FLAGS,
            "--json",
            f"{kind}.json",
        )
        result = kbench.load(f"{kind}.json")
        assert (result.outputs, result.ops[0].children[0].op) == (outputs, "region mine")


def test_an_edit_to_a_header_of_the_library_rebuilds(dense):
    """kbench gives those with -isystem, which a list of only the user's headers leaves out."""
    name = "tensorflow/lite/micro/micro_interpreter.h"
    header = Path("patched", name)
    header.parent.mkdir(parents=True)
    header.write_text(f"#include_next <{name}>\n")
    options = {**TFLM, "tflm_include": ["patched", TFLM["tflm_include"]]}
    result = kbench.run(dense, **options)
    assert (result.outputs, str(header.absolute()) in result.setup.dependencies) == ("match", True)
    header.write_text("#error edited\n")
    with pytest.raises(kbench.BuildError, match="edited"):
        kbench.run(dense, **options)


VENDOR = """
#include <cstdlib>
#include <memory>
#include <vector>
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
void Wide(float* values);
namespace acme {
TfLiteStatus Eval(TfLiteContext* context, TfLiteNode* node) {
  const float* in = tflite::micro::GetEvalInput(context, node, 0)->data.f;
  float* out = tflite::micro::GetEvalOutput(context, node, 0)->data.f;
  static std::vector<float> kept;
  kept.assign(in, in + 64);
  const std::unique_ptr<float[]> copy(new (std::nothrow) float[64]);
  for (int i = 0; i < 64; ++i) copy[i] = -kept[i];
  if (node->inputs->size > 1) Wide(copy.get());
  for (int i = 0; i < 64; ++i) out[i] = copy[i];
  return kTfLiteOk;
}
TFLMRegistration ByValue() { return tflite::micro::RegisterOp(nullptr, nullptr, Eval); }
static TfLiteStatus Decline(TfLiteContext* context, TfLiteNode* node) {
  return tflite::Register_CEIL().invoke(context, node);
}
namespace v2 {
const TFLMRegistration* FallsBack() {
  static TFLMRegistration registration = tflite::Register_CEIL();
  registration.invoke = Decline;
  return &registration;
}
}
}
extern "C" TFLMRegistration* in_c() {
  static TFLMRegistration registration = acme::ByValue();
  return &registration;
}
"""


def chain(*kinds):
    graph = GraphBuilder()
    value = graph.input((64,), "float32")
    for kind in kinds:
        source, value = value, graph.tensor((64,), "float32")
        graph.add(kind, [source], [value])
    return save_model([graph.finish([value])], Path("chain.tflite"))


def test_a_vendors_kernels_run_as_they_are_and_what_did_not_is_named():
    sources = {
        "acme.cc": VENDOR,
        "wide.cc": "void Wide(float* values) { values[0] = 0; }",
        "unused.cc": "int Unused() { return 1; }",
        "floor.h": "inline auto Floor() { return tflite::Register_FLOOR(); }",
    }
    for name, text in sources.items():
        Path(name).write_text(text)
    register = {"NEG": "acme::ByValue", "CEIL": "acme::v2::FallsBack", "FLOOR": "Floor"}
    options = {**TFLM, "source": list(sources), "register": register, "runner": "cyclesim"}
    model = chain("NEG", "CEIL", "FLOOR")
    result = kbench.run(model, profile=True, heap="1KiB", **options)
    assert result.outputs == "match"
    assert [op.kernel.partition("::")[0] for op in result.ops] == ["acme", "tflite", "tflite"]
    assert re.findall(r"No code of (\S+) ran", " ".join(result.notes)) == ["wide.cc", "unused.cc"]
    with pytest.raises(kbench.RunError, match=r"256 bytes, and the image has no heap.*--heap"):
        kbench.run(model, **options)
    for wrong in ("ByValue", "acme::v2::ByValue"):
        with pytest.raises(kbench.InputError, match=f"--register names {wrong}, which is not"):
            kbench.run(model, **options | {"register": {"NEG": wrong}})
    result = kbench.run(chain('My "op"'), heap=1024, **options | {"register": {'My "op"': "in_c"}})
    assert (result.outputs, result.cycles > 64) == ("unchecked", True)


def test_a_run_on_spike_needs_no_second_one_for_its_stack(caplog):
    caplog.set_level("INFO", "kbench")
    painted = kbench.run("kws", iterations=1, **TFLM).stack_bytes
    assert "Running kws" in caplog.text
    assert "on cyclesim" not in caplog.text
    watched = kbench.run("kws", iterations=1, runner="cyclesim", **TFLM).stack_bytes
    assert 0 <= watched - painted <= 256


def test_only_what_the_linker_keeps_of_an_archive_is_judged(dense):
    build = ("build", dense, *FLAGS, "--tflm-lib", zbb_archive(), "--target", "kelvin")
    assert cli(*build, "--cflags=-Wl,-u,Least").returncode == 0
    assert_refused(cli(*build, "--cflags=-Wl,-u,Clear"), 2, "kelvin lacks: andn in Clear;")
