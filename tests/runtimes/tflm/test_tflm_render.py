"""What can be checked of the tflm runtime without TFLM: its sources, and its view of a library.

The archives are real ones, compiled here from a few lines that carry the tell-tale symbols.
"""

import os
import subprocess
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from kbench.builder.toolchain import package_file
from kbench.measurement.arena_search import smallest
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.tflm.library import open_library
from kbench.runtimes.tflm.resolver import render_tflm
from support import assert_refused, cli, plan_of

PROFILING = 'const char* message = "Node %s (number %d) failed to invoke with status %d";'
METHODS = """Add AssignVariable CallOnce Concatenation Conv2D DepthwiseConv2D LeakyRelu
    ReadVariable Reshape StridedSlice VarHandle Softmax Rfft"""
DOWNLOADS = "tensorflow/lite/micro/tools/make/downloads"


def make_library(source=PROFILING, target="riscv32-freestanding", cpu="generic_rv32+m"):
    headers = {
        "tensorflow/lite/micro/micro_mutable_op_resolver.h": "".join(
            f"TfLiteStatus Add{name}();\n" for name in METHODS.split()
        ),
        "tensorflow/lite/micro/debug_log.h": "void DebugLog(const char*, va_list);",
        f"{DOWNLOADS}/flatbuffers/include/flatbuffers/flatbuffers.h": "",
    }
    for name, text in headers.items():
        Path("tree", name).parent.mkdir(parents=True, exist_ok=True)
        Path("tree", name).write_text(text)
    Path("lib.c").write_text(f"void MicroInterpreter(void) {{}}\n{source}")
    zig, cache = package_file("ziglang", "zig"), str(resources.cache_folder("zig"))
    env = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
    compile_it = [zig, "cc", "-target", target, f"-mcpu={cpu}", "-O2", "-c", "lib.c", "-o", "lib.o"]
    subprocess.run(compile_it, check=True, env=env)
    subprocess.run([zig, "ar", "rcs", "lib.a", "lib.o"], check=True, env=env)
    return {"tflm_lib": "lib.a", "tflm_include": "tree"}


def library_for(**arguments):
    settings = plan_of("ad", arguments)
    return open_library(settings.options, settings.target)


def custom_model(*names):
    graph = GraphBuilder()
    for name in names:
        graph.add(name, [], [])
    return read_model(write_model([graph.finish([])]), "custom")


def test_the_resolver_has_exactly_the_models_operators():
    library = library_for(**make_library())
    runtime = render_tflm(plan_of("soundstream", {}).source.read(), library, 1024)
    source = runtime.files["model.cc"].decode()
    assert "MicroMutableOpResolver<11>" in source
    assert "kResourceVariables = 14;" in source
    assert [name for name in METHODS.split() if f"resolver.Add{name}()" not in source] == [
        "Softmax",
        "Rfft",
    ]
    assert runtime.weights_file == "model.tflite"
    assert "-DTF_LITE_STATIC_MEMORY" in library.flags
    assert any(flag.endswith("flatbuffers/include") for flag in library.flags)


def test_custom_operators_need_the_hook_and_stay_text():
    model = custom_model("SignalRfft", 'Mine"); evil("')
    with pytest.raises(kbench.InputError, match=r"operator missing.*operator 1.*KbenchCustomOp"):
        render_tflm(model, library_for(**make_library()), 0)
    library = library_for(**make_library("void KbenchCustomOperator(void) {}"))
    source = render_tflm(model, library, 0).files["model.cc"].decode()
    assert "resolver.AddRfft()" in source
    assert r'AddCustom(resolver, "Mine\042\051\073 evil\050\042")' in source


@pytest.mark.parametrize(
    ("library", "words"),
    [
        ({"target": "x86_64-linux", "cpu": "x86_64"}, "another ISA (not RISC-V)"),
        ({"target": "riscv64-freestanding", "cpu": "generic_rv64"}, "another ISA (RV64)"),
        ({"cpu": "generic_rv32+m+c+zbb"}, "zbb"),
        ({"cpu": "generic_rv32+m+f+d"}, "another ABI (ilp32d)"),
        ({"source": ""}, "built without profiling"),
        (
            {"source": PROFILING + "void TfLiteIntArrayCreate(void) {}"},
            "without TF_LITE_STATIC_MEMORY",
        ),
    ],
)
def test_a_library_that_does_not_fit_is_named(library, words):
    make_library(**library)
    assert_refused(
        cli("build", "--profile", "ad", "--tflm-lib", "lib.a", "--tflm-include", "tree"), 2, words
    )


def test_the_static_memory_cure_works():
    dynamic = make_library(PROFILING + "void TfLiteIntArrayCreate(void) {}")
    assert (
        "-DTF_LITE_STATIC_MEMORY"
        not in library_for(**dynamic, cflags="-UTF_LITE_STATIC_MEMORY").flags
    )
    with pytest.raises(kbench.InputError, match="built with TF_LITE_STATIC_MEMORY"):
        library_for(**make_library(), cflags="-UTF_LITE_STATIC_MEMORY")


def test_missing_and_damaged_parts_are_named():
    given = make_library()
    assert_refused(cli("build", "ad", "--runtime", "tflm"), 2, "--tflm-lib")
    with pytest.raises(kbench.InputError, match=r"micro_mutable_op_resolver\.h"):
        library_for(**given | {"tflm_include": "."})
    with pytest.raises(kbench.InputError, match="not a full static archive"):
        library_for(**given | {"tflm_lib": "lib.o"})
    Path("lib.a").write_bytes(Path("lib.a").read_bytes()[:-40])
    with pytest.raises(kbench.InputError, match="truncated"):
        library_for(**given)


def test_flags_win_over_variables_and_those_over_the_project_file(tmp_path, monkeypatch):
    def options(**arguments):
        return plan_of("ad", arguments).options

    assert options().runtime == "builtin"
    Path("kbench.toml").write_text('tflm_lib = "file.a"\ntflm_include = ["x", "y"]\nopt = "s"\n')
    (tmp_path / "below").mkdir()
    monkeypatch.chdir("below")
    assert (options().runtime, options().tflm_lib, options().opt) == (
        "tflm",
        (f"{tmp_path}/file.a",),
        "s",
    )
    monkeypatch.setenv("KBENCH_TFLM_INCLUDE", f"/one{os.pathsep}/two")
    assert options().tflm_include == ("/one", "/two")
    assert options(tflm_include="/three").tflm_include == ("/three",)
    assert options(runtime="builtin").tflm_lib == ()
    (tmp_path / "kbench.toml").write_text('tflm_library = "file.a"')
    assert_refused(cli("build", "ad"), 2, "kbench.toml", "`tflm_library`")


@pytest.mark.parametrize("least", [992, 1000, 1009, 1024, 5000, 99_999])
def test_the_search_finds_the_least_size(least):
    assert smallest(lambda size: size >= least, 992, 100_000) == -(-least // 16) * 16
