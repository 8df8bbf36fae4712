"""`kbench sim` on programs that kbench did not build."""

import io
import json
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import kbench
from support import assert_refused, cli
from support.assembled import assemble
from support.firmware import PLANTED_LINE, firmware

pytestmark = pytest.mark.slow

BUSY = "while (1) ++result"


def assembled(code):
    return assemble(f".globl _start\n_start: li a0, 3\n{code}\n.data\nflag: .word 0\n", "rv32imc")


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize(("target", "opt"), [("coralnpu", 2), ("kelvin-timed", 0)])
def test_functions_add_up_and_the_planted_loop_is_the_top_line(compiler, opt, target):
    result = kbench.sim(firmware(target=target, compiler=compiler, opt=opt), target, explain=True)
    why = result.explanation
    assert (result.measure, result.program.stop, result.program.function) == (
        "modelled cycles",
        "loop",
        "main",
    )
    assert sum(why.functions.values()) == why.busy + sum(why.stalls.values()) == result.cycles
    assert next(iter(why.functions)) == "slow"
    assert set(why.functions) == {"_start", "main", "work", "quick", "slow", "done"}
    assert (Path(why.lines[0].file).name, why.lines[0].line) == ("firmware.c", PLANTED_LINE)
    assert max(why.stalls, key=why.stalls.get) in ("divide", "divider_busy")
    assert why.loops[0].function == "slow"
    assert max(why.loops[0].instructions, key=lambda each: each.cycles).executions == 1000
    assert why.instructions == result.program.instructions
    assert kbench.sim("app.elf", target).cycles == result.cycles


@pytest.mark.parametrize(
    ("code", "stop", "instructions"),
    [
        ("j .", "loop", 1),
        ("1: nop; fence; j 1b", "loop", 1),
        ("1: bnez a0, 1b", "loop", 1),
        ("1: wfi; j 1b", "wfi", 1),
        ("1: addi a0, a0, -1; bnez a0, 1b; wfi", "wfi", 7),
        ("1: beqz a0, 1b; nop; wfi", "wfi", 3),
        ("la a1, flag; 1: lw a0, (a1); beqz a0, 1b", "poll", 3),
        ("la a1, flag; sw a0, (a1); 1: lw a0, (a1); beqz a0, 1b; wfi", "wfi", 6),
        # Its first turn goes round, and changes what the second reads.
        ("li a1, 0; 1: mv a2, a1; li a1, 1; beqz a2, 1b; wfi", "wfi", 8),
    ],
)
def test_it_stops_where_nothing_more_can_happen(code, stop, instructions):
    result = kbench.sim(assembled(code), "iss", isa="rv32imc", timeout=20)
    assert (result.program.stop, result.cycles, result.failures) == (stop, instructions, ())


@pytest.mark.parametrize("target", ["iss", "coralnpu", "kelvin-timed"])
def test_the_parts_of_a_run_add_up_to_it(target):
    elf = firmware(target=target)
    spans = [(None, "work"), ("work", "slow"), ("slow", None)]
    parts = [kbench.sim(elf, target, from_=a, until=b, explain=True) for a, b in spans]
    assert sum(part.cycles for part in parts) == kbench.sim(elf, target).cycles
    assert set(parts[1].explanation.functions) == {"work", "quick"}
    assert parts[1].program.span == "from work to slow"


def test_one_symbol_for_both_ends_counts_one_turn():
    elf = assembled("turn: addi a0, a0, 1; nop; j turn")
    assert kbench.sim(elf, "iss", isa="rv32imc", from_="turn", until="turn").cycles == 3


def test_ends_that_are_not_there():
    elf = firmware()
    for keywords, error, words in (
        ({"from_": "slo"}, kbench.InputError, "did you mean slow"),
        ({"until": "result"}, kbench.InputError, "not in the program's code"),
        ({"until": ""}, kbench.InputError, "no symbol"),
    ):
        with pytest.raises(error, match=words):
            kbench.sim(elf, "coralnpu", **keywords)
    passed = kbench.sim(elf, "coralnpu", from_="done", until="work")
    assert any("did not reach --until work" in note for note in passed.notes)
    with pytest.raises(kbench.RunError, match="wfi in _start before --from later"):
        kbench.sim(assembled("wfi; later: nop"), "iss", isa="rv32imc", from_="later")


