"""The link to a board, when it misbehaves. A damaged log never becomes a number."""

import io
import os
import pty
import sys
import threading
import tty
from collections import Counter
from pathlib import Path

import pytest
import serial

import kbench
from kbench.builder.elf import Elf
from kbench.log.follower import Follower
from kbench.log.lines import read_lines
from kbench.log.session import read_session
from kbench.measurement.execution import read_capture
from kbench.model.source import find_model
from kbench.runners.capture import Request
from kbench.runners.serial.load_command import arguments
from kbench.runners.serial.port import Line
from kbench.runners.serial.runner import converse
from support import assert_refused, cli, wait_until
from support.faulty_link import FaultyPort

pytestmark = pytest.mark.slow

TIMEOUT = 30


def target_file(text="", name="board.toml"):
    """Spike's own target has a UART, so what it prints there is a real capture for it."""
    Path(name).write_text(f'base = "iss"\nrunner = "serial"\n{text}')
    return name


def captured(model, text=""):
    image = kbench.build(model, profile=True, target=target_file(text))
    return image, Path(kbench.run(image, runner="spike").log)


@pytest.mark.parametrize("is_two_way", [True, False])
def test_a_faulty_link_gives_the_right_result_or_an_error(dense, is_two_way):
    console = f"[console]\ntwo_way = {str(is_two_way).lower()}\n"
    runs = []
    for name in ("soundstream", "kws", dense):
        image, log = captured(name, console)
        truth = read_session(read_lines(log)).readout
        runs.append((image, log.read_bytes(), truth, find_model(name).read(), Elf(image.elf)))
    endings = Counter()
    for seed in range(750):
        image, capture, truth, model, elf = runs[seed % 3]
        port = FaultyPort(capture, runs[(seed + 1) % 3][1], seed, is_two_way)
        follower = Follower(image.manifest.build_id)
        line = Line(port, io.BytesIO(), 115200, clock=lambda port=port: port.now)
        heard = converse(image, line, "manual", Request(Path(), TIMEOUT, follower))
        try:
            assert read_capture(heard, follower, model, elf) == truth, seed
            endings["right"] += 1
        except kbench.RunError as error:
            assert any(w in str(error) for w in ("link", "port", "board", "stopped")), seed
            assert not port.must_recover, (seed, str(error))
            endings["error"] += 1
        assert port.now < 2 * TIMEOUT + 1, seed
    assert min(endings["right"], endings["error"]) > 50


def test_soundstreams_profile_takes_under_a_second_of_line_time():
    _, log = captured("soundstream")
    assert log.stat().st_size * 10 / 115200 < 1


class Terminal:
    """The board's end of a real pty."""

    def __init__(self):
        self.board, self._host = pty.openpty()
        tty.setraw(self._host)
        self.port = os.ttyname(self._host)

    def when_listened_to(self, action):
        def act():
            wait_until(lambda: list(Path().glob("kbench-out/*/runs/*/console.log"))[1:])
            action()

        threading.Thread(target=act, daemon=True).start()

    def say(self, data):
        os.write(self.board, data)


@pytest.fixture
def terminal():
    return Terminal()


def newest_log():
    return max(Path().glob("kbench-out/*/runs/*/console.log"), key=os.path.getmtime).read_bytes()


def test_another_images_output_is_ignored_and_mentioned(dense, terminal):
    image, log = captured(dense)
    stale = log.read_bytes().replace(image.manifest.build_id.encode(), b"0123456789abcdef")
    terminal.when_listened_to(lambda: terminal.say(stale + log.read_bytes()))
    result = kbench.run(image, port=terminal.port)
    assert (result.outputs, result.runner, result.measure) == ("match", "serial", "instructions")
    assert "0123456789abcdef" in " ".join(result.notes)
    assert result.clock_hz is None


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (lambda log: b"", ["was silent", "kbench doctor"]),
        (lambda log: bytes(range(128, 256)), ["garbled at 115200 baud"]),
        (lambda log: b"kbench: start 0123456789abcdef\r\n", ["another image", "0123456789abcdef"]),
        (lambda log: log[: log.index(b"kbench: phase")], ["did not finish starting", "reset"]),
        (lambda log: log[: log.index(b" 0 1 ") + 5], ["stopped after", "operator 1 (FULLY_CONN"]),
    ],
)
def test_a_board_that_gives_no_report(dense, terminal, said, words):
    image, log = captured(dense)
    data = said(log.read_bytes())
    terminal.when_listened_to(lambda: terminal.say(data))
    assert_refused(cli("run", image.folder, "--port", terminal.port, "--timeout", 2), 3, *words)
    assert newest_log() == data


