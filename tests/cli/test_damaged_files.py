"""A short seeded run of scripts/damage.py."""

import json
import subprocess
import sys

import pytest

import kbench
from support import ROOT

SCRIPT = ROOT / "scripts/damage.py"


def damage(*arguments):
    command = [sys.executable, SCRIPT, "kws", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
def test_damaged_files_are_used_or_refused():
    done = damage("--models", 40, "--targets", 40, "--suites", 40, "--results", 20)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" 0 faults") == 4
    assert ": 0 accepted" not in done.stdout and " 0 refused" not in done.stdout


@pytest.mark.slow
def test_a_case_past_its_time_is_reported_and_the_run_goes_on():
    done = damage("--models", 0, "--targets", 0, "--suites", 0, "--results", 2, "--seconds", 0.001)
    assert done.returncode == 1
    assert "result 0: hang" in done.stdout and "result 1: " in done.stdout


def test_a_count_too_large_for_a_float_is_refused(tmp_path):
    document = json.loads((ROOT / "tests/data/samples/result-v1.json").read_text())
    document["ops"][1]["cycles"] = 10**400
    (tmp_path / "huge.json").write_text(json.dumps(document))
    with pytest.raises(kbench.InputError, match=r"`ops\[1\].cycles` is too large"):
        kbench.report(tmp_path / "huge.json")


def test_a_name_too_long_for_a_file_is_bad_input():
    with pytest.raises(kbench.InputError, match="there is no target"):
        kbench.build("kws", target="x" * 300)