def test_a_damaged_file_is_refused():
    whole = firmware().read_bytes()
    info = ELFFile(io.BytesIO(whole)).get_section_by_name(".debug_info")["sh_offset"]
    for offset, words in ((30, "not a whole ELF"), (info + 4, "debug information")):
        Path("bad.elf").write_bytes(whole[:offset] + b"\x63" + whole[offset + 1 :])
        with pytest.raises(kbench.InputError, match=words):
            kbench.sim("bad.elf", "coralnpu", explain=True)


def test_a_cpp_function_goes_by_its_name():
    elf = assembled("_ZN3app4stepEv: nop; _Z1fi: nop; _Z1fj: wfi")
    for name in ("app::step", "step", "_ZN3app4stepEv", "0x80000002"):
        assert kbench.sim(elf, "iss", isa="rv32imc", until=name).cycles == 1
    with pytest.raises(kbench.InputError, match="fits 2 places"):
        kbench.sim(elf, "iss", isa="rv32imc", until="f")


def test_a_timeout_gives_what_was_counted_and_passes_no_gate():
    sim = ("sim", firmware(ENDING=BUSY), "--target", "coralnpu", "--explain", "--timeout", "0.05")
    done = cli(*sim, "--json", "cut.json")
    assert_refused(done, 3, "only part of its count", "--timeout")
    cut = kbench.load("cut.json")
    assert cut.program.stop == "timeout"
    assert sum(cut.explanation.functions.values()) == cut.cycles > 10**5
    assert f"Until the timeout  {cut.cycles:,}" in done.stdout
    assert kbench.report(cut, format="folded").startswith("modelled_cycles_until_timeout;")
    whole = kbench.sim("app.elf", "coralnpu", until="done")
    for sides in ((cut, whole), (whole, cut), (cut, cut)):
        with pytest.raises(kbench.InputError, match="timeout"):
            kbench.compare(*sides, fail_above=10**6)


def test_compare_gates_programs_and_names_the_function():
    base = kbench.sim(firmware(), "coralnpu", explain=True)
    new = kbench.sim(firmware(TURNS=1500), "coralnpu", explain=True)
    outcome = kbench.compare(base, new, fail_above=5)
    assert outcome.passed is False
    assert json.loads(outcome.to_json())["pairs"][0]["functions"][0]["name"] == "slow"
    assert kbench.compare(new, base, fail_above=5).passed
    with pytest.raises(kbench.InputError, match="from reset to slow"):
        kbench.compare(base, kbench.sim("app.elf", "coralnpu", until="slow"), fail_above=5)
    assert "Functions" in kbench.report(base, new, format="html")


@pytest.mark.parametrize(("scale", "unit"), [(1, "instructions"), (1000, "ticks")])
def test_a_printed_profile_is_read_in_its_own_unit(scale, unit):
    heard = []
    elf = firmware(target="iss", SCALE=scale)
    result = kbench.sim(elf, "iss", explain=True, console=heard.append)
    assert [f"{op.op} took {op.cycles} ticks (0 ms)." for op in result.ops] == (
        b"".join(heard).decode().splitlines()
    )
    assert (len(result.ops), result.program.log_measure) == (2, unit)
    assert result.cycles == result.program.instructions
    assert set(result.to_dataframe()["measure"]) == {unit}
    for form in ("table", "markdown", "html", "csv", "perfetto"):
        text = kbench.report(result, format=form)
        assert "SOFTMAX" in text
        assert "--model" not in text


def test_standard_output_holds_what_was_asked_for():
    sim = ("sim", firmware(target="iss", SCALE=1), "--target", "iss", "--explain")
    printed = cli(*sim, "--print", "divisor", "--json", "result.json")
    assert (printed.returncode, printed.stdout) == (0, "3\n")
    assert "Stopped at an endless loop in main" in printed.stderr
    stored = json.loads(cli(*sim, "--json", "-").stdout)
    assert stored["cycles"] == stored["explanation"]["cycles"] == kbench.load("result.json").cycles
    assert_refused(cli(*sim, "--json", "app.elf"), 2, "is the program")


def test_calls_that_never_return_leave_the_stacks_bounded():
    elf = assembled("li a0, 5000; again: addi a0, a0, -1; beqz a0, 1f; jal again; 1: wfi")
    why = kbench.sim(elf, "iss", isa="rv32imc", explain=True).explanation
    assert max(len(stack.functions) for stack in why.stacks) == 256
    assert sum(why.functions.values()) == why.cycles
