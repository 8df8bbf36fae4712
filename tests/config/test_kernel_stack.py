"""How --kernels is read."""

import logging
from pathlib import Path

import pytest

from kbench.base.errors import InputError
from kbench.config.kernel_stack import names
from kbench.config.options import RUN
from kbench.config.settings import settle


@pytest.fixture(autouse=True)
def _folders():
    for name in ("mine", "a,b", "v1/k", "v2/k"):
        Path(name).mkdir(parents=True)


def kernels(value):
    return settle({"kernels": value}, RUN).build.kernels


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("mine,rvv", ("mine/", "rvv")),
        ("mine, rvv ,reference", ("mine/", "rvv")),
        ([Path("mine"), "kelvin"], ("mine/", "kelvin")),
        ("mine,reference", ("mine/",)),
        ("a,b", ("a,b/",)),
        ("mine,a,b,rvv", ("mine/", "a,b/", "rvv")),
        ("v1/k,v2/k,mine", ("v1/k/", "v2/k/", "mine/")),
    ],
)
def test_a_stack_is_read_and_named(value, expected):
    assert names(kernels(value)) == expected


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("mine,rv", "which has 'rv'; give "),
        ("mine,", "which has ''"),
        ("reference,rvv", "put it last"),
        ("mine,./mine", "each set and folder once"),
        (["mine", None], "one piece of text"),
    ],
)
def test_a_bad_stack_is_refused_with_its_cure(value, words):
    with pytest.raises(InputError, match=words):
        kernels(value)


def test_a_folder_wins_over_the_stack_or_set_that_it_spells(caplog):
    Path("mine,rvv").mkdir()
    Path("kelvin").mkdir()
    with caplog.at_level(logging.INFO, "kbench"):
        assert kernels("mine,rvv") == str(Path.cwd() / "mine,rvv")
        assert names(kernels("kelvin,rvv")) == ("kelvin/", "rvv")
    assert "not a stack" in caplog.text and "not kbench's set" in caplog.text


@pytest.mark.parametrize("written", ['"mine,rvv"', '["mine", "rvv"]'])
def test_a_projects_stack_is_found_from_its_file(monkeypatch, written):
    root = Path.cwd()
    Path("kbench.toml").write_text(f"kernels = {written}\nweights_in = ['dtcm', 'extmem']")
    monkeypatch.chdir("v1")
    options = settle({}, RUN).build
    assert (options.kernels, options.weights_in) == ((str(root / "mine"), "rvv"), "dtcm,extmem")
