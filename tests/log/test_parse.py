"""What makes numbers silently wrong elsewhere."""

import contextlib
import io
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.log import lines
from kbench.log.parser import read_log
from kbench.model.source import find_model
from support.made_logs import as_csv, as_log, as_totals, model_of, parse, rows_of
from support.saved_logs import FORMS

NET = [("CONV_2D", 90_000), ("ADD", 4000), ("CONV_2D", 52_000), ("MEAN", 700), ("SOFTMAX", 1234)]
TOTAL = sum(ticks for _, ticks in NET)
SLOWER = [(tag, ticks + ticks // 20) for tag, ticks in NET]
BOOT = "*** Booting Zephyr OS build v4.0.0 ***\n"


def kelvin(body, total, iterations=1, prefix="INFO |", colon=": :"):
    return (
        f"{prefix}========== Begin Benchmark (net) ==========\n{body}"
        f"{prefix}Iterations: {iterations}\n"
        f"{prefix}Total Cycles{colon} {total:#018x}\n"
        f"{prefix}Average Cycles per Iteration{colon} {total // iterations:#018x}\n"
    )


@pytest.fixture(params=["bare", "with-model"])
def model(request):
    return model_of([tag for tag, _ in NET]) if request.param == "with-model" else None


GIVES_NET = {
    "one": (as_csv(NET), None),
    "log-form": (as_log(SLOWER + NET) + "Invoke took 99 ticks (1 ms)\n", "2 inferences"),
    "cold-warm-up": (as_csv([(t, 2 * n) for t, n in NET] + NET), "2 inferences"),
    "never-cleared": (as_csv(SLOWER) + as_csv(SLOWER + NET), "2 tables"),
    "header-lost": (as_csv(SLOWER) + as_csv(NET).partition("\n")[2], "2 tables"),
    "two-boots": (BOOT + as_log(SLOWER[:3]) + BOOT + as_log(NET), "2 boots"),
    "failed-boot-first": ("Failed to resize buffer.\n" + BOOT + as_csv(NET), "2 boots"),
    "second-cut-short": (as_csv(NET + NET[:3]), "cut short"),
    "second-cut-after-a-row": (as_csv(NET + NET[:1]), "cut short"),
    "second-cut-in-a-number": (as_csv(NET + NET)[:-3], "cut short"),
    "last-table-cut-short": (as_csv(NET) + as_csv(SLOWER[:4]), "cut short"),
    "last-table-cut-in-a-number": (as_csv(NET) + as_csv(NET)[:-3], "cut short"),
    "last-table-empty": (as_csv(NET) + as_csv([]), "could not be used"),
    "row-lost-in-warm-up": (as_csv(SLOWER + NET, lost=[2]), "2 inferences"),
    "row-lost-in-last": (as_csv(NET + SLOWER, lost=[6]), "damaged"),
    "row-doubled": (as_csv(NET).replace("1,ADD,4000\n", "1,ADD,4000\n" * 2), None),
    "late-start": (as_csv(SLOWER * 2 + NET, lost=[0, 1]).partition("\n")[2], "3 inferences"),
    "csv-broken-log-whole": (as_log(NET) + as_csv(NET, lost=[1]), "row 1 is missing"),
    "padded-cells": (as_csv(NET).replace(",", " , "), None),
    "columns-moved-and-added": (
        ";Ticks;Tag;Event;Share\n"
        + "".join(f"{n};{c};{t};{n};0,5\n" for n, (t, c) in enumerate(NET)),
        None,
    ),
    "old-printf": ("".join(f"{t} took lu ticks ({n} ms).\n" for t, n in NET), "ms field"),
    "wrapped-by-the-app": (as_csv([("Invoke", TOTAL + 500), *NET]), "Invoke"),
    "set-up-event": (as_csv([("tflite::GetModel", 12), *NET]), "GetModel"),
    "decompression": (as_csv(NET) + as_csv([("DecompressToBufferWidth4_16", 99)]), None),
}


@pytest.mark.parametrize("case", GIVES_NET)
def test_the_log_determines_the_inference(case, model):
    text, words = GIVES_NET[case]
    result = parse(text, model)
    assert (rows_of(result.ops), result.cycles) == (NET, TOTAL)
    assert words is None or words in " ".join(result.notes)


REFUSED = {
    "empty": ("", "no profiler output"),
    "total-below-its-average": (
        "Total Cycles: 12\nAverage Cycles per Iteration: 900\n",
        "disagree",
    ),
    "header-only": (as_csv([]), "give the interpreter the profiler"),
    "first-row-lost": (as_csv(NET, lost=[0]), "row 0 is missing"),
    "last-row-but-one-lost": (as_csv(NET, lost=[3]), "missing after row 2"),
    "late-start": (as_csv(NET, lost=[0, 1]).partition("\n")[2], "first rows are missing"),
    "bad-byte-in-a-number": (as_csv(NET).encode().replace(b"4000", b"40\xff0"), "row 1"),
    "rows-run-together": (as_csv(NET).replace("4000\n", "4000"), "row 1"),
    "cut-in-a-tag": (as_csv(NET)[:-8], "row 4"),
    "rounded-in-lower-case": (as_csv(NET).replace("1234", "1.2e3"), "spreadsheet rounded"),
    "never-ended": (as_csv([*NET[:4], ("SOFTMAX", -1)]), "never ended"),
    "rounded": (as_csv(NET).replace("90000", "9.0E+04"), "spreadsheet rounded"),
    "totals-disagree": (as_csv(NET[:4]) + as_totals(NET), "does not add up"),
    "messages-dropped": (
        as_log(NET[:2]) + "--- 1 messages dropped ---\n" + as_log(NET[3:]),
        "missing",
    ),
    "line-counter-gap": (
        "".join(f"I{n:05} a.c:1] {as_log([NET[n]])}" for n in (0, 1, 3, 4)),
        "missing",
    ),
    "new-image-failed": (
        as_csv(NET) + BOOT + "Failed to resize buffer. missing: 1000\n",
        "arena too small",
    ),
    "event-limit": (
        "MicroProfiler errored out because total number of events exceeded",
        "ClearEvents",
    ),
    "kelvin-error": (
        kelvin("F00001 a.c:1] Kelvin returned an error: -1\n", 5),
        "returned an error",
    ),
    "kelvin-bad-digit": (kelvin("", 0x1234).replace("1234", "1235", 1), "disagree"),
    "arena-only": ("[RecordingMicroAllocator] Arena allocation total 300 bytes\n", "300 bytes"),
    "benchmark-model": (
        "INFO: Inference timings in us: Init: 900, First inference: 1500\n",
        "no cycles",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_cause_is_named_where_it_does_not(case, model):
    text, words = REFUSED[case]
    with pytest.raises(kbench.InputError, match=words):
        parse(text, model)


def test_a_banner_does_not_make_microseconds_into_instructions():
    rows = "CONV_2D took 100 microseconds\nSOFTMAX took 10 microseconds\n"
    assert parse(f"Starting simulation\n{rows}").measure == "ticks"


def test_a_single_table_that_is_cut_short():
    assert "Nothing in the log proves" in parse(as_csv(NET[:3])).notes[-1]
    model = model_of([tag for tag, _ in NET])
    assert "may be cut short" in parse(as_csv(NET)[:-3], model).notes[-1]
    with pytest.raises(kbench.InputError, match="after 3 of the model's 5"):
        parse(as_csv(NET[:3]), model)


def test_inferences_that_lost_an_unnumbered_row_are_not_summed():
    text = as_log(NET * 2 + NET[:4] + NET)
    with pytest.raises(kbench.InputError, match="do not line up"):
        parse(text)
    assert rows_of(parse(text, model_of([tag for tag, _ in NET])).ops) == NET


@pytest.mark.parametrize(
    "ticks",
    [[156905, 156922, 156886, 156881, 156872, 156803, 156890, 156901, 156850, 156911], [9000, 300]],
)
def test_layers_of_one_type_do_not_fold(ticks):
    assert parse(as_csv([("FULLY_CONNECTED", n) for n in ticks])).cycles == sum(ticks)


@pytest.mark.parametrize("has_model", [False, True])
def test_called_subgraphs_are_counted_once(has_model):
    rows = [("CALL_ONCE", 900), ("VAR_HANDLE", 100), ("ASSIGN_VARIABLE", 600), ("VAR_HANDLE", 100)]
    rows += [("WHILE", 2500), ("LESS", 50), *[("IF", 1000), ("MUL", 950), ("LESS", 50)] * 2]
    rows += [("RESHAPE", 80), ("CONV_2D", 5000)]
    model = has_model and model_of(
        [
            ("CALL_ONCE", {"init_subgraph_index": 1}),
            "VAR_HANDLE",
            ("WHILE", {"cond_subgraph_index": 2, "body_subgraph_index": 3}),
            "RESHAPE",
            "CONV_2D",
        ],
        ["VAR_HANDLE", "ASSIGN_VARIABLE"],
        ["LESS"],
        [("IF", {"then_subgraph_index": 2, "else_subgraph_index": 4})],
        ["MUL"],
    )
    if not has_model:  # a row that fits exactly into the IF's overhead is beyond telling
        rows = [("IF", 990) if tag == "IF" else (tag, ticks) for tag, ticks in rows]
    result = parse(as_csv(rows), model or None)
    assert result.cycles == 900 + 100 + 2500 + 80 + 5000
    assert [len(op.children) for op in result.ops] == [2, 0, 5, 0, 0]
    assert rows_of(result.ops[2].children[1].children) == [("MUL", 950)]


def test_kelvins_total_is_the_answer(model):
    cold = [(tag, 9 * ticks) for tag, ticks in NET]
    result = parse(kelvin(as_csv(cold + NET), TOTAL + 700), model)
    assert (rows_of(result.ops), result.cycles, result.remainder) == (NET, TOTAL + 700, 700)
    device = parse(kelvin("", 4000, 4, "I00001 benchmark_smc.c:48] ", ":") + "Mismatch count: 3\n")
    assert (device.cycles, device.iterations, device.measure) == (1000, (), "cycles")
    assert (device.model.name, device.outputs) == ("net", "mismatch")


@pytest.mark.parametrize(
    ("table", "total", "words"),
    [
        (as_csv([(tag, 0) for tag, _ in NET * 2]), TOTAL, "no timer"),
        (as_csv(NET * 2, lost=[6]), TOTAL, "missing"),
        (as_csv(NET * 2), TOTAL + 2**32, "wrapped"),
    ],
)
def test_a_total_outlives_a_table_that_is_of_no_use(table, total, words, model):
    result = parse(kelvin(table, total), model)
    assert (result.cycles, result.ops) == (total, ())
    assert words in result.notes[-1]


def test_cfu_playground_is_scaled_back(model):
    result = parse(f"....\n{as_csv(NET)}   151M ( {TOTAL * 1024 + 3000} )  cycles total\n", model)
    assert rows_of(result.ops) == [(tag, 1024 * ticks) for tag, ticks in NET]
    assert (result.cycles, result.measure) == (TOTAL * 1024 + 3000, "cycles")
    assert "1,024" in result.notes[-1]


def test_a_per_tag_table_alone(model):
    result = parse(as_totals(NET), model)
    assert (result.cycles, result.ops_are_types, result.ops[0].cycles) == (TOTAL, True, 142_000)
    stale = parse(as_totals(NET, stale=2), model)
    assert (stale.cycles, stale.ops) == (TOTAL, ())
    with pytest.raises(kbench.InputError, match="twice"):
        parse(as_totals([("CALL_ONCE", 9000), ("ASSIGN_VARIABLE", 8000), *NET]))


def test_the_generic_benchmark(model):
    set_up = as_totals([("tflite::GetModel", 12), ("tflite::MicroInterpreter instantiation", 900)])
    memory = "[[ Table ]]: Arena\n Arena Bytes % Arena\n Total | 30000 |   100.00\n"
    result = parse(
        f"Configured arena size = 150000\n{set_up}{as_log(NET)}{as_totals(NET)}{memory}", model
    )
    assert (rows_of(result.ops), result.arena_bytes, result.notes) == (NET, 30000, ())


@pytest.mark.slow
def test_kbenchs_own_log_reads_as_its_run_did(dense):
    ran = kbench.run(dense, profile=True)
    text = Path(ran.log).read_text()
    ops = tuple(replace(op, kernel=None) for op in ran.ops)  # a log does not name the kernels
    for form, save in FORMS.items():
        read = parse(save(text), dense)
        assert (read.ops, read.cycles, read.measure) == (ops, ran.cycles, "instructions"), form
    with pytest.raises(kbench.InputError, match="checksum is wrong"):
        parse(text.replace(f",{ran.ops[1].cycles}", f",{ran.ops[1].cycles + 1}"))
    with pytest.raises(kbench.InputError, match="cut short"):
        parse(text[: text.index("1,FULLY")])
    with pytest.raises(kbench.InputError, match="another model"):
        parse(text, "kws")
    assert parse(text + as_csv(NET)).cycles == TOTAL


@pytest.mark.parametrize("form", [as_csv, as_log])
def test_only_the_end_of_a_long_log_is_needed(form, model, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINES", 100)
    monkeypatch.setattr(lines, "_CHUNK_BYTES", 1000)
    result = parse(form(SLOWER * 500 + NET), model)
    assert rows_of(result.ops) == NET
    assert "log is long" in result.notes[-1]


@pytest.mark.parametrize("chatter", ["wifi: channel 11, rssi -67", "12,temp,45", "Total 3 cycles"])
@pytest.mark.slow
def test_noise_does_not_crowd_out_the_table(chatter, model, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINES", 5000)
    monkeypatch.setattr(lines, "_CHUNK_BYTES", 2**16)
    text = as_csv(NET).replace("\n", f"\n{chatter}" * 20_000 + "\n")
    assert rows_of(parse(text, model).ops) == NET


def test_a_log_past_the_limit():
    with Path("huge.log").open("wb") as stream:
        stream.truncate(2**30)
    with pytest.raises(kbench.InputError, match="1 GiB"):
        kbench.parse("huge.log")


@pytest.mark.slow
def test_random_networks_are_recovered():
    generator = random.Random(0)
    kinds = ["CONV_2D", "ADD", "MUL", "RELU6", "SignalRfft", "FULLY_CONNECTED"]
    for _ in range(200):
        layers = [
            (generator.choice(kinds), int(10 ** generator.uniform(2, 9.5)))
            for _ in range(generator.randint(4, 40))
        ]
        layers = [("QUANTIZE", 5000), *layers, ("SOFTMAX", 700)]
        runs = [
            [(tag, int(n * generator.uniform(0.97, 1.03))) for tag, n in layers]
            for _ in range(generator.randint(1, 4))
        ]
        signed = [(tag, n - 2**32 * (n >= 2**31)) for run in runs for tag, n in run]
        text = generator.choice([as_csv, as_log])(signed)
        saved = generator.choice(list(FORMS.values()))(text)
        model = generator.choice([None, model_of([tag for tag, _ in layers])])
        assert rows_of(parse(saved, model).ops) == runs[-1]


@pytest.mark.slow
def test_fuzzed_logs_give_a_result_or_a_clear_error():
    generator = random.Random(1)
    nested = as_csv(
        [("CALL_ONCE", 900), ("WHILE", 800), ("IF", 99), ("ASSIGN_VARIABLE", 9), *NET] * 2
    )
    texts = [text for text, _ in (*GIVES_NET.values(), *REFUSED.values()) if isinstance(text, str)]
    seeds = [
        text.encode()
        for text in (
            *texts,
            nested,
            kelvin(as_csv(NET * 2), TOTAL),
            "kbench: begin 1 0123456789abcdef\nkbench: end 1 00000000\n",
        )
    ]
    graph, results = find_model(model_of([tag for tag, _ in NET])).read(), 0
    for turn in range(3000):
        data = bytearray(b"".join(generator.choices(seeds, k=generator.randint(1, 3))) or b"\n")
        for _ in range(generator.randint(0, 6)):
            at = generator.randrange(len(data) + 1)
            filler = generator.choice([b"", b"\n", b",", b"-", b"9" * 12, generator.randbytes(2)])
            data[at : at + generator.choice([0, 1, 30])] = filler
        with contextlib.suppress(kbench.InputError):
            found = read_log(lines.read_excerpt(io.BytesIO(data)), graph if turn % 2 else None)
            assert all(event.ticks >= 0 for event in found.events)
            results += 1
    assert 500 < results < 2900
