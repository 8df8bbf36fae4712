"""Loops that are each held up by one thing, and the cause that --explain gives them."""

import pytest

import kbench
from kbench.profile import listings
from kbench.reports.stall_causes import CAUSES
from support import rebuild

pytestmark = pytest.mark.slow

GRAPH, CALL = "firmware/builtin/graph.cc", "  node.run();\n"
FIRST_PASSES = 301  # each loop is known by its number of passes


def each(pattern, numbers):
    return "; ".join(pattern.format(number) for number in numbers)


SCALAR = [
    ("dependency", "mul t2, t2, t2; " * 16),
    ("divide", "divu t2, sp, sp; add t3, t2, t2"),
    ("divider_busy", each("divu t{}, sp, sp", (2, 3, 4))),
    ("load_store", "lw t2, 0(t1); add t3, t2, t2; " * 8),
]
E32 = "vsetvli t2, zero, e32, m{}, ta, ma; ".format
LOOPS = {
    "coralnpu": [
        *SCALAR,
        ("load_store_busy", "sw zero, 0(t1); " * 16),
        ("float_busy", each("fmadd.s f{0}, f16, f17, f{0}", range(16))),
        ("float_busy", "fmadd.s f0, f16, f17, f0; " * 16),  # as fast as the last, so not `Dep`
        ("divider_busy", each("fdiv.s f{}, f16, f17", range(4))),
        ("divide", "fdiv.s f0, f0, f17; " * 4),
        ("vector", E32(1) + "vfmacc.vv v8, v1, v2; " * 16),
        ("vector", E32(1) + each("vmacc.vv v{}, v1, v2", (8, 9) * 8)),
        ("vector", E32(1) + "vredsum.vs v8, v1, v2; vmv.x.s t3, v8; add t4, t3, t3"),
        ("vector_busy", E32(4) + each("vfmacc.vv v{}, v0, v4", (8, 12, 16, 20) * 4)),
        ("vector_busy", E32(8) + each("vadd.vv v{}, v0, v0", (8, 16, 24) * 4)),
        ("vector_busy", E32(1) + each("vfdiv.vv v{}, v1, v2", range(8, 16))),
        ("vector_busy", E32(4) + each("vredsum.vs v{}, v0, v4", range(8, 16))),
        ("vector_busy", E32(2) + each("vrgather.vv v{}, v0, v4", range(8, 24, 2))),
        ("load_store_busy", E32(4) + each("vle32.v v{0}, (t1); vadd.vv v0, v{0}, v4", (8, 12))),
    ],
    "kelvin-timed": [
        *SCALAR,
        ("simd_result", ".word 0x00002000; " * 16),  # vadd.w.vv v0, v0, v0
        ("simd_queue", each(".word 0x00002020 | {} << 6", range(4, 64, 4))),  # vadd.w.vv.m vN, ...
        ("load_store_busy", each(".word 0x0003003f | {} << 6", range(4, 64, 4))),  # vld.b.x.m
    ],
}


@pytest.mark.parametrize("target", LOOPS)
def test_a_busy_unit_is_told_from_a_wait_for_a_result(dense, target, monkeypatch):
    monkeypatch.setattr(listings, "_MOST_LOOPS", 100)
    monkeypatch.setattr(listings, "_LEAST_SHARE", 0)
    planted = dict(enumerate(LOOPS[target], FIRST_PASSES))
    code = "; ".join(
        f"li t0, {passes}; 1: {body}; addi t0, t0, -1; bnez t0, 1b"
        for passes, (_, body) in planted.items()
    )
    clobbered = '"t0", "t1", "t2", "t3", "t4"'
    work = f'alignas(32) static char data[128]; asm volatile("mv t1, %0; {code}"'
    work += f' :: "r"(data) : {clobbered});'
    isa = {"isa": "rv32imf_zve32f_zicsr_zifencei_zbb"} if target == "coralnpu" else {}
    image = kbench.build(dense, target=target, **isa, profile=True, warmup=0)
    rebuild(image, GRAPH, CALL, f"{CALL}  {work}\n")
    why = kbench.run(image, explain=True).ops[0].explanation

    assert sum(loop.cycles for loop in why.loops) == why.cycles
    assert why.stalls.keys() <= CAUSES.keys()
    every = [instruction for loop in why.loops for instruction in loop.instructions]
    for cause, cycles in why.stalls.items():
        assert sum(instruction.stalls.get(cause, 0) for instruction in every) == cycles
    assert sum(instruction.executions for instruction in every) == why.instructions
    found = {}
    for loop in (loop for loop in why.loops if loop.passes in planted):
        assert {instruction.executions for instruction in loop.instructions} == {loop.passes}
        assert list(loop.source.values()) == [work[:160]]
        totals = {c: sum(i.stalls.get(c, 0) for i in loop.instructions) for c in why.stalls}
        found[loop.passes] = (max(totals, key=totals.get), planted[loop.passes][1])
    assert found == planted
