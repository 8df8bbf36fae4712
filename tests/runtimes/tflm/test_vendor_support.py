"""The parts that serve kernels written for TFLM but need no TFLM, run in a builtin image."""

import re
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

import kbench
from kbench.base.resources import FIRMWARE
from kbench.builder import compilation
from kbench.builder.elf import Elf
from kbench.builder.source_code import kept_functions
from kbench.runtimes.user_sources import read_folder, user_units
from support import cli

pytestmark = pytest.mark.slow

PRELUDE = """
#include "bench/log.h"
#include "platform/platform.h"
#include "tflm/registration.h"
extern "C" {
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void*, size_t), free(void*);
void* aligned_alloc(size_t, size_t);
void *_malloc_r(void*, size_t), _free_r(void*, void*);
}
#define CHECK(condition) if (!(condition)) { kbench::log::Field("error", #condition); Halt(1); }
static uintptr_t At(void* volatile bytes) { return reinterpret_cast<uintptr_t>(bytes); }
"""

WORKOUT = """
struct Registration { void *init, *free, *prepare, *invoke; int code; };
static Registration g_kept = {0, 0, 0, &g_kept, 2};
extern "C" Registration by_value() { return {0, 0, 0, &g_kept, 1}; }
extern "C" Registration* by_pointer() { return &g_kept; }
extern "C" Registration* by_null() { return nullptr; }

static int CodeOf(void* volatile symbol) {
  return kbench::FromSymbol(reinterpret_cast<const Registration* (*)(Registration*)>(symbol)).code;
}

[[gnu::constructor]] static void Test() {
  CHECK(CodeOf((void*)by_value) == 1 && CodeOf((void*)by_pointer) == 2);
  CHECK(CodeOf((void*)by_null) == 0 && CodeOf(nullptr) == 0);
  struct { uint8_t* bytes; size_t size; } slots[8] = {};
  for (uint32_t turn = 0, random = 1; turn < 2000; ++turn) {
    random = random * 1664525 + 1013904223;
    const uint8_t mark = random >> 29;
    auto& [bytes, size] = slots[mark];
    const size_t wanted = random >> 8 & 127, kind = random >> 20 & 3;
    for (size_t i = 0; i < size; ++i) CHECK(bytes[i] == mark + 1);
    if (kind) free(bytes);
    bytes = static_cast<uint8_t*>(kind == 0 ? realloc(bytes, wanted) : kind == 1 ? malloc(wanted)
                                  : kind == 2 ? calloc(wanted, 1) : aligned_alloc(64, wanted));
    CHECK(At(bytes) % (kind == 3 ? 64 : 16) == 0);
    for (size_t i = 0; i < wanted; ++i) {
      CHECK(kind == 2 ? !bytes[i] : kind || i >= size || bytes[i] == mark + 1);
      bytes[i] = mark + 1;
    }
    size = wanted;
  }
  for (auto& slot : slots) free(slot.bytes);
  free(_malloc_r(nullptr, 100));  // newlib's names are for the same heap
  _free_r(nullptr, malloc(100));
  for (int twice = 0; twice < 2; ++twice) {
    char* volatile whole = new char[KBENCH_HEAP_BYTES - 16];
    delete[] whole;
  }
}
"""


@pytest.fixture
def kernels(dense):
    assert cli("kernel", "new", "FULLY_CONNECTED", "--for", dense, "-o", "mine").returncode == 0
    return Path("mine")


def run_with_heap(dense, kernels, size, code):
    text = (FIRMWARE / "tflm/heap.cc").read_text()
    (kernels / "heap.cc").write_text(f"#define KBENCH_HEAP_BYTES {size}\n{text}")
    (kernels / "test.cc").write_text(f"#define KBENCH_HEAP_BYTES {size}\n{PRELUDE}{code}")
    return kbench.run(dense, kernels=kernels)


def test_the_heap_and_every_form_of_registration_work(dense, kernels):
    assert run_with_heap(dense, kernels, 2048, WORKOUT).outputs == "match"
    for size, code, words in [
        (0, "At(malloc(40));", "allocate 40 bytes, and the image has no heap; give it one with"),
        (64, "At(malloc(9)); At(malloc(33));", "asked for 33 bytes while 9 of its 64 were"),
        (64, "At(calloc(1 << 16, 1 << 16));", "asked for 4,294,967,296 bytes"),
        (64, "void* volatile p = malloc(1); free(p); free(p);", "freed memory twice"),
    ]:
        with pytest.raises(kbench.RunError, match=words):
            run_with_heap(dense, kernels, size, f"[[gnu::constructor]] void Test() {{ {code} }}")


def test_sources_that_were_dropped_or_never_ran_are_told_from_those_that_ran(dense, kernels):
    twin = '[[gnu::noinline]] static void Twin() { asm volatile("nop"); }\n'
    files = {
        "dropped.cc": twin + "void Dropped() { Twin(); }",
        "skipped.cc": "void Skipped() {}",
        "early.cc": twin + "void Early() { Twin(); }",
        "generic.cc": "template <int> void Generic() {}\ntemplate void Generic<1>();\nvoid No() {}",
        "table.c": "const int table[] = {1};",
        "bare.S": ".globl Bare\nBare: ret\n",
        "start.cc": "void Skipped(), Early(); template <int> void Generic();"
        'extern "C" void Bare();'
        "volatile bool never; static int start = (Early(), Generic<1>(), Bare(), "
        "never ? Skipped() : void(), 0);",
    }
    for name, text in files.items():
        (kernels / name).write_text(text)
    image = kbench.build(dense, kernels=kernels)
    kept = kept_functions(image.folder, user_units(read_folder(kernels)), Elf(image.elf))
    image = replace(image, manifest=msgspec.structs.replace(image.manifest, source_functions=kept))
    for runner, idle in (("spike", ["dropped.cc"]), ("cyclesim", ["dropped.cc", "skipped.cc"])):
        notes = " ".join(kbench.run(image, runner=runner).notes)
        assert re.findall(r"No code of (\S+) ran", notes) == idle


def test_an_edit_recompiles_only_the_sources_that_read_it(dense, kernels, monkeypatch):
    compiled, recompile = [], compilation.recompile

    def noting(folder, units, toolchain):
        compiled.extend(Path(unit.source).name for unit in units if unit.is_users)
        recompile(folder, units, toolchain)

    def after(name, text):
        (kernels / name).write_text(f"// {time.time_ns()}, which no cache has seen\n{text}")
        compiled.clear()
        image = kbench.build(dense, kernels=kernels)
        return compiled, {symbol.name for symbol in Elf(image.elf).symbols()}

    monkeypatch.setattr(compilation, "recompile", noting)
    (kernels / "a.c").write_text(
        '#include "a.h"\n__attribute__((constructor)) void NAME() { asm("nop"); }'
    )
    (kernels / "b.c").write_text("")
    assert "first" in after("a.h", "#define NAME first")[1]
    assert after("b.c", "int b;")[0] == ["b.c"]
    again, symbols = after("a.h", "#define NAME second")
    assert (again, "second" in symbols) == (["a.c"], True)
