"""`kbench run --profile --explain`."""

import io
import json

import numpy as np
import pytest
from msgspec.structs import replace
from rich.console import Console

import kbench
from kbench.builder.elf import Elf
from kbench.builder.symbol_names import readable
from kbench.model.writer import GraphBuilder
from kbench.profile import trace
from kbench.reports.terminal.result import print_result
from support import assert_refused, cli, dense_graph, rebuild, save_model
from support.reports import with_hostile_explanation

GRAPH = "firmware/builtin/graph.cc"
CALL = "  node.run();\n"


def explain(model, target="coralnpu", **options):
    return kbench.run(model, target=target, profile=True, explain=True, **options)


def every_op(result):
    return [op for top in result.ops for _, op in top.walk()]


def assert_adds_up(op):
    why = op.explanation
    assert why.cycles == sorted(op.samples or [op.cycles])[(len(op.samples) - 1) // 2]
    assert why.busy + sum(why.stalls.values()) == sum(why.functions.values()) == why.cycles
    assert sum(why.mix.values()) == why.instructions
    assert "other" not in why.stalls


def with_code(image, code):
    """Runs it with `code` inside every operator."""
    rebuild(image, GRAPH, CALL, f"{CALL}  {code}\n")
    return kbench.run(image, explain=True)


@pytest.fixture
def nesting(tmp_path):
    """Its first operator calls a subgraph, in the first inference only."""
    main, init = GraphBuilder(), GraphBuilder()
    main.add("CALL_ONCE", [], [], init_subgraph_index=1)
    handle = init.tensor((), "resource")
    init.add("VAR_HANDLE", [], [handle], container="", shared_name="state")
    init.add("ASSIGN_VARIABLE", [handle, init.constant(np.ones(8, np.float32))], [])
    output = main.tensor((64,), "float32")
    main.add("RELU", [main.input((64,), "float32")], [output])
    return save_model([main.finish([output]), init.finish([])], tmp_path / "nesting.tflite")


@pytest.mark.slow
def test_counts_are_unchanged_and_add_up(nesting):
    image = kbench.build(nesting, target="coralnpu", profile=True, warmup=0)
    plain, result = kbench.run(image), kbench.run(image, explain=True)
    assert (result.outputs, result.cycles) == ("match", plain.cycles)
    assert [op.cycles for op in every_op(result)] == [op.cycles for op in every_op(plain)]
    assert result.ops[0].children  # with no warm-up, CALL_ONCE calls its subgraph
    for op in every_op(result):
        assert_adds_up(op)
    *callers, kernel = result.ops[1].explanation.stacks[0].called
    # The rendered function between the last two has left by a tail call.
    assert callers == ["kbench::Run", "kbench::RunNode"]
    assert "Relu" in kernel
    assert all("explanation" not in op for op in json.loads(plain.to_json())["ops"])
    result.save("result.json")
    assert kbench.load("result.json") == result


@pytest.mark.slow
def test_without_a_timing_model_the_counts_are_spikes(dense):
    result = explain(dense, "iss")
    on_spike = kbench.run(dense, target="iss", profile=True, runner="spike")
    assert [op.explanation.instructions for op in result.ops] == [op.cycles for op in on_spike.ops]
    why = result.ops[0].explanation
    assert (why.busy, why.stalls, why.cycles_per_instruction) == (None, {}, None)
    assert why.mix["multiply"] >= 16 * 16
    assert result.measure == "instructions"
    assert any("shows no stalls" in note for note in result.notes)


@pytest.mark.parametrize("repeat", [2, 3])
@pytest.mark.slow
def test_repeats_whose_counts_and_nesting_differ(nesting, repeat):
    result = explain(nesting, warmup=0, repeat=repeat)
    assert len(set(result.ops[0].samples)) > 1
    for op in every_op(result):
        assert_adds_up(op)


@pytest.mark.slow
def test_planted_work_is_found_with_its_cause_and_line(dense):
    image = kbench.build(dense, target="coralnpu", profile=True)
    before = kbench.run(image, explain=True).ops[0].explanation
    work = r".rept 500\n divu t0, sp, sp\n .endr\n .rept 7\n lh t0, -4(sp)\n sb t0, -4(sp)\n .endr"
    after = with_code(image, f'asm volatile("{work}" ::: "t0");').ops[0].explanation
    assert after.mix["divide"] - before.mix.get("divide", 0) == 500
    assert after.instructions - before.instructions == 514
    assert max(after.stalls, key=after.stalls.get) == "divide"
    new, old = after.traffic["dtcm"], before.traffic["dtcm"]
    assert (new.read - old.read, new.written - old.written) == (14, 7)
    assert next(iter(after.functions)) == "kbench::RunNode"
    hottest = after.lines[0]
    assert hottest.file == GRAPH
    assert "divu" in (image.folder / GRAPH).read_text().splitlines()[hottest.line - 1]


@pytest.mark.slow
def test_vector_instructions_and_their_traffic(dense):
    image = kbench.build(dense, target="coralnpu", profile=True)
    before = kbench.run(image, explain=True).ops[0].explanation
    work = (
        r"addi t0, sp, -16\n vsetivli x0, 3, e32, m1, ta, ma\n vle32.v v1, (t0)\n vse8.v v1, (t0)"
    )
    after = with_code(image, f'asm volatile("{work}" ::: "t0");').ops[0].explanation
    assert after.mix["vector"] - before.mix.get("vector", 0) == 3
    assert after.vector_share == after.mix["vector"] / after.instructions
    new, old = after.traffic["dtcm"], before.traffic["dtcm"]
    assert (new.read - old.read, new.written - old.written) == (12, 3)


@pytest.mark.slow
def test_a_count_that_the_trace_does_not_bear_out_is_an_error(dense):
    image = kbench.build(dense, target="coralnpu", profile=True)
    rebuild(image, "firmware/bench/profiler.cc", "now - event.ticks", "now - event.ticks + 1")
    assert_refused(cli("run", image.folder, "--explain"), 3, "disagrees", "operator 0")


@pytest.mark.slow
def test_a_reading_that_is_retried_when_the_clock_wraps(dense, tmp_path):
    elf = Elf(kbench.build(dense, profile=True).elf)
    begin, end = (elf.symbol(name).address for name in (trace._BEGIN, trace._END))
    cuts = [(1, begin, 1), (2, begin, 1), (4, end, 2), (8, end, 2), (16, 0, 3)]
    (tmp_path / "trace").write_text("".join("spent busy {}\ncut {} {}\n".format(*c) for c in cuts))
    assert [event.cycles for event in trace.read_trace(tmp_path, elf).events] == [12]


@pytest.mark.slow
def test_code_without_debug_information(dense):
    image = kbench.build(dense, target="coralnpu", profile=True)
    rebuild(image, "build.ninja", " -g ", " -g0 ")
    why = kbench.run(image, explain=True).ops[0].explanation
    assert "kbench::RunNode" in why.functions
    assert (why.lines, why.cycles_without_line) == ((), why.cycles)


@pytest.mark.slow
def test_the_terminal_holds_200_operators_and_any_name(tmp_path):
    model = save_model([dense_graph(layers=199)], tmp_path / "deep.tflite")
    done = cli("run", model, "--profile", "--explain", "--target", "coralnpu", "--json", "r.json")
    assert "The 20 costliest of 200 operators" in done.stdout, done.stderr
    console = Console(file=io.StringIO(), width=80)
    print_result(with_hostile_explanation(replace(kbench.load("r.json"), log=None)), console)
    for text in (done.stdout, console.file.getvalue()):
        added = text[text.index("Where the cycles went") : text.index("Set-up")].splitlines()
        assert len(added) < 150  # with one loop's disassembly
        assert max(map(len, added)) <= 80


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "--profile"),
        (("--profile", "--runner", "spike"), "use --runner cyclesim"),
        (("--profile", "--target", "coralnpu", "--runner", "renode"), "use --runner cyclesim"),
        (("--profile", "--target", "kelvin"), "use --runner cyclesim"),
    ],
)
def test_refusals(dense, options, words):
    assert_refused(cli("run", dense, "--explain", *options), 2, "--explain", words)


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("memcpy", "memcpy"),
        ("_Z9broken", "_Z9broken"),
        ("_ZNK6kbench8Profiler5PrintEv", "kbench::Profiler::Print"),
        ("_ZN6kbench12_GLOBAL__N_17RunNodeERKNS_4NodeE", "kbench::RunNode"),
        ("_ZN6kbench7RescaleIxEEiT_NS_6FactorE", "kbench::Rescale<long long>"),
        ("_ZZ3AddIsEvvENKUlssE_clEss", "Add<short>::'lambda'::operator()"),
        ("_Znwj", "operator new"),
    ],
)
def test_names(symbol, name):
    assert readable(symbol) == name
