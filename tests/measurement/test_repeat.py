"""`--repeat`, with a delay planted in an operator so that the samples really vary."""

import statistics

import pytest
from msgspec.structs import replace

import kbench
from kbench.log.readout import Event, Readout
from kbench.log.repeats import merged
from kbench.result.assembly import assemble, operators_of
from support import assert_refused, cli, rebuild


def plant_delays(image, operator, turns):
    """`turns` has a count for each inference, the warm-up's first."""
    start = f"void Op{operator}() {{ "
    table = f"static const int turns[] = {{{', '.join(map(str, turns))}}}; static int call; "
    loop = 'for (int i = turns[call++]; i > 0; --i) asm volatile("nop"); '
    rebuild(image, "model.cc", start, start + table + loop)


@pytest.mark.slow
def test_samples_vary_and_the_remainder_stays_true(dense):
    image = kbench.build(dense, profile=True, repeat=3, output="out")
    steady = kbench.run(image)
    # Each delay is in another inference, so the total's median has one and no operator's does.
    plant_delays(image, 0, [1, 9000, 1, 1])
    plant_delays(image, 1, [1, 1, 5000, 1])
    done = cli("run", image.folder, "--repeat", 3, "--json", "varied.json")
    result = kbench.load("varied.json")
    assert (result.outputs, len(result.iterations)) == ("match", 3)
    first, second, last = result.ops
    assert first.samples[0] - 9000 > first.samples[1] == first.samples[2] == first.cycles
    assert second.samples[1] - 5000 > second.samples[0] == second.cycles
    assert last.samples == steady.ops[2].samples
    assert result.cycles == statistics.median(result.iterations)
    assert result.cycles - sum(op.cycles for op in result.ops) > 5000
    assert result.remainder == steady.remainder

    lines = [line for line in done.stdout.splitlines() if not line.startswith("Log")]
    assert max(map(len, lines)) <= 80
    spread = (max(first.samples) - first.cycles) / first.cycles
    assert f" {spread:.0%} " in next(line for line in lines if line.startswith("  0 "))
    assert "need not add up" in " ".join(lines)
    assert "Spread" in kbench.report(result, format="markdown").partition("### Operators")[2]

    parsed = kbench.parse(result.log, dense)
    ops = tuple(replace(op, kernel=None) for op in result.ops)  # a log does not name the kernels
    assert (parsed.ops, parsed.iterations) == (ops, result.iterations)


@pytest.mark.slow
def test_one_profile_has_no_samples(dense):
    once = kbench.build(dense, profile=True, repeat=1)
    assert once == kbench.build(dense, profile=True)
    assert not any(op.samples for op in kbench.run(once).ops)


@pytest.mark.slow
def test_many_profiles_fit_a_log_in_memory(dense):
    result = kbench.run(dense, profile=True, repeat=50, target="coralnpu")
    assert [len(op.samples) for op in result.ops] == [50] * 3


@pytest.mark.slow
def test_the_oracle_follows_a_model_with_state():
    result = kbench.run("soundstream", profile=True, repeat=3, warmup=0)
    assert result.outputs == "match"
    call = result.ops[0]  # only the first inference runs its subgraph
    assert (call.op, call.children) == ("CALL_ONCE", ())
    assert call.samples[0] > call.samples[1] == call.cycles


@pytest.mark.slow
def test_without_a_profile_it_is_the_iterations(dense):
    result = kbench.run(dense, repeat=5)
    assert (len(result.iterations), result.ops) == (5, ())


def test_a_loop_that_turns_unevenly_keeps_its_middle_inference():
    def profile(ticks, turns):
        loop = Event("WHILE", ticks, (Event("ADD", ticks // 10),) * turns)
        return loop, Event("IF", ticks, (Event("MUL", ticks // 2),))

    events = merged([profile(900, 9), profile(100, 1), profile(300, 3)])
    readout = Readout(iterations=(1810, 210, 610), events=events)
    result = assemble(readout, operators_of(readout, None), (), measure="cycles")
    loop, branch = result.ops
    assert (loop.cycles, loop.samples, result.remainder) == (300, (900, 100, 300), 10)
    assert [(op.cycles, op.samples) for op in loop.children] == [(30, ())] * 3
    assert [(op.cycles, op.samples) for op in branch.children] == [(150, (450, 50, 150))]
    assert "What operator 0 called differed" in result.notes[-1]
    with pytest.raises(ValueError, match="different operators"):
        merged([profile(1, 1), profile(1, 1)[:1]])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--profile", "--repeat=0"], "--repeat is 0"),
        (["--profile", "--repeat=900000"], "give at most 125,000"),
        (["--repeat=2", "--iterations=4"], "give only one"),
    ],
)
def test_a_bad_count_is_refused(dense, arguments, cause):
    assert_refused(cli("run", dense, *arguments), 2, cause)


@pytest.mark.slow
def test_a_folder_built_otherwise_is_refused(dense):
    folder = kbench.build(dense, profile=True).folder
    assert_refused(cli("run", folder, "--repeat=4"), 2, "not with this --repeat")
