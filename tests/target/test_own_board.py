"""A target's own source for its board, and its further counters."""

import csv
import dataclasses
import io
import pickle
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.base.errors import InputError, RunError
from kbench.reports.formats.csv_rows import format_csv
from kbench.reports.formats.markdown_result import format_markdown
from kbench.reports.html.result import result_page
from kbench.sweeps.job import Job
from kbench.sweeps.shipment import Packer
from kbench.target.loader import load_target, with_isa
from support import ROOT, cli, dense_graph, plan_of, save_model
from support.made_results import made, op
from support.virtual_board import board

PAGE = (ROOT / "docs/guides/own-board.md").read_text()
UART_LITE = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)[0]
UART_LITE_TARGET = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)[0]

INIT = "void kbench_board_init(void) {}"
PUT = "void kbench_board_put(uint8_t byte) {}"
COUNTER = "uint64_t kbench_board_counter(void) { return 0; }"
OWN = 'console = {kind = "own", address = 0x4060_0000}\n'
# A timer at half the rate of mcycle, which wraps every 131,072 instructions and needs set-up.
TIMER = """
static volatile uint32_t mask;
void kbench_board_init() { mask = 0xFFFF; }
uint64_t kbench_board_counter() {
  uint32_t count;
  asm volatile("csrr %0, mcycle" : "=r"(count));
  return count >> 1 & mask;
}
extern "C" const char* ConsoleWrite(const char*);
void kbench_board_halt(int status) { ConsoleWrite(status ? "bad end\\n" : "good end\\n"); }
"""
TIMER_KEYS = 'board.counter = "timer"\nboard.counter_bits = 16\nboard.timer_hz = 1_000_000\n'


def target(keys="", source=None, name="board.cc"):
    if source is not None:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(source)
        keys = f'board.source = "{name}"\n{keys}'
    Path("mine.toml").write_text(f'base = "iss"\n{keys}')
    return "mine.toml"


HEADERS = {
    "drivers/uart.h": "#include <generated/csr.h>\n",
    "build/generated/csr.h": '#include "soc.h"\n#define UART (*(volatile char*)CSR_BASE)\n',
    "build/generated/soc.h": "#define CSR_BASE KBENCH_UART_ADDRESS\n",
}
# Its set-up writes to the UART, and it waits for a bit that only the real one would set.
DRIVER = """#include "uart.h"
void kbench_board_init(void) { UART = '!'; }
void kbench_board_put(uint8_t byte) { while (!UART) {} UART = byte; }
"""


def with_headers(keys=""):
    for name, text in HEADERS.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("empty").mkdir()
    return target(f'board.include = ["empty", "build"]\n{OWN}{keys}', DRIVER, "drivers/board.c")


@pytest.mark.parametrize(
    ("keys", "source", "words"),
    [
        ('board.source = "absent.c"', None, "absent.c"),
        ('board.source = "../up.c"', None, "in it or below it"),
        ('board.source = "a b.c"', None, "letters, digits"),
        ('board.text = "x"', INIT, "is no key"),
        ('board.headers = {"a.h" = ""}', INIT, "is no key"),
        ('board.include = ["/usr/include"]', INIT, "may be a symbolic link"),
        ('board.include = ["absent"]', INIT, "which is no folder"),
        ("start_csr = [{number = 0xC00, bits = 1}]", None, "start_csr"),
        ("", f"// {INIT}\n/* {PUT} */", "supplies nothing"),
        ("", "void kbench_board_setup() {}", "kbench_board_setup, which nothing calls"),
        ("", PUT, 'set `console.kind = "own"`'),
        (OWN, None, "needs kbench_board_put"),
        (OWN + 'runner = "serial"', PUT, "define kbench_board_get"),
        ('console.renode_model = "X"', None, "has no `console.renode_model`"),
        ("", COUNTER, "set `board.counter` to"),
        ('board.counter = "cycles"', COUNTER, "set `board.counter_bits`"),
        ('board.counter = "timer"\nboard.counter_bits = 32', COUNTER, "set `board.timer_hz`"),
        (TIMER_KEYS.replace('"timer"', '"cycles"'), COUNTER, "remove `board.timer_hz`"),
        (TIMER_KEYS, INIT, "define kbench_board_counter"),
        ('counter = [{csr = "mhpmcounter32"}]', None, "choose minstret"),
        ('counter = [{csr = "minstret", name = "a b"}]', None, "begin with a letter"),
        ('counter = [{csr = "minstret", event = 1}]', None, "no event selector"),
        ('counter = [{csr = "minstret"}, {csr = "instret"}]', None, "one `counter.csr`"),
        ('counter = [{csr = "instret"}, {csr = "hpmcounter3", name = "instret"}]', None, "apart"),
    ],
)
def test_a_mistake_is_named(keys, source, words):
    with pytest.raises(InputError, match=re.escape(words)):
        load_target(target(keys, source))


