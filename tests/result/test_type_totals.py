from kbench.result.record import Op
from kbench.result.type_totals import totals_by_type
from support.reports import made_up


def row(name, cycles, *children, **fields):
    return Op(index=0, op=name, cycles=cycles, children=children, **fields)


def totals(*ops):
    return {name: total[1:] for name, total in totals_by_type(made_up(ops)).items()}


def test_what_runs_inside_a_caller_counts_under_its_own_type():
    dense = row("FULLY_CONNECTED", 300, macs=64)
    branch = row("IF", 320, dense, macs=64)
    assert totals(row("WHILE", 700, dense, branch, macs=128), dense) == {
        "WHILE": (1, 80, 0, ()),
        "FULLY_CONNECTED": (3, 900, 192, ()),
        "IF": (1, 20, 0, ()),
    }


def test_events_inside_a_kernel_stay_with_their_operator():
    conv = row("CONV_2D", 500, row("im2col", 100))
    found = totals(row("IF", 600, row("region branch", 550, conv)))
    assert found == {"IF": (1, 100, None, ()), "CONV_2D": (1, 500, None, ())}


def test_a_caller_keeps_its_own_part_of_each_sample():
    loop = row("WHILE", 50, row("ADD", 30, samples=(30, 31, 29)), samples=(50, 55, 40))
    assert totals(loop)["WHILE"] == (1, 20, None, (20, 24, 11))
    varied = row("WHILE", 50, row("ADD", 30), samples=(50, 90, 40))
    assert totals(varied)["WHILE"] == (1, 20, None, ())


def test_a_coarse_timer_gives_no_negative_count():
    assert totals(row("IF", 1, row("ADD", 1), row("ADD", 1)))["IF"] == (1, 0, None, ())
