"""The order, the lines and the steps of a history."""

import random
import statistics
import subprocess

import pytest
from msgspec.structs import replace

from kbench.comparison.history.steps import trace_history
from kbench.reports.history_layout import step_facts
from kbench.result.build_facts import ModelInfo
from kbench.result.provenance import Provenance, stamp
from support.made_history import DAY, at, commit, stamped
from support.made_results import made, op

LATER = "2026-06-01T00:00:00+00:00"


def history(*results):
    return trace_history({f"{number}.json": result for number, result in enumerate(results)})


def line_of(*results):
    (line,) = history(*results).lines
    return line


def counts(line):
    return [point.count - 100 for point in line.points]


def moves(line):
    return [(step.base.result.cycles - 100, step.new.result.cycles - 100) for step in line.steps]


def git(words):
    command = f"git -c user.name=a -c user.email=a@b {words}".split()
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def stamps(monkeypatch):
    """Of four real commits, each dated before its parent."""
    git("init -q")
    found = []
    for number in range(4):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-0{9 - number}T12:00:00+02:00")
        git(f"commit -q --allow-empty -m number{number}")
        found.append(stamp({}, {}))
    return found


def test_a_stamp_places_its_commit(stamps, tmp_path, monkeypatch):
    last = stamps[-1]
    assert (last.commit_date, last.commit_subject) == ("2026-01-06T10:00:00+00:00", "number3")
    assert (last.commit_depth, last.commit_parents) == (4, (stamps[2].commit,))
    (tmp_path / "kernel.cc").write_text("")
    assert stamp({}, {}).is_dirty is False  # results and builds are untracked too
    git("add kernel.cc")
    assert stamp({}, {}).is_dirty is True
    git(f"clone -q --depth 1 {tmp_path.as_uri()} shallow")
    monkeypatch.chdir("shallow")
    shallow = stamp({}, {})
    assert (shallow.commit_depth, shallow.commit_parents) == (None, last.commit_parents)


def test_git_places_results_that_name_only_a_commit_or_lie_in_its_folder(stamps):
    bare = {
        f"{n}.json": made(
            op("ADD", 100 + n), provenance=Provenance(date=DAY, commit=stamps[n].commit)
        )
        for n in (3, 0)
    }
    released = {f"out/{stamps[n].commit[:8]}/net.json": made(op("ADD", 100 + n)) for n in (2, 1)}
    found = trace_history(bare | released)
    assert counts(found.lines[0]) == [0, 1, 2, 3]
    assert [run.revision.subject for run in found.runs] == [f"number{n}" for n in range(4)]
    assert found.notes == ("The commit of 2 results is taken from the file's path.",)


@pytest.mark.parametrize(
    ("numbers", "changes"),
    [((9, 2, 5), {}), ((3, 1, 2), {"commit_depth": None})],
    ids=["sparse", "shallow"],
)
def test_the_order_is_that_of_the_commits(numbers, changes):
    dates = {min(numbers): LATER}  # the oldest was measured last
    results = [at(n, n, {"date": dates.get(n, DAY), **changes}) for n in numbers]
    assert counts(line_of(*results)) == sorted(numbers)


def test_results_outside_git_go_by_date_and_then_as_given():
    dated = [
        made(op("ADD", n), provenance=Provenance(date=d)) for n, d in ((104, LATER), (103, DAY))
    ]
    found = history(*dated, made(op("ADD", 102)), made(op("ADD", 101)))
    assert counts(found.lines[0]) == [2, 1, 3, 4]
    assert len(found.notes) == 2


def test_parents_in_a_circle_lose_no_result():
    assert counts(line_of(at(1, 1, {"commit_parents": (commit(2),)}), at(2, 2))) == [1, 2]


def test_a_step_names_its_layers_its_memory_and_what_came_with_it():
    model = ModelInfo("net", "b" * 64)
    changed = {"compiler": "gcc 14", "model": model, "arena_bytes": 1200}
    line = line_of(at(1, compiler="gcc 13"), at(2, compiler="gcc 13"), at(5, 1500, **changed))
    (step,) = line.steps
    assert dict(step_facts(step)) == {
        "Count": "1,100 to 1,600 instructions (+500, +45.5%)",
        "Layers": "#1 CONV_2D +500",
        "Memory": "arena +200 bytes",
        "Came with": "a change of compiler from gcc 13 to gcc 14; "
        "model from net (aaaaaaaaaaaa) to net (bbbbbbbbbbbb)",
        "Since": f"{commit(2)[:7]}; any commit after that one may be the cause",
    }


