"""Results for the tests of reports."""

from kbench import Op, Result

HOSTILE = "=1</script><img src=x onerror=alert(1)><a href=\"//x\">a</a><b>'b'</b>|%{x}"


def made_up(ops=(), measure="ticks", **fields):
    fields.setdefault("cycles", sum(op.cycles for op in ops))
    return Result(format_version=1, measure=measure, ops=tuple(ops), **fields)


def nested(**fields):
    body = (Op(index=0, op="ADD", cycles=200), Op(index=1, op="MUL", cycles=301))
    ops = [
        Op(index=0, op="CONV_2D", cycles=1000, macs=100),
        Op(index=1, op="WHILE", cycles=600, children=body),
        Op(index=2, op="CONV_2D", cycles=90),
    ]
    return made_up(ops, **fields)
