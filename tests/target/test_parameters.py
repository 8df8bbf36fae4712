from pathlib import Path

import pytest

from kbench.base.errors import InputError
from kbench.runners.cyclesim import timing
from kbench.target.loader import load_target
from kbench.target.parameters import parameters_of
from support import ROOT


def target_of(text):
    Path("mine.toml").write_text(text)
    return load_target("mine.toml")


def test_timing_overrides_the_file_which_overrides_its_base_and_the_model():
    target = target_of('base = "vexriscv-imac"\n[parameters.branch]\nprediction = "dynamic"')
    values = timing.with_overrides(target, ["data_cache.write_policy=back"])
    keys = ("prediction", "miss_penalty", "taken_penalty", "history_entries")
    assert [values[f"branch.{key}"] for key in keys] == [2, 3, 1, 1024]
    assert values["data_cache.write_policy"] == 1
    note = "Timing was changed from the target's: data_cache.write_policy=back."
    assert note in timing.describe(target, values)
    assert timing.with_overrides(target, values) == values  # as a result holds them


@pytest.mark.parametrize(
    ("base", "keys", "words"),
    [
        ("vexriscv", "load.use_penality = 1", "nearest are load.use_penalty"),
        ("vexriscv", 'branch.prediction = "gshare"', "from none, static, dynamic"),
        ("vexriscv", "branch.prediction = 3", "from none, static, dynamic"),
        ("vexriscv", "divide.cycles = -1", "a whole number"),
        ("vexriscv", 'data_cache.bytes = "8K"', "a whole number"),
        ("vexriscv", "divide.cycles = 1.5", "parameters"),
        ("vexriscv", "divide = 3", "parameters"),
        ("iss", "divide.cycles = 3", 'timing = "in-order"'),
    ],
)
def test_a_wrong_parameter_is_refused_with_its_cure(base, keys, words):
    with pytest.raises(InputError, match=words):
        target_of(f'base = "{base}"\n[parameters]\n{keys}')


def test_the_manual_gives_each_key_of_the_in_order_core_with_its_default():
    rows = (ROOT / "docs/guides/in-order.md").read_text().splitlines()
    for key, parameter in parameters_of("in-order").items():
        [cells] = (row.split("|") for row in rows if f"`{key}`" in "".join(row.split("|")[1:2]))
        assert parameter.shown(parameter.default) in cells[2].strip(" `").split(", ")