@pytest.mark.parametrize(
    ("isa", "words"),
    [
        ("rv64gc", "only for 32-bit cores, and this is RV64"),
        ("RV32EC_zicsr", "RV32E has 16"),
        ("riscv32im", "begins with rv32i"),
        ("rv32i2p1_zicsr", "no version numbers"),
        ("rv32im-zicsr", "'-' is no extension"),
        ("rv32im__zicsr", "an underscore too many"),
    ],
)
def test_an_isa_that_cannot_be_built_gets_a_sentence(isa, words):
    with pytest.raises(InputError, match=words):
        load_target(target(f'isa = "{isa}"'))
    with pytest.raises(InputError, match=words):
        with_isa(load_target("iss"), isa)


@pytest.mark.parametrize(
    ("keys", "source", "options", "words"),
    [
        (OWN, PUT, {"runner": "renode"}, "set `console.renode_model`"),
        (TIMER_KEYS, TIMER, {"runner": "cyclesim"}, "remove its `board` keys$"),
        (
            TIMER_KEYS + OWN,
            TIMER + PUT,
            {"runner": "renode", "explain": True, "profile": True},
            "only its `address`",
        ),
        ('counter = [{csr = "mhpmcounter3"}]', None, {"runner": "cyclesim"}, "no mhpmcounter3"),
        (TIMER_KEYS, TIMER, {"clock": "100MHz"}, "would take for cycles"),
    ],
)
def test_what_cannot_be_run_is_refused_before_a_build(dense, keys, source, options, words):
    with pytest.raises(InputError, match=words):
        kbench.run(dense, target=target(keys, source), output="out", **options)
    assert not Path("out").exists()


def test_an_edit_is_another_build_that_pairs_with_the_last(dense):
    before = plan_of(dense, {"target": target("", INIT)})
    after = plan_of(dense, {"target": target("", INIT + " // edited")})
    assert before.setup.build_key != after.setup.build_key
    assert (before.setup.pairing_key, before.folder) == (after.setup.pairing_key, after.folder)
    assert "edited" not in repr(after.setup)


def test_only_the_headers_that_the_source_reaches_are_part_of_the_build(dense):
    mine = with_headers()
    keys = [plan_of(dense, {"target": mine}).setup.build_key]
    for name in ("build/generated/unused.h", "build/generated/soc.h"):
        Path(name).write_text("// edited")
        keys.append(plan_of(dense, {"target": mine}).setup.build_key)
    assert keys[0] == keys[1] != keys[2]


def test_the_source_goes_with_its_target_to_a_workspace_and_to_a_worker(dense):
    mine = with_headers()
    assert cli("bazel", dense, "--target", mine, "-o", "workspace").returncode == 0
    setup = dataclasses.replace(plan_of(dense, {"target": mine}).setup, runner="spike")
    shipment = Packer().pack(None, setup, Job(str(dense), {}))
    shutil.rmtree("drivers")
    for name, data in (item for each in shipment.parcels for item in pickle.loads(each).items()):
        Path("worker", name).parent.mkdir(parents=True, exist_ok=True)
        Path("worker", name).write_bytes(data)
    for copy in ("workspace/targets/mine.toml", Path("worker", shipment.job.arguments["target"])):
        copied = load_target(copy).board
        assert (copied.text, copied.headers) == (DRIVER, HEADERS)


@pytest.mark.slow
def test_a_workspace_takes_a_board_source_together_with_a_model_of_hardware(dense):
    Path("cfu.c").write_text("unsigned software_cfu(int a, int b, unsigned c, unsigned d) {}")
    mine = target('instruction = [{source = "cfu.c"}]', INIT)
    assert cli("bazel", dense, "--target", mine, "-o", "workspace").returncode == 0
    assert load_target("workspace/targets/mine.toml").board.text == INIT


@pytest.mark.slow
def test_cyclesim_counts_the_same_with_the_users_uart_as_with_a_known_one(dense):
    plain = kbench.run(dense, profile=True)
    own = kbench.run(dense, target=with_headers(), profile=True, explain=True)
    assert (own.runner, own.outputs) == ("cyclesim", "match")
    assert [each.cycles for each in own.ops] == [each.cycles for each in plain.ops]
    assert "your UART were not tried" in " ".join(own.notes)
    assert "!" not in Path(own.log).read_text()

    Path("build/generated/soc.h").unlink()
    with pytest.raises(kbench.BuildError, match=r"soc\.h.*add its folder to .*board\.include"):
        kbench.run(dense, target="mine.toml", profile=True, explain=True)


@pytest.mark.slow
def test_the_cure_for_an_own_counter_gives_a_prediction(dense):
    with pytest.raises(InputError, match="remove its `board` keys") as refusal:
        kbench.run(dense, target=target(TIMER_KEYS + OWN, TIMER + PUT), explain=True, profile=True)
    [kind] = re.findall(r"`(kind = .*)`", str(refusal.value))
    cured = kbench.run(
        dense, target=target(OWN.replace('kind = "own"', kind)), explain=True, profile=True
    )
    assert (cured.runner, cured.outputs) == ("cyclesim", "match")


