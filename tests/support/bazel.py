"""Runs real Bazel with no network. A user with a network needs none of this."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

VERSIONS = ["7.7.1", "9.0.0"]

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


class Bazel:
    """One server, which serves one workspace at a time."""

    def __init__(self, tool, folder):
        self.folder, self.env = folder, dict(tool.env)
        real = tool.path.with_name("bazel-real")
        # conda's wrapper splits arguments at spaces, and in Bazel 9 it forbids a server.
        root = f"--output_user_root={tool.path.parents[1] / 'share/bazel'}"
        self._command = [real, root] if real.exists() else [tool.path]
        self._command += ["--nohome_rc", "--nosystem_rc", "--max_idle_secs=120"]
        self._command += ["--host_jvm_args=-XX:TieredStopAtLevel=1"]  # it lives for only minutes
        self._command += [f"--output_base={folder / 'output'}"]
        self.workspace = folder / "workspace"
        write_files(self.workspace, {"MODULE.bazel": ""})
        self._command += [f"--bazelrc={self._offline_settings()}"]

    def _offline_settings(self):
        self._start("version", batch=True)  # links the output base to the installed files
        installed, modules = self.folder / "output/install", self.folder / "modules"
        shutil.copytree(installed / "platforms", modules / "platforms")
        (modules / "registry").mkdir()
        lines = [
            f"common:offline --registry={(modules / 'registry').as_uri()}",
            "common:offline --lockfile_mode=off --noenable_workspace",
            "common --repository_disable_download --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
        ]
        files = dict(_STAND_INS)
        text = (installed / "embedded_tools/MODULE.bazel").read_text()
        # Bazel 9 refuses overrides for its `repo_name = None` entries.
        for name in re.findall(r'bazel_dep\(name = "([^"]+)"(?!.*repo_name = None)', text):
            files.setdefault(f"{name}/MODULE.bazel", f'module(name = "{name}")\n')
            lines.append(f"common:offline --override_module={name}={modules / name}")
        write_files(modules, {**files, "offline.bazelrc": "\n".join(lines) + "\n"})
        return modules / "offline.bazelrc"

    def _start(self, *words, batch=False, env=None):
        command = [*self._command, *["--batch"] * batch, *words]
        env = {**os.environ, **self.env, **(env or {})}
        return subprocess.run(
            command, cwd=self.workspace, env=env, capture_output=True, text=True, timeout=900
        )

    def __call__(self, verb, *words, status=0, env=None):
        is_bzlmod = (self.workspace / "MODULE.bazel").exists()
        mode = "--config=offline" if is_bzlmod else "--noenable_bzlmod"
        done = self._start(verb, mode, *words, env=env)
        logs = re.findall(r"\(see (\S+test\.log)\)", done.stderr + done.stdout)
        assert done.returncode == status, done.stderr + "".join(Path(p).read_text() for p in logs)
        return done

    def empty_workspace(self):
        for path in self.workspace.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def outputs(self, test):
        """The text of a test's undeclared outputs, which Bazel 7 zips."""
        folder = self.workspace / "bazel-testlogs" / test / "test.outputs"
        if not (folder / "outputs.zip").exists():
            return {path.name: path.read_bytes().decode() for path in folder.iterdir()}
        with zipfile.ZipFile(folder / "outputs.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def result(self, test):
        return json.loads(self.outputs(test)["result.json"])

    def shut_down(self):
        self._start("shutdown")
