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

# Read now, since the variables are hidden from every test.
TFLM = {key: os.environ.get(f"KBENCH_{key.upper()}") for key in ("tflm_lib", "tflm_include")}
FLAGS = ("--tflm-lib", TFLM["tflm_lib"], "--tflm-include", TFLM["tflm_include"])

HOOK = (
    '#include "tensorflow/lite/micro/kernels/micro_ops.h"\n'
    'extern "C" TFLMRegistration* KbenchCustomOperator(const char*) {\n'
    "  static TFLMRegistration negate = tflite::Register_NEG();\n"
    "  return &negate;\n}\n"
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(TFLM.values()), reason="KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE are not set"
    ),
]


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
    refused = cli("build", "kws", "--arena", 1000, *FLAGS)
    assert_refused(refused, 2, "arena too small")
    least = int(refused.stderr.partition("needs ")[2].split()[0].replace(",", ""))
    assert kbench.run("kws", arena=least, iterations=1, **TFLM).arena_size == least
    with pytest.raises(kbench.InputError, match="arena too small"):
        kbench.build("kws", arena=least - 16, **TFLM)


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
