"""Other ports' forms, people's own events, spreadsheets, archives and budgets."""

import gzip
from pathlib import Path

import pytest

import kbench
from support.made_logs import as_csv, as_log, as_totals, model_of, parse, rows_of

NET = [("CONV_2D", 7_654_321), ("ADD", 40_100), ("MUL", 252_000), ("MEAN", 700), ("SOFTMAX", 1234)]
TOTAL = sum(ticks for _, ticks in NET)
OTHER = [("CONV_2D", 500), ("FULLY_CONNECTED", 900), ("LOGISTIC", 70)]
INNER = [NET[0], ("im2col", 2_000_000), ("Gemm", 5_000_000), ("dot", 4_000_000), *NET[1:]]


def lines(form, header="", order=range(5)):
    return header + "".join(form.format(n=n, tag=NET[n][0], ticks=NET[n][1]) + "\n" for n in order)


def grouped(first):
    return f"Event;Tag;Ticks\n0;CONV_2D;{first}\n" + lines("{n};{tag};{ticks:,}", "", range(1, 5))


@pytest.fixture(params=["bare", "with-model"])
def model(request):
    return model_of([tag for tag, _ in NET]) if request.param == "with-model" else None


AMBIQ = '"Event","Tag","uSeconds","Est MACs","cycles","cpi"\n'
STAMP = "[00:00:01.000,456] <inf> app: "
ARM = lines("{tag} : cycle_cnt : {ticks} cycles")
IN_CYCLES = {
    "ambiq-csv": lines("{n}, {tag}, 12, 0, {ticks}, 3", AMBIQ),
    "ambiq-behind-a-logger": lines(STAMP + "{n},{tag},12, 0, {ticks}, 3", STAMP + AMBIQ),
    "ambiq-log": lines("{tag} took 12 us ({ticks} cycles)."),
    "arm": f"{ARM}Profiler report, CPU cycles per operator:\n{ARM}"
    f"Operator(s) total: {TOTAL} CPU cycles\nInference runtime: {TOTAL + 99} CPU cycles total\n",
    "silicon-labs": lines("--------\n{tag}\nExecution time: 1.00 ms\nCPU cycle count:   {ticks:,}")
    + f"--------\nProfiling summary:\nTotal CPU cycle count:  {TOTAL:,}\n",
}
IN_TICKS = {
    "benchmark": f"InitializeRunner took 9 ticks (0 ms).\nRun(1) took {TOTAL + 9} ticks (0 ms)\n"
    f"{as_log(NET)}Run(10) took {10 * TOTAL} ticks (0 ms)\n",
    "set-up": as_csv([("AllocateTensors", 41_000), *NET]),
    "no-full-stop": as_log([*NET, ("Invoke", TOTAL + 80)]).replace(".", ""),
    "own-timing": f"{as_log(NET)}Inference took {TOTAL + 80} ticks\n",
    "total": as_csv([*NET, ("Total", TOTAL)]),
    "total-in-capitals": as_log([*NET, ("TOTAL", TOTAL)]),
    "inner-events": as_csv(INNER * 2),
    "ms-first": lines("{tag} took 1.5 ms ({ticks} ticks)"),
    "padded": lines("{n:<5},{tag:<16},{ticks:<16},1.00%", '"Event","Tag","Ticks", "Percentage"\n'),
    "sorted": lines("{n},{tag},{ticks}", "Event,Tag,Ticks\n", [0, 2, 1, 4, 3]),
    "reversed": lines("{ticks};{tag};{n}", "Ticks;Tag;Event\n", [4, 3, 2, 1, 0]),
    "no-numbers": lines("{tag},{ticks}", "Tag,Ticks\n"),
    "lower-case": (as_csv(NET) + as_totals(NET)).lower(),
    "lakhs": grouped("76,54,321"),
    "every-digit": grouped("7,654321E+06"),
    "swiss": grouped("7,654,321").replace(",", "\u2019"),
    "windows-1252": grouped("7,654,321").replace(",", "\xa0").encode("cp1252"),
    "c-strings": as_csv(NET).replace("\n", "\0\n"),
    "utf-16-added": (as_csv(OTHER) * 9).encode() + as_csv(NET).encode("utf-16"),
    "gzip": gzip.compress(as_csv(NET).encode()),
}


@pytest.mark.parametrize("case", IN_CYCLES | IN_TICKS)
def test_each_form_gives_the_operators(case, model):
    result = parse((IN_CYCLES | IN_TICKS)[case], model)
    assert (rows_of(result.ops), result.cycles) == (NET, TOTAL)
    assert result.measure == ("cycles" if case in IN_CYCLES else "ticks")
    assert bool(result.doubts) == (case == "inner-events" and not model)


