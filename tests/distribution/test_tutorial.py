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


def steady_state(text):
    return [int(n.replace(",", "")) for n in re.findall(r"Steady state +([\d,]+)", text)]


@pytest.mark.slow
def test_the_tutorial_works_as_written(tmp_path):
    def count(command):
        status, said = follow(command, tmp_path)
        assert status == 0, said
        return steady_state(said)[0]

    profile, bundled, alone, new, tuned, whole = COMMANDS
    counts = [count(command) for command in (profile, bundled, alone)]
    assert follow(new, tmp_path)[0] == 0
    source = tmp_path / "mine/conv_int8_int8_int32.cc"
    head = source.read_text().partition("const char* Declines")[0]
    functions, vector_dot = re.findall(r"```cpp\n(.*?)```", TUTORIAL, re.DOTALL)

    source.write_text(f"{head}{functions}}}\n")
    counts.append(count(tuned))
    status, said = follow(whole, tmp_path)
    assert status == 0
    assert "only plain 1x1" in said

    source.write_text(f"{head}{functions.replace('int d = 0', 'int d = 1')}}}\n")
    status, said = follow(whole, tmp_path)
    assert status == 1
    assert re.search(r"operator 2\b.*element \d+", said)

    after_dot = functions[functions.index("const char* Declines") :]
    source.write_text(f"#include <riscv_vector.h>\n{head}{vector_dot}{after_dot}}}\n")
    counts.append(count(tuned))
    assert counts == pytest.approx(steady_state(TUTORIAL), rel=0.03)
