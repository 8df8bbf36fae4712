"""Results for the tests of reports."""

from msgspec.structs import replace

from kbench import Op, Result
from kbench.result.explanation import Explanation, Instruction, Line, Loop, Stack, Traffic
from kbench.result.record import FloorBasis

HOSTILE = "=1</script><img src=x onerror=alert(1)><a href=\"//x\">a</a><b>'b'</b>|%{x}"


def made_up(ops=(), measure="ticks", **fields):
    fields.setdefault("cycles", sum(op.cycles for op in ops))
    return Result(format_version=1, measure=measure, ops=tuple(ops), **fields)


def with_hostile_explanation(result):
    """One operator with every name hostile, and every column of --explain filled."""
    causes = ("load_store", "dependency", "branch", "divide", "fetch", "vector")
    code = Instruction(address=0, text=HOSTILE, executions=1, cycles=700, file=HOSTILE, line=1)
    loop = Loop(
        function=HOSTILE, cycles=700, instructions=(code,), source={f"{HOSTILE}:1": HOSTILE}
    )
    kinds = ("alu", "multiply", "divide", "load", "store", "jump", "float", "vector", "system")
    why = Explanation(
        cycles=700,
        instructions=900,
        busy=100,
        stalls=dict.fromkeys(causes, 100),
        mix=dict.fromkeys(kinds, 100),
        traffic={HOSTILE: Traffic(1, 2)},
        stacks=(Stack((HOSTILE,), 700),),
        lines=(Line(HOSTILE, 1, 700),),
        loops=(loop,),
    )
    return replace(result, ops=(Op(index=0, op=HOSTILE, cycles=700, explanation=why),))


def nested(**fields):
    body = (Op(index=0, op="ADD", cycles=200), Op(index=1, op="MUL", cycles=301))
    ops = [
        Op(index=0, op="CONV_2D", cycles=1000, macs=100),
        Op(index=1, op="WHILE", cycles=600, children=body),
        Op(index=2, op="CONV_2D", cycles=90),
    ]
    return made_up(ops, **fields)


def with_floors(conv_cycles=1000):
    def floored(index, op, cycles, floor, bound, macs, nbytes):
        basis = FloorBasis(macs=macs, bytes=nbytes, macs_per_cycle=32, bytes_per_cycle=16)
        facts = {"floor_cycles": floor, "floor_bound": bound, "floor_basis": basis}
        return Op(index=index, op=op, cycles=cycles, **facts)

    ops = [
        floored(0, "CONV_2D", conv_cycles, 900, "arithmetic", 28_800, 1000),
        floored(1, "FULLY_CONNECTED", 600, 100, "memory", 1500, 1600),
        Op(index=2, op="RESHAPE", cycles=90, floor_cycles=0),
    ]
    return made_up(ops, "modelled cycles")