@pytest.mark.slow
def test_start_up_sets_the_bits_and_passes_over_a_csr_that_the_core_lacks(dense):
    keys = "start_csr = [{number = 0xBC0, bits = 0x8000_0000}, {number = 0x340, bits = 0x41}]"
    source = """extern "C" const char* ConsoleWrite(const char*);
    void kbench_board_halt(int) {
      uint32_t text[1];
      asm volatile("csrr %0, mscratch" : "=r"(text[0]));
      ConsoleWrite(text[0] == 0x41 ? "is set\\n" : "is clear\\n");
    }"""
    image = kbench.build(dense, target=target(keys, source))
    on_spike, on_cyclesim = (kbench.run(image, runner=name) for name in ("spike", "cyclesim"))
    assert Path(on_spike.log).read_text().endswith("is set\n")
    assert (on_cyclesim.cycles, on_cyclesim.outputs) == (on_spike.cycles, "match")

    assert "has changed" not in cli("run", image.folder).stderr
    target(keys.replace("0x41", "0x42"), source)
    assert "this run is of the target as it was" in cli("run", image.folder).stderr


@pytest.mark.slow
def test_an_extension_that_the_compiler_lacks_gets_a_sentence(dense):
    with pytest.raises(InputError, match="knows no extension zbbb; check its spelling"):
        kbench.build(dense, isa="rv32im_zbbb")


def test_counters_are_columns_that_replace_no_other():
    result = made(op("ADD", 10))
    counted = replace(result.ops[0], counters={"misses": 1234, "cycles": 7, "model": 8})
    result = replace(result, ops=(counted,))
    [row] = csv.DictReader(io.StringIO(format_csv({"one": result})))
    wanted = {"misses": "1234", "cycles": "10", "counter.cycles": "7", "counter.model": "8"}
    assert wanted.items() <= row.items()
    assert re.search(r"misses.*\n.*\n.*1,234", format_markdown("one", result))
    [grid] = (each.grid for each in result_page(result).sections if each.key == "operators")
    assert dict(zip(*grid.texts(), strict=True))["misses"] == "1,234"


@pytest.mark.slow
def test_counters_cost_the_cycles_nothing_and_a_lacked_one_has_no_column(dense):
    listed = """counter = [
      {csr = "minstret", name = "retired"},
      {csr = "hpmcounter4"},  # which traps without Zihpm
      {csr = "mhpmcounter3", event = 2, bits = 32},
    ]"""
    plain = kbench.run(dense, profile=True)
    counted = kbench.run(dense, target=target(listed), profile=True)
    assert (counted.cycles, counted.outputs) == (plain.cycles, "match")
    inside = plain.profiler_cost.inside_operator
    wanted = [(each.cycles, {"retired": each.cycles - inside}) for each in plain.ops]
    assert [(each.cycles, each.counters) for each in counted.ops] == wanted
    assert "hpmcounter4 has no column: using its CSR traps" in counted.notes[0]
    assert "mhpmcounter3 has no column, since it stood still" in counted.notes[1]
    shown = cli("parse", counted.log).stdout
    assert re.search(rf"Operator +retired\n0 .* {wanted[0][1]['retired']:,}\n", shown)


@pytest.mark.slow
def test_a_narrow_timer_gives_ticks_and_never_a_wrapped_count(tmp_path):
    model = save_model([dense_graph(layers=6, width=64)], tmp_path / "long.tflite")
    plain = kbench.run(model, profile=True)
    assert plain.cycles > 2 * 2**17
    timed = kbench.run(model, target=target(TIMER_KEYS, TIMER), profile=True)
    assert (timed.measure, timed.timer_hz, timed.outputs) == ("ticks", 1_000_000, "match")
    halves = [each.cycles / 2 for each in plain.ops]
    assert [each.cycles for each in timed.ops] == pytest.approx(halves, abs=20)
    bare = [r.cycles - len(r.ops) * r.profiler_cost.per_operator for r in (plain, timed)]
    assert bare[1] == pytest.approx(bare[0] / 2, abs=30)
    assert "The counter has 16 bits" in timed.notes[0]
    assert Path(timed.log).read_text().endswith("good end\n")
    assert kbench.parse(timed.log, clock="1MHz").measure == "ticks"
    with pytest.raises(kbench.InputError, match="give --clock 1000000"):
        kbench.parse(timed.log, clock="200MHz", deadline="10ms")
    with pytest.raises(RunError, match="longer than one turn of the 16-bit counter"):
        kbench.run(model, target="mine.toml")


@pytest.mark.slow
def test_the_manuals_uart_lite_serves_the_loader_the_self_test_and_a_benchmark(dense):
    counter = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)[1]
    Path("uartlite.c").write_text(UART_LITE + counter)
    keys = 'board.counter = "cycles"\nboard.counter_bits = 32\n'
    Path("uartlite.toml").write_text(keys + UART_LITE_TARGET)
    with board("uartlite.toml") as running:
        result = kbench.run(dense, target="uartlite.toml", port=running.port)
        checked = cli("doctor", "--target", "uartlite.toml", "--port", running.port)
    assert (result.runner, result.measure, result.outputs) == ("serial", "instructions", "match")
    assert checked.returncode == 0, checked.stdout
    assert "kbench_board_counter advances, but counts instructions" in checked.stdout
