"""The manual's commands, links and index."""

import re
import subprocess
import sys

import pytest

from kbench.cli import cli as commands
from support import ROOT
from support.manual import PAGES, commands_of, follow

# Each of these pages has a test of its own, which checks more than the exit status.
FOLLOWED_ELSEWHERE = {
    "README.md": "tests/distribution/test_manual.py",
    "docs/guides/tutorial.md": "tests/distribution/test_tutorial.py",
    "docs/guides/instruction-tutorial.md": "tests/distribution/test_instruction_tutorial.py",
    "docs/guides/own-rtl.md": "tests/runners/test_vexriscv_rtl.py",
}
FOLLOWED = [
    page
    for page, text in PAGES.items()
    if page not in FOLLOWED_ELSEWHERE
    and not all(command.reason_to_leave_out for command in commands_of(text))
]


@pytest.mark.slow
@pytest.mark.parametrize("page", FOLLOWED)
def test_the_commands_of_a_page_run(page, tool, tmp_path_factory):
    if re.search(r"(?m)^kbench .*(renode|--target kelvin( |$))", PAGES[page]):
        tool("renode")
    for version in re.findall(r"(?m)^kbench install bazel --version (\S+)", PAGES[page]):
        tool("bazel", version)
    follow(PAGES[page], tmp_path_factory.mktemp("shell"))


@pytest.mark.slow
def test_the_readme_shows_kelvins_real_cycles(tmp_path):
    shown, real = (
        int(re.search(r"Steady state +([\d,]+) modelled cycles", text)[1].replace(",", ""))
        for text in (PAGES["README.md"], follow(PAGES["README.md"], tmp_path))
    )
    assert shown == pytest.approx(real, rel=0.01)


@pytest.mark.slow
def test_a_page_is_followed_as_a_reader_would(tmp_path):
    page = (
        "Save this as `a/b.txt`:\n\n```text\none\n```\n\n"
        "Add this to the end of `a/b.txt`:\n\n```text\ntwo\n```\n\n"
        "```sh\ncd a\ncat b.txt\nkbench run kws --port /dev/ttyUSB0\n"
        "kbench run absent.tflite  # exits with status 2\n```\n"
    )
    assert follow(page, tmp_path) == "one\ntwo\n"
    for failing in ("kbench run absent.tflite", "false | cat", "true  # exits with status 1"):
        with pytest.raises(AssertionError):
            follow(f"```sh\n{failing}\n```\n", tmp_path)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if commands_of(text)])
def test_every_command_has_only_options_that_exist(page):
    """This covers the commands that are not run, too."""
    for shown in commands_of(PAGES[page]):
        program, *words = shown.words or [""]
        if program == "kbench" and not {"--help", "--version"}.intersection(words[:1] + words[-1:]):
            words = words[: next((n for n, w in enumerate(words) if w in {">", "|", "&&"}), None)]
            command = commands
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            command.make_context(command.name, words)
        elif program == "python" and words[0].startswith("scripts/"):
            assert (ROOT / words[0]).is_file()


def test_the_tests_that_follow_other_pages_exist():
    assert all((ROOT / name).is_file() for pair in FOLLOWED_ELSEWHERE.items() for name in pair)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            linked = (ROOT / page).parent / name if name else ROOT / page
            assert linked.exists(), (page, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, (page, name, anchor)


def test_the_index_lists_every_page():
    listed = {
        f"docs/{name}" for name in re.findall(r"\]\((\w+/[\w-]+\.md)", PAGES["docs/README.md"])
    }
    assert listed == PAGES.keys() - {"README.md", "docs/README.md"}


def test_the_page_of_commands_is_current():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "scripts/commands_page.py"], text=True
    )
    assert printed == PAGES["docs/reference/commands.md"], "run `make generated`"
