"""The workflow in docs/guides/ci.md, on pull requests in a real git repository."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support import ROOT, dense_graph, save_model

pytestmark = pytest.mark.slow

WORKFLOW = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/guides/ci.md").read_text(), re.DOTALL)[1]


@pytest.fixture(autouse=True)
def _own_git_settings(tmp_path, monkeypatch):
    settings = '[user]\nname = a\nemail = a@example.invalid\n[protocol "file"]\nallow = always\n'
    (tmp_path / "gitconfig").write_text(settings)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


def git(folder, *commands):
    for command in commands:
        subprocess.run(["git", "-C", folder, *command.split()], check=True, capture_output=True)


def commit_model(folder, layers):
    save_model([dense_graph(layers)], Path(folder, "my_model.tflite"))
    git(folder, "add .", "commit -m model")


def start_repository(folder):
    Path(folder).mkdir()
    git(folder, "init -b main", "commit --allow-empty -m start")


def check_out(settings, outputs):
    """As actions/checkout does for a pull request, whose merge commit is the branch `merged`."""
    folder = Path("work", settings.get("path", ""))
    ref = outputs[settings["ref"]] if "ref" in settings else "merged"
    folder.mkdir()
    fetch = f"fetch --depth={settings.get('fetch-depth', 1)} origin {ref}"
    git(folder, "init", "remote add origin " + Path("origin").absolute().as_uri(), fetch)
    git(folder, "checkout FETCH_HEAD")
    if settings.get("submodules"):
        git(folder, "submodule update --init")


def run_workflow():
    """Merges the branch `pull`, and gives the job's exit status and summary."""
    git("origin", "checkout -b merged main", "merge --no-ff -m merge pull")
    workflow, outputs = yaml.safe_load(WORKFLOW), {}
    summary, output = Path("summary").absolute(), Path("output").absolute()
    files = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_OUTPUT": str(output)}
    for step in workflow["jobs"]["measure"]["steps"]:
        if step.get("uses", "").startswith("actions/checkout"):
            check_out(step["with"], outputs)
        elif "run" in step and step["name"] != "Install":
            output.write_text("")
            script = f'kbench() {{ "{sys.executable}" -m kbench "$@"; }}\n{step["run"]}'
            env = {**os.environ, **workflow["env"], **files}
            if status := subprocess.run(["bash", "-ec", script], cwd="work", env=env).returncode:
                return status, summary.read_text()
            for name, value in re.findall(r"(.+?)=(.*)", output.read_text()):
                outputs[f"${{{{ steps.{step['id']}.outputs.{name} }}}}"] = value
    return 0, summary.read_text()


def test_it_catches_a_new_layer_in_a_submodule_and_blames_no_other_commit():
    start_repository("models")
    commit_model("models", 1)
    start_repository("origin")
    git("origin", "submodule add ../models", "commit -m models", "branch pull")

    def move_submodule(layers):
        commit_model("models", layers)
        git("origin", "submodule update --remote", "commit -am newer")

    move_submodule(2)  # on main, after the pull request began
    git("origin", "checkout pull")
    move_submodule(3)
    status, summary = run_workflow()
    assert (status, summary.count("FULLY_CONNECTED (inserted)")) == (1, 1)
    assert ElementTree.parse("work/results/junit.xml").getroot().get("failures") == "2"


def test_a_pull_request_that_adds_the_model_is_measured_and_not_gated():
    start_repository("origin")
    git("origin", "checkout -b pull")
    Path("origin/models").mkdir()
    commit_model("origin/models", 3)
    status, summary = run_workflow()
    assert (status, summary.startswith("Nothing was gated")) == (0, True)
    assert Path("work/results/new.json").exists()


def test_it_passes_actionlint(tool):
    subprocess.run([tool("actionlint").path, "-"], input=WORKFLOW, text=True, check=True)
