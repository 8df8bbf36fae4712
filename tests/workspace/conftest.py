"""Buildifier, as a judge of the Starlark that kbench has and writes."""

import subprocess

import pytest


@pytest.fixture
def assert_tidy(tool):
    def check(folder):
        command = [tool("buildifier").path, "-mode=check", "-lint=warn", "-r", folder]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return check
