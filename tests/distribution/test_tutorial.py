"""Follows docs/guides/tutorial.md, with its own commands and code."""

import re
import shlex
import subprocess
import sys

import pytest

from support import ROOT

TUTORIAL = (ROOT / "docs/guides/tutorial.md").read_text()
COMMANDS = re.findall(r"^kbench (?:run|kernel) .*", TUTORIAL, re.MULTILINE)


def follow(command, folder):
    done = subprocess.run(
        [sys.executable, "-m", *shlex.split(command)],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.slow
def test_the_tutorial_works_as_written(tmp_path):
    profile, alone, new, tuned, whole, vector = COMMANDS
    for command in (profile, alone, vector, new):
        assert follow(command, tmp_path)[0] == 0, command
    source = tmp_path / "mine/conv_int8_int8_int32.cc"
    head = source.read_text().partition("const char* Declines")[0]
    functions = re.search(r"```cpp\n(.*?)```", TUTORIAL, re.DOTALL)[1]
    kernel = f"#include <riscv_vector.h>\n{head}{functions}}}\n"

    source.write_text(kernel)
    status, said = follow(tuned, tmp_path)
    assert status == 0
    assert "yours" in said

    planted = kernel.replace("size_t(depth)", "size_t(depth - 1)")
    source.write_text(planted.replace("depth - d", "depth - 1 - d"))
    status, said = follow(whole, tmp_path)
    assert status == 1
    assert re.search(r"operator 2\b.*element \d+", said)

    source.write_text(kernel)
    status, said = follow(whole, tmp_path)
    assert status == 0
    assert "fell back: only plain 1x1" in said