@pytest.mark.parametrize(
    "other",
    [{"measure": "cycles"}, {"target": "kelvin"}, {"kernels": "rvv"}, {"flags": ("-Os",)}],
)
def test_other_measures_and_set_ups_have_their_own_lines(other):
    found = history(at(1), at(2), at(1, 5, **other), at(2, 5, **other))
    assert sorted(map(counts, found.lines)) == [[5, 5], [1000, 1000]]
    assert not any(line.steps for line in found.lines)


def test_a_line_that_takes_over_from_another_starts_with_a_step():
    old, new = sorted(history(at(1), at(2, 5, kernels="rvv")).lines, key=counts, reverse=True)
    assert (moves(old), moves(new)) == ([], [(1000, 5)])
    assert "kernels from" in dict(step_facts(new.steps[0]))["Came with"]
    assert not any(line.steps for line in history(at(1), at(2, 5, measure="ticks")).lines)


def test_models_of_one_name_are_kept_apart():
    results = {
        f"{number}/{file}.json": at(number, count, model=ModelInfo("net", file * 64))
        for number in (1, 2)
        for file, count in (("a", 1), ("b", 2))
    }
    assert [counts(line) for line in trace_history(results).lines] == [[1, 1], [2, 2]]


def test_edits_and_wrong_outputs_are_nothing_to_compare_with():
    edits = at(1, 7, {"is_dirty": True})
    line = line_of(edits, at(1), at(2), at(3, 5, outputs="mismatch"), at(4))
    assert counts(line) == [1000, 7, 1000, 5, 1000]
    assert moves(line) == [(1000, 7), (1000, 5)]
    assert line.steps[0].new.name == f"{commit(1)[:7]}+edits"
    assert step_facts(line.steps[1])[0] == ("Warning", "wrong outputs")


def test_a_tree_that_stays_dirty_has_each_step_once():
    edited = [at(number, 7, {"is_dirty": True}) for number in (2, 3, 4)]
    assert moves(line_of(at(1), *edited)) == [(1000, 7)]


def test_a_commit_measured_again_blames_no_other():
    old = {"compiler": "gcc 13"}
    again = at(1, 900, {"date": LATER}, compiler="gcc 14")
    line = line_of(again, at(1, **old), at(1, **old), at(2, **old))
    assert [len(point.repeats) for point in line.points] == [2, 1, 1]
    assert moves(line) == [(1000, 900)]
    assert "same commit" in dict(step_facts(line.steps[0]))["Since"]


def test_a_side_branch_blames_no_commit_of_the_main_one():
    side = at(9, 7, {"commit_parents": (commit(1),), "commit_depth": 2, "date": LATER})
    assert moves(line_of(at(1), at(2), side, at(3))) == [(1000, 7)]


def on_a_board(levels, between, within, samples, seed=0):
    chance = random.Random(seed)
    for number, level in enumerate(levels, 1):
        centre = level * chance.gauss(1, between)
        timed = tuple(round(centre * chance.gauss(1, within)) for _ in range(samples))
        result = made(measure="cycles", cycles=statistics.median(timed), iterations=timed)
        yield replace(result, provenance=stamped(number))


@pytest.mark.parametrize("length", [8, 300])
@pytest.mark.parametrize(
    ("between", "within", "samples"),
    [(0, 0.004, 5), (0.004, 0.0001, 5), (0.004, 0, 1), (0.004, 0, 3)],
)
def test_noise_is_no_step_and_hides_none(length, between, within, samples):
    half = length // 2
    line = line_of(*on_a_board([1e6] * half + [1.08e6] * half, between, within, samples))
    assert [step.new.revision.depth for step in line.steps] == [half + 1]


def test_a_drift_within_the_noise_adds_up_to_a_step():
    line = line_of(*on_a_board([1e6 + 500 * n for n in range(40)], 0, 0.003, 5))
    assert line.steps and all(step.count.ratio > 1.005 for step in line.steps)


def test_cycles_that_never_vary_are_exact():
    results = [
        at(n, n, measure="cycles", iterations=(100 + n,) * 3, build_id=str(n)) for n in (1000, 1001)
    ]
    assert moves(line_of(*results)) == [(1000, 1001)]
