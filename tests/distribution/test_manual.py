"""The manual's commands and links. The tutorial has a test of its own."""

import re
import shlex

import pytest

from kbench.cli import cli as commands
from support import ROOT, cli

PAGES = {page.stem: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}


def commands_of(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", PAGES[page].read_text(), re.DOTALL))
    return [shlex.split(line, comments=True) for line in re.findall(r"(?m)^kbench (.*)", blocks)]


def test_every_command_has_only_options_that_exist():
    shown = [words for page in PAGES for words in commands_of(page)]
    assert len(shown) > 30
    for words in shown:
        command = commands
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(command.name, words)


@pytest.mark.parametrize("page", ["explain", "reports", "sweeps"])
@pytest.mark.slow
def test_the_commands_of_a_page_run(page):
    assert commands_of(page)
    for words in commands_of(page):
        done = cli(*words)
        assert done.returncode == 0, (words, done.stderr)


def test_links_lead_somewhere():
    for page in PAGES.values():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / name if name else page
            assert linked.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, (page.name, name, anchor)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/\w+/([\w-]+)\.md", PAGES["README"].read_text()))
    assert listed == PAGES.keys() - {"README"}
