"""The callgrind and folded formats, as valgrind's own reader takes them."""

import re
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from support.firmware import PLANTED_LINE, firmware

pytestmark = pytest.mark.slow


def annotated(result, *options):
    """What callgrind_annotate prints, and the count of each function in that."""
    kbench.report(result, output="callgrind.out.1")
    command = ["callgrind_annotate", "--threshold=100", *options, "callgrind.out.1"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not done.stderr
    table = done.stdout.partition("-- Auto-annotated")[0]
    counts = {}
    for number, name in re.findall(r"(?m)^ *([\d,]+) \(.*?%\)  (?:[^:\n]*:)?(.+)$", table):
        counts[name] = counts.get(name, 0) + int(number.replace(",", ""))
    return done.stdout, counts


def folded(result):
    lines = (line.rpartition(" ") for line in kbench.report(result, format="folded").splitlines())
    return {tuple(frames.split(";")): int(count) for frames, _, count in lines}


def test_a_firmware_in_both_formats():
    result = kbench.sim(firmware(target="iss", opt=0, SCALE=1), "iss", explain=True)
    text, own = annotated(result)
    assert own == {"PROGRAM TOTALS": result.cycles, **result.explanation.functions}
    [planted] = (line for line in result.explanation.lines if line.line == PLANTED_LINE)
    assert re.search(rf"{planted.cycles:,} .*// planted", text)
    stacks = folded(result)
    assert sum(stacks.values()) == result.cycles
    assert ("instructions", "_start", "main", "work", "slow") in stacks
    _, inclusive = annotated(result, "--inclusive=yes")
    for name in ("main", "work", "slow", "print_number"):  # the last is recursive
        assert inclusive[name] == sum(count for frames, count in stacks.items() if name in frames)
    assert ":quick (14x)" in annotated(result, "--tree=calling")[0]


def test_a_models_operators_in_both_formats(dense):
    result = kbench.run(dense, target="coralnpu", profile=True, explain=True)
    total = sum(op.cycles for op in result.ops)
    _, own = annotated(result, "--auto=no")
    assert own.pop("PROGRAM TOTALS") == sum(own.values()) == total
    _, inclusive = annotated(result, "--auto=no", "--inclusive=yes")
    stacks = folded(result)
    for op in result.ops:
        name = f"{op.op}#{op.index}"
        assert inclusive[name] == op.cycles
        assert sum(count for frames, count in stacks.items() if frames[1] == name) == op.cycles


def test_an_older_result_a_second_writing_and_refusals():
    result = kbench.sim(firmware(), "coralnpu", explain=True)
    older = replace(result, explanation=replace(result.explanation, call_graph=None))
    assert annotated(older)[1] == annotated(result)[1]
    for _ in range(2):
        kbench.report(result, output="app.folded")
    Path("theirs.folded").write_text("main;work 12\n")
    with pytest.raises(kbench.InputError, match="not a report from kbench"):
        kbench.report(result, output="theirs.folded")
    with pytest.raises(kbench.InputError, match="--explain"):
        kbench.report(replace(result, explanation=None), format="folded")
    with pytest.raises(kbench.InputError, match="holds one result"):
        kbench.report(result, result, format="callgrind")
