"""What the top of a result's page claims."""

from msgspec.structs import replace

from kbench import Op
from kbench.comparison.demands import Demands
from kbench.config.options import Gates
from kbench.reports.html.parts import format_page
from kbench.reports.html.result import result_page
from kbench.target.placement import RegionUse
from support.reports import made_up, nested, with_floors, with_hostile_explanation


def cards(result):
    return {card.label: (card.value, card.unit) for card in result_page(result).headlines}


def section(result, key):
    return next(each for each in result_page(result).sections if each.key == key)


def leads(result):
    return [(each.layer, each.text) for each in section(result, "changes-to-try").findings]


def test_budgets_are_met_only_if_some_were_set():
    def judged(**gates):
        return Demands(Gates(**gates)).judge(nested(clock_hz=1e6))[0]

    assert cards(judged())["Budgets"][0] == "none"
    assert cards(judged(max_cycles=1690))["Budgets"] == ("met", "held to --max-cycles")
    late = judged(deadline=0.001)
    assert cards(late)["Budgets"] == ("not met", "held to --deadline")
    assert cards(late)["Time"][0] == "1.69 ms"
    assert "--deadline is 1 ms" in result_page(late).warnings[0]


def test_the_code_of_a_page_leaves_most_of_a_megabyte_for_its_data():
    assert len(format_page(result_page(nested())).encode()) < 200_000


def test_the_fit_is_that_of_the_fullest_region():
    regions = (RegionUse("ram", 9000, {".arena": 4000}), RegionUse("rom", 100, {".text": 90}))
    fits = "fits", "the fullest region, rom, has 10 bytes free"
    assert cards(nested(memory=regions))["Memory"] == fits
    assert "Memory" not in cards(nested())


def test_the_costliest_layers_count_nothing_twice():
    rows = section(nested(), "costliest").grid.texts()[1:]
    assert [(row[0], row[2]) for row in rows] == [("0", "1,000"), ("1", "600"), ("2", "90")]


def test_an_operator_with_a_region_keeps_its_rate_and_its_colour():
    region = Op(index=0, op="region inner", cycles=900)
    ops = [
        Op(index=0, op="CONV_2D", cycles=900, macs=100, children=(region,)),
        Op(index=1, op="ADD", cycles=100, macs=100),
    ]
    assert "median (dotted, 5.00) of the 2 operators" in section(made_up(ops), "per-mac").caption
    assert [name for name, _ in section(made_up(ops), "timeline").legend][:2] == ["CONV_2D", "ADD"]
    assert cards(made_up(ops))["One inference"] == ("1,000", "ticks, 5.00 per MAC")


def test_leads_rest_on_the_result():
    (layer, text), *_, (_, last) = leads(with_floors())
    assert layer == "1"
    assert "The gap is 29.6% of the inference" in text  # 600 - 100 of 1,690
    assert "kbench advise" in last
    assert "--profile" in leads(made_up(cycles=5))[0][1]
    [(_, only)] = leads(replace(with_floors(), outputs="mismatch"))
    assert only.startswith("Correct the outputs first")
    stall, line, *_ = leads(with_hostile_explanation(made_up(cycles=700)))
    assert "14.3% of the operators' cycles" in stall[1]
    assert "spends 100% of its count" in line[1]


def test_operators_that_fell_back_for_one_reason_are_one_lead():
    slow = {"op": "CONV_2D", "kernel": "reference", "declined": "it is dilated"}
    ops = [
        Op(index=0, cycles=100, **slow),
        Op(index=1, cycles=300, **slow),
        Op(index=2, op="CONV_2D", cycles=600, kernel="rvv"),
    ]
    text = "CONV_2D and 1 more of its type take 40.0% of the inference outside the fast path"
    assert leads(made_up(ops, kernels="rvv"))[0] == ("1", f"{text}: it is dilated.")
    assert not any("fast path" in text for _, text in leads(made_up(ops[2:], kernels="rvv")))
