"""What `kbench install` and `kbench bazel` print works as typed."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from kbench.tools.launcher import launcher_of
from support import cli
from support.bazel import write_files, write_workspace


@pytest.fixture
def shell(tmp_path):
    """Runs a line where the system's Java and .NET are of no use."""
    broken = "#!/bin/sh\necho UnsupportedClassVersionError >&2; exit 1\n"
    write_files(tmp_path, {f"other/bin/{name}": broken for name in ("java", "javac", "dotnet")})
    env = dict.fromkeys(["JAVA_HOME", "DOTNET_ROOT", "CONDA_PREFIX"], str(tmp_path / "other"))
    env["PATH"] = f"{tmp_path / 'other/bin'}:{os.defpath}"

    def run(line, cwd=None):
        options = {"env": os.environ | env, "cwd": cwd, "capture_output": True, "text": True}
        done = subprocess.run(["/bin/sh", "-c", line], **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.slow
@pytest.mark.parametrize("name", ["renode", "bazel", "buildifier"])
def test_the_program_that_install_names_starts(tool, shell, name):
    version = tool(name).version()
    program = cli("install", "--if-missing", name).stdout.strip().partition(" is at ")[2]
    assert version in shell(f"{program} --version")


@pytest.mark.slow
def test_the_doctor_names_the_same_launcher(tool):
    bazel = tool("bazel")
    [row] = re.findall(r"(?m)^Bazel .*", cli("doctor").stdout)
    assert row.endswith(f"  {launcher_of(bazel)}")


@pytest.mark.slow
def test_the_advised_bazel_has_its_own_java(tool, shell, tmp_path):
    bazel = tool("bazel")
    [program] = re.findall(r"Run `(.*) test //\.\.\.` in out", write_workspace("out", "kws"))
    line = f"{program} --batch '--output_base={tmp_path}/a base' version"
    assert f"Build label: {bazel.version()}" in shell(line, cwd="out")


@pytest.mark.slow
def test_a_launcher_on_path_is_advised_by_name_and_stays_whole(tool):
    launcher = launcher_of(tool("bazel"))
    script, env = launcher.read_bytes(), {"PATH": str(launcher.parent)}
    assert "Run `bazel test //...`" in write_workspace("out", "kws", env=env)
    assert launcher.read_bytes() == script


@pytest.mark.slow
def test_without_bazel_the_advice_installs_it_first(tool, tmp_path):
    tail = Path(*launcher_of(tool("bazel", "7.7.1")).parts[-4:])
    said = write_workspace("out", "kws", env={"PATH": "", "KBENCH_CACHE": str(tmp_path)})
    assert f"Run `kbench install bazel`, and then `{tmp_path / tail} test //...`" in said
