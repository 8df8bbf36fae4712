"""What a real Jupyter kernel sends for each record."""

import html
import pickle
import re
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel
from msgspec.structs import replace

import kbench
from kbench.advice.record import Advice, Suggestion, Verdict, Workload
from kbench.result.build_facts import ModelInfo
from kbench.sweeps.rows import Row
from kbench.sweeps.sweep import Sweep
from support.made_results import made, op
from support.reports import HOSTILE

pytestmark = pytest.mark.slow


def records():
    named = {"model": ModelInfo(HOSTILE, "a" * 64), "notes": ("The log ends early.",)}
    rows = [op("ADD", 100 + n) | {"name": HOSTILE} for n in range(1000)]
    base, new = made(*rows, **named), made(*rows[:-1], op(HOSTILE, 900_000), **named)
    given = {"model": HOSTILE, "cycles": 900, "command": ("run", HOSTILE)}
    load = Workload(rate_hz=50, changes=(), load=0.45, outputs="match", **given)
    cost = {"base_cycles": 1200, "gain": 0.25, "memory_change": {}, "cost_only": False}
    advice = Advice(
        format_version=1,
        target="iss",
        measure="instructions",
        clock_hz=1e5,
        verdict=Verdict(
            models=(load,), load=0.45, least_clock_hz=45e3, keeps_up=True, fits=True, memory=()
        ),
        suggestions=(Suggestion(kind="build", change=HOSTILE, on_top_of=(), **given, **cost),),
        hardware=(),
        together=None,
        rejected=(),
        notes=(),
        failures=(),
    )
    runs = Row("a", HOSTILE, "", {}, base, None), Row("b", "other", "", {}, None, "no link")
    return {
        "result": replace(new, outputs="mismatch", outputs_reason="byte 3 differs"),
        "outcome": kbench.compare(base, new, fail_above=1),
        "advice": advice,
        "sweep": Sweep(Path("out"), runs, ("b: no link",)),
    }


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """Each record's forms, by their media types."""
    folder, found = tmp_path_factory.mktemp("notebook"), {}
    (folder / "records").write_bytes(pickle.dumps(given := records()))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        manager, client = start_new_kernel(cwd=str(folder), startup_timeout=300)
    try:
        for name in given:
            messages = []
            code = f"import pickle; pickle.load(open('records', 'rb'))[{name!r}]"
            client.execute_interactive(code, output_hook=messages.append, timeout=300)
            assert not [each for each in messages if each["msg_type"] in ("error", "stream")]
            [found[name]] = [m["content"]["data"] for m in messages if "data" in m["content"]]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return found


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("result", ["1,498,401 instructions", "byte 3 differs", "The log ends early.", "900,000"]),
        ("outcome", ["The gate failed", "599,500", "1,498,401", "The log ends early."]),
        ("advice", ["the load is 45.0%: it keeps up, if each instruction", "25.0%", "1,200"]),
        ("sweep", ["The sweep failed", "b: no link", "599,500"]),
    ],
)
def test_the_answer_is_open_and_names_are_text(cells, name, words):
    markup = cells[name]["text/html"]
    is_open = re.sub("<details>.*?</details>", "", markup)
    for word in [*words, html.escape(HOSTILE)]:
        assert word in is_open
    tags = {"div", "p", "table", "thead", "tr", "th", "td", "details", "summary"}
    assert set(re.findall(r"<(\w+)", markup)) <= tags
    assert is_open.count("<tr>") < 25
    assert len(markup) < 150_000
    assert len(cells[name]["text/plain"]) < 200


def test_colours_are_left_to_the_notebook(cells):
    styles = re.findall(r'style="([^"]*)"', "".join(cell["text/html"] for cell in cells.values()))
    rules = {rule for style in styles for rule in style.split(";")}
    assert {rule for rule in rules if rule.startswith("color")} == {"color:inherit"}
    assert all(re.search(r"rgba\(.*,\.[1-3]", r) for r in rules if r.startswith("background"))