REFUSED = {
    "nul": (as_csv(NET).replace("7654", "76\0" + "4"), "row 0"),
    "nul-at-the-end": (as_csv(NET).replace("40100", "4010\0"), "row 1"),
    "bad-byte-like-a-group-mark": (as_csv(NET).encode().replace(b"4321", b"\xff321"), "row 0"),
    "all-rounded": (lines("{n},{tag},{ticks:.2E}", "Event,Tag,Ticks\n"), "spreadsheet rounded"),
    "numbers-rounded-too": (lines("{n:.2E},{tag},{ticks:.2E}"), "spreadsheet rounded"),
    "wrapped-at-spaces": (as_log(NET).replace(" ticks", "\nticks"), "line wrap"),
    "sums-rounded": (as_totals(NET).replace(str(TOTAL), "7.95E+06"), "spreadsheet rounded"),
    "sorted-less-a-row": (lines("{n},{tag},{ticks}", "Event,Tag,Ticks\n", [4, 2, 1, 0]), "row 3"),
    "two-encodings": (as_csv(NET).encode("utf-16") + as_csv(NET).encode(), "could not be read"),
    "cut-gzip": (IN_TICKS["gzip"][:-9], "gzip"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_cause_is_named(case, model):
    text, words = REFUSED[case]
    with pytest.raises(kbench.InputError, match=words):
        parse(text, model)


def test_events_inside_kernels_are_children(model):
    inside = parse(as_csv(INNER), model).ops[0].children
    assert (rows_of(inside), rows_of(inside[1].children)) == (INNER[1:3], INNER[3:4])


def test_a_small_unknown_row_is_a_custom_operator_and_says_so():
    result = parse(as_csv([NET[0], ("MyFilter", 50), *NET[1:]]))
    assert result.cycles == TOTAL + 50
    assert "custom operators: MyFilter" in result.notes[0]


@pytest.mark.parametrize("form", [as_csv, as_log])
@pytest.mark.parametrize("rows", [NET + OTHER, OTHER + NET, (NET + OTHER) * 2])
def test_a_second_model_on_the_profiler(form, rows):
    result = parse(form(rows), model_of([tag for tag, _ in NET]))
    assert rows_of(result.ops) == NET
    assert "another model" in result.doubts[0]


def test_a_network_that_only_holds_the_model_is_another():
    with pytest.raises(kbench.InputError, match="another model"):
        parse(as_csv([("PAD", 5), ("MAX_POOL_2D", 9), *NET]), model_of([tag for tag, _ in NET]))


def test_times_are_not_called_cycles():
    esp = parse("Total time = 54\nFC time = 0\nDC time = 17\nconv time = 35\n")
    assert (esp.cycles, rows_of(esp.ops)) == (54, [("DEPTHWISE_CONV_2D", 17), ("CONV_2D", 35)])
    assert "millisecond" in esp.notes[0]
    ambiq = parse(lines('{n}, {tag}, {ticks}, "1,2"', '"Event","Tag","uSeconds","Shape"\n'))
    assert (ambiq.cycles, ambiq.measure, esp.measure) == (TOTAL, "ticks", "ticks")
    assert "microseconds" in ambiq.notes[0]


def test_cfu_playgrounds_total_outlives_its_rows():
    result = parse(as_csv([("ADD", "lu")]) + "  1M ( 1200345 )  cycles total\n")
    assert (result.cycles, result.ops) == (1_200_345, ())
    assert "l modifier" in result.notes[0]


def test_a_budget_passes_only_on_a_log_that_is_proved_whole():
    def failures(text, model=None, budget="20M"):
        Path("a.log").write_text(text)
        return kbench.parse("a.log", model, max_cycles=budget).failures

    model = model_of([tag for tag, _ in NET])
    assert failures(as_csv(NET), model) == ()
    for text in (as_csv(NET * 2), as_csv(NET) * 2, as_csv(NET) + as_totals(NET), IN_TICKS["total"]):
        assert failures(text) == ()
    assert "over budget" in failures(as_csv(NET[:3]), budget="1M")[0]
    cut = [as_csv(NET[:3]), as_csv(NET + NET[:3]), as_csv([*NET[1:], ("Total", TOTAL)])]
    for case in [*((text,) for text in cut), (as_csv(NET)[:-2], model)]:
        with pytest.raises(kbench.InputError, match="cannot be checked"):
            failures(*case)


def test_compare_reads_the_logs_in_folders():
    for folder in ("a", "b"):
        Path(folder).mkdir()
        Path(folder, "notes.txt").write_text("No profile is here.\n")
    Path("a/net.log.gz").write_bytes(IN_TICKS["gzip"])
    Path("b/net.log").write_text(as_csv([*NET[:4], ("SOFTMAX", 900_000)]))
    assert "SOFTMAX" in kbench.compare("a", "b", measure="cycles", fail_above=1).failures[0]
    assert kbench.compare("b/net.log", "a/net.log.gz", fail_above=1).passed
    for text, words in [(as_csv(NET)[:-2], "in doubt"), (as_csv(NET, lost=[1]), "net.log: ")]:
        Path("b/net.log").write_text(text)
        with pytest.raises(kbench.InputError, match=words):
            kbench.compare("a", "b", fail_above=1)


CASES = {
    "benchmark_totals.log": (5, 1_098_900),
    "setup_event.log": (5, 1_098_900),
    "events_in_kernels.log": (5, 1_098_900),
    "no_full_stop.log": (5, 1_098_900),
    "more_columns.log": (5, 1_098_900),
    "printf_lu_with_total.log": (0, 1_101_234),
    "wrapped.log": (13, 40_184_616),
    "sorted_by_ticks.csv": (13, 40_184_616),
}


def test_the_shared_cases(shared):
    for name, right in CASES.items():
        result = kbench.parse(shared / "cases/logs" / name)
        assert (len(result.ops), result.cycles) == right, name
    for name, words in [("nul_for_digit.log", "damaged"), ("two_encodings.log", "not be read")]:
        with pytest.raises(kbench.InputError, match=words):
            kbench.parse(shared / "cases/logs" / name)
