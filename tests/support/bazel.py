"""Runs real Bazel with no network, and sets up its workspaces."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from kbench.tools.launcher import launcher_of
from support import cli

VERSIONS = ["6.6.0", "7.7.1", "9.0.0"]
BUILD_FAILED, TESTS_FAILED = 1, 3
LOADER = 'kbench_repository = use_repo_rule("//:kbench.bzl", "kbench_repository")\n'
MODULE = LOADER + 'kbench_repository(name = "kbench")\n'
MACROS = 'load("@kbench//:defs.bzl", "kbench_benchmark", "kbench_tflm")\n'

# Bazel's built-in module depends on others. Empty ones will do, but for these files.
_STAND_INS = {
    "platforms/MODULE.bazel": 'module(name = "platforms")\n'
    'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")\n',
    "rules_shell/shell/BUILD": "",
    "rules_shell/shell/sh_binary.bzl": "def sh_binary(name, srcs, **_):\n"
    "    native.filegroup(name = name, srcs = srcs)\n",
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def write_workspace(folder, *arguments, **options):
    done = cli("bazel", *arguments, "-o", folder, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def take_in_rules(bazel, files):
    """As a project does, with kbench on PATH. Gives that environment."""
    write_files(bazel.workspace, {"kbench.bzl": cli("bazel", "--print-loader").stdout, **files})
    return {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def assert_agrees(found, expected):
    assert (found["outputs"], found["measure"]) == ("match", expected.measure)
    assert (found["target"], found["runtime"]) == (expected.target, expected.runtime)
    assert found["model"]["sha256"] == expected.model.sha256
    assert found["iterations"] == pytest.approx(expected.iterations, rel=0.005)
    counts = [op["cycles"] for op in found["ops"]]
    assert counts == pytest.approx([op.cycles for op in expected.ops], rel=0.005)


class Bazel:
    """One server, which serves one workspace at a time."""

    def __init__(self, tool, folder):
        self.folder, self.has_modules = folder, not tool.version().startswith("6.")
        self._command = [launcher_of(tool), "--nohome_rc", "--nosystem_rc", "--max_idle_secs=600"]
        self._command += ["--host_jvm_args=-XX:TieredStopAtLevel=1"]  # it lives for only minutes
        self._command += [f"--output_base={folder / 'output'}"]
        self.workspace = folder / "workspace"
        write_files(self.workspace, {"WORKSPACE": "", "MODULE.bazel": ""})
        settings = self._offline_settings() if self.has_modules else self._no_downloads()
        self._command += [f"--bazelrc={settings}"]

    def _no_downloads(self):
        write_files(self.folder, {"bazelrc": "common --experimental_repository_disable_download\n"})
        return self.folder / "bazelrc"

    def _offline_settings(self):
        self._start("version")  # links the output base to the installed files
        installed, modules = self.folder / "output/install", self.folder / "modules"
        shutil.copytree(installed / "platforms", modules / "platforms")
        (modules / "registry").mkdir()
        lines = [
            f"common:offline --registry={(modules / 'registry').as_uri()}",
            "common:offline --lockfile_mode=off --noenable_workspace",
            "common --repository_disable_download",
        ]
        files = dict(_STAND_INS)
        text = (installed / "embedded_tools/MODULE.bazel").read_text()
        # Bazel 9 refuses overrides for its `repo_name = None` entries.
        for name in re.findall(r'bazel_dep\(name = "([^"]+)"(?!.*repo_name = None)', text):
            files.setdefault(f"{name}/MODULE.bazel", f'module(name = "{name}")\n')
            lines.append(f"common:offline --override_module={name}={modules / name}")
        write_files(modules, {**files, "offline.bazelrc": "\n".join(lines) + "\n"})
        return modules / "offline.bazelrc"

    def _start(self, *words, env=None):
        command = [*self._command, *words]
        env = {**os.environ, "BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN": "1", **(env or {})}
        return subprocess.run(
            command, cwd=self.workspace, env=env, capture_output=True, text=True, timeout=900
        )

    def __call__(self, verb, *words, status=0, env=None):
        is_bzlmod = self.has_modules and (self.workspace / "MODULE.bazel").exists()
        mode = "--config=offline" if is_bzlmod else "--noenable_bzlmod"
        done = self._start(verb, mode, *words, env=env)
        logs = re.findall(r"\(see (\S+test\.log)\)", done.stderr + done.stdout)
        assert done.returncode == status, done.stderr + "".join(Path(p).read_text() for p in logs)
        return done

    def empty_workspace(self):
        for path in self.workspace.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def outputs(self, test):
        """The text of a test's undeclared outputs, which Bazel 6 and 7 zip."""
        folder = self.workspace / "bazel-testlogs" / test / "test.outputs"
        if not (folder / "outputs.zip").exists():
            return {path.name: path.read_bytes().decode() for path in folder.iterdir()}
        with zipfile.ZipFile(folder / "outputs.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def result(self, test):
        return json.loads(self.outputs(test)["result.json"])

    def shut_down(self):
        write_files(self.workspace, {"WORKSPACE": "", "MODULE.bazel": ""})
        self._start("shutdown")
