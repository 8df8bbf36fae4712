"""What can be checked of the tflm runtime without TFLM: its sources, and its view of a library.

The archives are real ones, compiled here from a few lines that carry the tell-tale symbols.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from kbench.builder.toolchain import package_file
from kbench.measurement import arena_search
from kbench.measurement.arena_search import smallest
from kbench.measurement.sources import render as render_plan
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.tflm.library import open_library
from kbench.runtimes.tflm.resolver import render, render_tflm
from support import assert_refused, cli, plan_of, save_model

pytestmark = pytest.mark.slow

PROFILING = 'const char* message = "Node %s (number %d) failed to invoke with status %d";'
METHODS = """Add AssignVariable CallOnce Concatenation Conv2D DepthwiseConv2D LeakyRelu
    ReadVariable Reshape StridedSlice VarHandle Softmax Rfft"""
DOWNLOADS = "tensorflow/lite/micro/tools/make/downloads"


def make_library(source=PROFILING, target="riscv32-freestanding", cpu="generic_rv32+m"):
    headers = {
        "tensorflow/lite/micro/micro_mutable_op_resolver.h": "".join(
            f"TfLiteStatus Add{name}();\n" for name in METHODS.split()
        )
        + "return AddBuiltin(BuiltinOperator_CONV_2D,\n  Register_CONV_2D(), ParseConv2D);",
        "tensorflow/lite/micro/kernels/conv.h": "inline TFLMRegistration Register_CONV_INT8() {}",
        "tensorflow/lite/micro/debug_log.h": "void DebugLog(const char*, va_list);",
        f"{DOWNLOADS}/flatbuffers/include/flatbuffers/flatbuffers.h": "",
    }
    for name, text in headers.items():
        Path("tree", name).parent.mkdir(parents=True, exist_ok=True)
        Path("tree", name).write_text(text)
    Path("lib.c").write_text(f"void MicroInterpreter(void) {{}}\n{source}")
    zig, cache = package_file("ziglang", "zig"), str(resources.cache_folder("zig"))
    env = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
    machine = ["-target", target, *f"-mcpu={cpu}".split()]
    compile_it = [zig, "cc", *machine, "-O2", "-c", "lib.c", "-o", "lib.o"]
    subprocess.run(compile_it, check=True, env=env)
    subprocess.run([zig, "ar", "rcs", "lib.a", "lib.o"], check=True, env=env)
    return {"tflm_lib": "lib.a", "tflm_include": "tree"}


def library_for(**arguments):
    settings = plan_of("ad", arguments)
    return open_library(settings.options, settings.target)


def operators(*names, dtype="float32"):
    graph = GraphBuilder()
    value = graph.input((4,), dtype)
    for name in names:
        source, value = value, graph.tensor((4,), dtype)
        graph.add(name, [source], [value])
    return graph.finish([value])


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


def rendered(model, sources=(), library=PROFILING, cpu="generic_rv32+m", **arguments):
    for name, text in dict(sources).items():
        Path(name).write_text(text)
    plan = plan_of(model, make_library(library, cpu=cpu) | arguments | {"source": list(sources)})
    return render(plan.source.read(), plan.target, plan.options, plan.user_files)


@pytest.mark.parametrize(
    ("function", "sources", "line"),
    [
        ("::a::bc::F()", {}, r'\nconst TFLMRegistration.* asm\("_ZN1a2bc1FEv"\)'),
        ("in_c", {}, r'\nconst TFLMRegistration.* asm\("in_c"\)'),
        ("G", {"g.cc": ""}, r'weak.* asm\("_Z1Gv"\);\n.*weak.* asm\("G"\)'),
        ("n::H", {"h.h": "namespace n { inline auto* H() {} }"}, r'(?s)"user/h.h".*::n::H\(\)'),
        ("tflite::Register_CONV_INT8", {}, r'(?s)kernels/conv.h".*::Register_CONV_INT8\(\)'),
    ],
)
def test_a_registration_takes_the_place_of_the_librarys(function, sources, line):
    model = save_model([operators("CONV_2D", "RESHAPE")], Path("model.tflite"))
    library = PROFILING + "void _ZN1a2bc1FEv(void) {} void in_c(void) {}"
    runtime = rendered(model, sources, library, register={"CONV_2D": function})
    source = runtime.files["model.cc"].decode()
    assert re.search(line, source)
    assert "Register(tflite::BuiltinOperator_CONV_2D, registration, tflite::ParseConv2D)" in source
    assert "AddReshape()" in source
    assert "AddConv2D" not in source


def test_a_registered_custom_operator_needs_no_hook_and_stays_text():
    model = save_model([operators('Mine"); evil("', "SignalRfft")], Path("model.tflite"))
    register = {'Mine"); evil("': "F", "SignalRfft": "F"}
    source = rendered(model, {"f.c": ""}, register=register).files["model.cc"].decode()
    assert r'name = "Mine\042\051\073 evil\050\042";' in source
    assert not re.search("AddRfft|KbenchCustomOperator", source)


@pytest.mark.parametrize(
    ("register", "words"),
    [
        ("CONV_2D=F();evil", "give a function's name"),
        ("CONV_2D=", "give a function's name"),
        ("CONV_2D", "give KEY=VALUE"),
        ("conv2d=F", "did you mean CONV_2D"),
        ("CONV_2D=ns::F", "has no function ns::F"),
        ("SOFTMAX=F", "cannot read that operator"),
    ],
)
def test_a_mistake_in_a_registration_is_named(register, words):
    with pytest.raises(kbench.InputError, match=words):
        rendered("kws", register=register)


@pytest.mark.parametrize("option", [{"register": "ADD=F"}, {"heap": "1KiB"}])
def test_the_builtin_runtime_refuses_what_is_for_tflm(option):
    with pytest.raises(kbench.InputError, match="is for the tflm runtime"):
        plan_of("ad", option)


@pytest.mark.parametrize(
    ("dtype", "arguments", "expected"),
    [
        ("float32", {}, []),
        ("float32", {"isa": "rv32imf"}, ["float unit unused"]),
        ("int8", {"isa": "rv32imf"}, []),
        ("int8", {"isa": "rv32im_zve32x"}, ["vector unit unused"]),
        ("int8", {"isa": "rv32im_zve32x", "cpu": "generic_rv32+m+zve32x"}, []),
        ("int8", {"isa": "rv32im_zve32x", "sources": {"v.S": "vsetvli t0, a0, e8"}}, []),
        ("int8", {"register": "ADD=F"}, ["--register ADD has no effect"]),
    ],
)
def test_what_would_go_unused_is_warned_of(dtype, arguments, expected):
    model = save_model([operators("RESHAPE", dtype=dtype)], Path("model.tflite"))
    warnings = rendered(model, **arguments).warnings
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))


def test_a_librarys_own_allocator_is_kept_unless_a_heap_is_asked_for():
    def heaps(**arguments):
        units = rendered("soundstream", **arguments).units
        return [unit.flags for unit in units if unit.source.endswith("heap.cc")]

    own = PROFILING + "void _sbrk(void) {}"
    assert heaps() == [("-DKBENCH_HEAP_BYTES=0",)]
    assert heaps(library=own) == []
    assert heaps(library=own, heap="2KiB") == [("-DKBENCH_HEAP_BYTES=2048",)]


def test_a_given_arena_needs_no_search(monkeypatch):
    monkeypatch.setattr(arena_search, "_probe", None)
    ready = render_plan(plan_of("soundstream", make_library() | {"arena": 5000}))
    assert (ready.sources.arena_size, ready.tflm_arena_bytes) == (5000, None)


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
        ({"cpu": "generic_rv32+m+c+zbb"}, "it uses c, zca, which"),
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


def test_static_memory_is_read_from_what_is_compiled_like_the_kernels():
    by_bazel = "void TfLiteIntArrayCreate(void) {} void _ZN6tflite14HaveSameShapesEPK(void) {}"
    given = make_library(PROFILING + by_bazel)
    assert "-DTF_LITE_STATIC_MEMORY" in library_for(**given).flags
    with pytest.raises(kbench.InputError, match="built with TF_LITE_STATIC_MEMORY"):
        library_for(**given, cflags="-UTF_LITE_STATIC_MEMORY")
    with pytest.raises(kbench.InputError, match="built without TF_LITE_STATIC_MEMORY"):
        library_for(**make_library(PROFILING + by_bazel + "void _ZN6tflite12GetTemporaryEP() {}"))


@pytest.mark.parametrize(
    ("target", "features"), [("kelvin", "zbb"), ("coralnpu", "f+zbb+zve32f+zfbfmin+zvfbfwma")]
)
def test_the_makers_own_flags_are_left_for_the_link_to_judge(target, features):
    given = make_library(cpu=f"generic_rv32+m+{features} -mabi=ilp32")
    assert set(features.split("+")) <= library_for(**given, target=target).extensions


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
