"""Which function a row is said to have run in."""

import io

import pytest
from msgspec.structs import replace
from rich.console import Console

import kbench
from kbench.builder.elf import Elf
from kbench.config.options import RunOptions
from kbench.log.follower import Follower
from kbench.profile.workers import with_workers, worker
from kbench.reports.grids import operator_grid
from kbench.reports.terminal.result import print_result
from kbench.result.explanation import Stack
from kbench.runners.capture import Request
from kbench.runners.cyclesim import runner


@pytest.mark.parametrize(
    ("stacks", "expected"),
    [
        ({"acme::Eval": 5, "acme::Eval tflite::Conv": 95}, "tflite::Conv"),
        ({"Eval": 1, "Eval Conv": 9, "Eval Conv __mulsf3": 90}, "Conv"),
        ({"Eval Conv": 30, "Eval Conv tflite::MultiplyByQuantizedMultiplier": 70}, "Conv"),
        ({"Eval": 2, "Eval memcpy": 98}, "Eval"),
        ({"Eval Conv Edge": 40, "Eval Conv Centre": 45, "Eval Conv Pack": 15}, "Conv"),
        ({"Eval": 30, "First": 40, "Second": 35}, "First"),
        ({"": 50, "kbench::Profiler::End ReadCycles": 40, "Eval": 3}, "Eval"),
        ({"tflite::MicroAllocator::ResetTempAllocations": 20, "Eval": 9}, "Eval"),
        ({"": 50, "ReadCycles": 4}, None),
    ],
)
def test_the_worker_is_the_innermost_function_with_most_of_the_work(stacks, expected):
    assert worker(Stack(("Invoke", *s.split()), n) for s, n in stacks.items()) == expected


@pytest.mark.slow
def test_the_rows_of_a_real_trace_are_named_and_shown(dense, tmp_path):
    image = kbench.build(dense, profile=True, repeat=2)
    result = kbench.run(image, runner="cyclesim", explain=True)
    request = Request(tmp_path, 60, Follower(image.manifest.build_id), RunOptions(explain=True))
    ops = with_workers(result.ops, runner.run(image, request).trace.events, Elf(image.elf))
    for op in ops:
        inside = (stack.cycles for stack in op.explanation.stacks if op.kernel in stack.functions)
        assert sum(inside) > op.cycles / 2
    assert ops[0].kernel == ops[1].kernel != ops[2].kernel
    as_tflm, text = replace(result, ops=ops, kernels=None), io.StringIO()
    print_result(as_tflm, Console(file=text, width=80))
    assert f"in {ops[0].kernel.partition(' ')[0]}" in text.getvalue()
    assert ops[0].kernel in [cell.text for cell in operator_grid(as_tflm).rows[0]]
