"""One table feeds the command line, Python, sweeps, kbench.toml and the manual."""

import subprocess
import sys
from pathlib import Path

import msgspec.inspect
import pytest

import kbench
from kbench.base import resources
from kbench.cli import cli as commands
from kbench.config.options import RUN, chosen, names_in, table
from kbench.config.settings import settle
from kbench.runners.catalog import RUNNERS, choose_runner
from kbench.target.loader import load_target
from kbench.target.spec import Target
from support import ROOT, assert_refused, cli, plan_of


def test_the_manuals_page_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/options_page.py"], text=True)
    assert printed == (ROOT / "docs/reference/options.md").read_text(), "run `make generated`"


def test_run_and_sweep_have_a_flag_for_each_row():
    for command, names in (("run", RUN), ("sweep", names_in("sweep"))):
        assert set(names) <= {param.name for param in commands.commands[command].params}


def test_help_is_grouped_by_topic():
    lines = cli("run", "--help").stdout.splitlines()
    for topic in {row.topic for row in table().values()}:
        assert f"{topic}:" in lines
    assert lines[lines.index("Target:") + 1].startswith("  --target T")


def test_a_target_file_can_name_each_runner():
    fields = {field.name: field for field in msgspec.inspect.type_info(Target).fields}
    assert set(fields["runner"].type.values) == set(RUNNERS)


def test_text_and_python_values_settle_alike():
    texts = {"arena": "4KiB", "timing": ["a.b=1"], "clock": "500Hz", "seed": "7", "opt": "-Os"}
    values = {"arena": 4096, "timing": {"a": {"b": 1}}, "clock": "0.5kHz", "seed": 7, "opt": "s"}
    settings = settle(texts, RUN)
    assert settings == settle(values, RUN) == settle(chosen(settings.build, settings.run), RUN)


def test_a_project_sets_any_option_with_paths_from_its_own_folder(monkeypatch):
    Path("soc.toml").write_text('base = "coralnpu"')
    Path("kbench.toml").write_text(
        'target = "soc.toml"\nkernels = "rvv"\nmax_cycles = "1M"\n[timing]\nlatency.alu = 2'
    )
    Path("below").mkdir()
    monkeypatch.chdir("below")
    plan, settings = plan_of("ad", {}), settle({}, RUN)
    assert (plan.target.name, plan.options.kernels) == ("soc", "rvv")
    assert (settings.gates.max_cycles, settings.run.timing) == (10**6, {"latency.alu": "2"})


def test_a_default_that_is_for_another_runner_is_passed_over():
    Path("kbench.toml").write_text('port = "loop://"\ntiming = ["latency.alu=2"]')
    target = load_target("coralnpu-fpga")
    board, simulator = (choose_runner(target, settle(a, RUN)) for a in ({}, {"runner": "cyclesim"}))
    assert (board.runner.name, set(board.settings.inherited)) == ("serial", {"port"})
    assert (simulator.runner.name, set(simulator.settings.inherited)) == ("cyclesim", {"timing"})


def test_a_mistake_in_a_project_names_its_file(dense):
    Path("kbench.toml").write_text('opt = "9"')
    assert_refused(cli("build", dense), 2, "kbench.toml", "--opt is '9'")


@pytest.mark.slow
def test_a_project_in_a_parent_folder_is_named_with_its_settings(dense, monkeypatch):
    project = Path("kbench.toml").absolute()
    project.write_text('opt = "0"\nseed = 4')
    Path("below").mkdir()
    monkeypatch.chdir("below")
    done = cli("run", dense, "--seed=5", "--json=r.json", env={"COLUMNS": "300"})
    assert f"{project} sets opt = 0\n" in done.stdout
    assert kbench.load("r.json").provenance.settings == {str(project): {"opt": "0"}}
    for command in ("build", "sweep"):
        assert f"note: {project} sets opt = 0, seed = 4" in cli(command, dense).stderr


def test_a_folder_wins_over_a_later_kernel_set_of_its_name(monkeypatch, caplog):
    monkeypatch.setattr(resources, "bundled_kernel_sets", lambda: ["reference", "rvv", "later"])
    assert settle({"kernels": "later"}, RUN).build.kernel_folders == ()
    for name in ("later", "rvv"):
        Path(name).mkdir()
    with caplog.at_level("INFO", "kbench"):
        assert settle({"kernels": "later"}, RUN).build.kernel_folders == (Path.cwd() / "later",)
    assert "the folder ./later" in caplog.text
    assert settle({"kernels": "rvv"}, RUN).build.kernel_folders == ()
