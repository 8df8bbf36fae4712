"""Outside simulators: real Spike, and doubles that replay a real log in Kelvin's formats."""

import json
import os
import re
import sys
import zlib
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import RunError
from kbench.runners import spike
from support import assert_refused, cli, dense_graph, processes_mentioning, save_model

KELVIN_SIM_END = "Total cycles: 123456\nSimulation done: 0.123 sec\n"


@pytest.fixture(scope="module")
def recorded(tool, tmp_path_factory):
    """A Kelvin image, its result on Renode, and what it printed."""
    tool("renode")
    folder = tmp_path_factory.mktemp("recorded")
    model = save_model([dense_graph()], folder / "dense.tflite")
    image = kbench.build(model, target="kelvin", profile=True, output=folder / "out")
    result = kbench.run(image)
    return image, result, Path(result.log).read_bytes().decode()


@pytest.fixture
def double(tmp_path, monkeypatch):
    """Puts a program on PATH that prints `text`, and notes its arguments in `called.json`."""
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def install(name, text, then="pass"):
        (tmp_path / name).write_text(
            f"#!{sys.executable}\nimport json, sys, time\n"
            f"with open('called.json', 'w') as file: json.dump(sys.argv[1:], file)\n"
            f"print({text!r}, end='', flush=True)\n{then}\n"
        )
        (tmp_path / name).chmod(0o755)

    return install


def as_if_counting_cycles(log):
    log = log.replace("\r\n", "\n").replace("counts-instructions 1", "counts-instructions 0")
    report = log[log.index("kbench: begin") : log.index("kbench: end")]
    return re.sub(r"(?m)^(kbench: end \d+) \w+", rf"\1 {zlib.crc32(report.encode()):08x}", log)


def as_core_sim(log):
    lines = (f"[{9_999_000 + 50 * n:7d}] {line}" for n, line in enumerate(log.splitlines(True)))
    return re.sub(r"(?<=[ \n])", "\x1b[0m\x1b[32m", "".join(lines))


def write_target(base, **command):
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in command.items())
    Path("mine.toml").write_text(f'base = "{base}"\nrunner = "command"\n[command]\n{table}')
    return "mine.toml"


@pytest.mark.slow
def test_spike_as_a_command_counts_as_spike_does(dense, tmp_path):
    image = kbench.build(dense, profile=True)
    arguments = [*spike.command(image, tmp_path)[:-1], "{elf}"]
    target = write_target("iss", arguments=arguments, measure="modelled cycles")
    result = kbench.run(dense, profile=True, target=target, output="a b; $(c) {bin}")
    assert (result.runner, result.measure, result.outputs) == (
        "command",
        "instructions",
        "match",
    )
    assert any("not modelled cycles" in note for note in result.notes)
    assert result.ops == kbench.run(image).ops


@pytest.mark.slow
def test_kelvin_sim_counts_instructions(recorded, double):
    image, expected, log = recorded
    double("kelvin_sim", f"Starting simulation\n{log}Program exits properly\n{KELVIN_SIM_END}")
    result = kbench.run(image, runner="kelvin_sim")
    assert (result.runner, result.measure) == ("kelvin_sim", "instructions")
    assert result.ops == expected.ops
    assert json.loads(Path("called.json").read_text()) == [str(image.elf)]


@pytest.mark.slow
def test_core_sim_counts_cycles_and_its_raw_output_is_kept(recorded, double):
    image, expected, log = recorded
    raw = as_core_sim(as_if_counting_cycles(log)) + "Info: 1,234,567 cycles  @12.34K/s\n"
    double("core_sim", raw)
    result = kbench.run(image, runner="core_sim")
    assert (result.runner, result.measure, result.ops) == ("core_sim", "cycles", expected.ops)
    assert any("not the chip's" in note for note in result.notes)
    assert Path(result.log).with_name("raw.log").read_bytes() == raw.encode()
    limit, flat = json.loads(Path("called.json").read_text())
    assert (limit, Path(flat).read_bytes()) == ("--cycles=2147483647", image.bin.read_bytes())


@pytest.mark.parametrize(
    ("runner", "is_whole", "ending", "words"),
    [
        ("kelvin_sim", True, "Program exits with fault\n", "exits with fault"),
        ("kelvin_sim", True, KELVIN_SIM_END, "without printing 'Program exits properly'"),
        ("kelvin_sim", False, "Illegal instruction at 0x1a4\n", "Illegal instruction at 0x1a4"),
        ("kelvin_sim", False, "Memory load access fault at 0x20 as: lw\n", "load access fault"),
        ("core_sim", False, 'Info: loop limit "2147483647" reached\n', "loop limit"),
        ("core_sim", True, '***ERROR[Core_tb]::VERIFY "io_fault"\n', "io_fault"),
        ("core_sim", False, "\nout of memory\n", "without a whole report: out of memory"),
    ],
)
@pytest.mark.slow
def test_a_failure_is_found_though_the_status_is_0(
    recorded, double, runner, is_whole, ending, words
):
    image, _, log = recorded
    double(runner, (log if is_whole else log[: log.index("kbench: phase timing")]) + ending)
    with pytest.raises(RunError, match=re.escape(words)):
        kbench.run(image, runner=runner)


@pytest.mark.slow
def test_a_simulator_that_hangs_is_stopped(recorded, double, tmp_path):
    image, _, log = recorded
    double("core_sim", as_core_sim(log[: log.index("operator 0 1 ") + 13]), "time.sleep(600)")
    with pytest.raises(RunError, match=r"stopped after 2 s.*operator 1 "):
        kbench.run(image, runner="core_sim", timeout=2)
    assert processes_mentioning(tmp_path / "core_sim") == []


@pytest.mark.parametrize(
    ("target", "runner", "words"),
    [
        ("iss", "kelvin_sim", "--target kelvin"),
        ("kelvin", "command", "no `command` table"),
        ("kelvin", "spike", "Spike cannot run"),
    ],
)
def test_a_runner_that_does_not_suit_the_target_is_refused(dense, target, runner, words):
    assert_refused(cli("run", dense, "--target", target, "--runner", runner), 2, words)


def test_a_missing_simulator_is_named_before_the_build(dense):
    target = write_target("kelvin", preset="core_sim", arguments=["./absent", "{bin}"])
    assert_refused(cli("run", dense, "--target", target, "-o", "out"), 3, "./absent", "PATH")
    assert not Path("out").exists()
