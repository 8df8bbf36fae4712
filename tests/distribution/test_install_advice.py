"""On PyPI the name `kbench` is another project's, so nothing may advise installing by it."""

import re

import pytest

from kbench.base.installation import own_files
from support import ROOT

_BARE_NAME = r"""[`'"]*kbench(?![\w./:$-]| ?@)"""
_ADVICE = re.compile(
    rf"(\b(pip3?|pipx|uv|uv tool|poetry|pdm|conda|mamba)\s+(install|add|run)|\buvx)"
    rf"(\s+[\w=.-]+)*?\s+{_BARE_NAME}|\bkbench\[\w|\b[Ii]nstall\s+`kbench[`=]"
)


@pytest.mark.parametrize(
    "advice",
    ["pip install kbench", "run `pip install -U 'kbench'`", "Install `kbench[dask]`", "uvx kbench"],
)
def test_the_search_finds_such_advice(advice):
    assert _ADVICE.search(advice)


def test_nothing_advises_it():
    patterns = ("*.md", "Makefile", "docs/**/*", "scripts/*", ".ci/*", "bazel/example/*")
    paths = [*own_files(), *(path for pattern in patterns for path in ROOT.glob(pattern))]
    texts = {path: path.read_text(errors="replace") for path in paths if path.is_file()}
    assert ROOT / "README.md" in texts
    assert [(path, found[0]) for path in texts if (found := _ADVICE.search(texts[path]))] == []