def test_unplugging_keeps_the_log(dense, terminal):
    image, log = captured(dense)
    head = log.read_bytes()[:80]

    def unplug():
        terminal.say(head)
        wait_until(lambda: newest_log() == head)
        os.close(terminal.board)

    terminal.when_listened_to(unplug)
    assert_refused(cli("run", image.folder, "--port", terminal.port), 3, "port was lost", "log:")
    assert newest_log() == head


def test_a_load_command_runs_with_the_port_open(dense, terminal):
    Path("load.py").write_text(
        "import sys; print(*sys.argv[1:], sep='|'); sys.exit(int(open('status').read()))"
    )
    words = f'["{sys.executable}", "load.py", "{{elf}}", "a b; $(c) {{serial}}"]'
    image, log = captured(dense, f'[load]\narguments = {words}\nvalues = {{ serial = "7" }}\n')
    Path("status").write_text("0")
    terminal.when_listened_to(lambda: terminal.say(log.read_bytes()))
    result = kbench.run(image, port=terminal.port)
    assert Path(result.log).with_name("load.log").read_text() == f"{image.elf}|a b; $(c) 7\n"
    Path("status").write_text("4")
    assert_refused(cli("run", image.folder, "--port", terminal.port), 3, "failed with status 4")


def test_presets_ask_for_their_values_and_keep_paths_as_text(dense, monkeypatch, tmp_path):
    bare = target_file('[load]\npreset = "nexus_loader"\n')
    assert_refused(cli("run", dense, "--target", bare, "--port", "x"), 2, "`load.values.serial`")
    Path("openocd").touch(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    board = target_file('[load]\npreset = "openocd"\nvalues = { config = "my.cfg" }\n')
    words = arguments(kbench.build(dense, target=board, output="a [exit]"))
    assert rf"load_image {tmp_path}/a\u0020\u005bexit\u005d/benchmark.elf" in words
    assert "resume 0x80000000" in words


def test_the_opentitantool_preset_says_that_it_does_not_load_the_build(dense, monkeypatch):
    Path("opentitantool").write_text("#!/bin/sh\n")
    Path("opentitantool").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    values = '{ conf = "c", serial = "s", flash_image = "f" }'
    board = target_file(f'[load]\npreset = "opentitantool"\nvalues = {values}\n')
    done = cli("run", dense, "--target", board, "--port", "loop://", "--timeout", 0.1)
    assert (done.returncode, "does not load this build" in done.stderr) == (3, True)


def test_a_port_that_cannot_be_used_gets_its_cure(dense, terminal):
    run = ("run", dense, "--target", target_file())
    assert_refused(cli(*run), 2, "--port", "kbench board")
    assert_refused(cli(*run, "--port", "./nothing"), 3, "no such device")
    assert_refused(cli(*run, "--port", "carrier-pigeon://x"), 2, "pyserial URL")
    assert_refused(cli(*run, "--port", terminal.port, "--load", "serial"), 2, "`loader`")
    assert_refused(cli("run", dense, "--load", "manual"), 2, "for a board")
    assert_refused(cli(*run, "--port", "loop://", "--timeout", 0.5), 3, "was silent")
    with serial.Serial(terminal.port, exclusive=True):
        assert_refused(cli(*run, "--port", terminal.port), 3, "busy")


def test_a_missing_permission_gets_its_cure(dense, monkeypatch):
    def refuse(port):
        raise serial.SerialException(13, "Permission denied")

    monkeypatch.setattr(serial.Serial, "open", refuse)  # root is never refused
    with pytest.raises(kbench.RunError, match="dialout"):
        kbench.run(dense, target=target_file(), port="board")
