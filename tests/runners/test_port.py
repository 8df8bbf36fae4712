"""Opening a port: who holds it, its modem lines, and each way in which pyserial fails."""

import errno
import fcntl
import io
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import pytest
import serial
from msgspec.structs import replace

from kbench.base.errors import InputError, RunError
from kbench.boards.selftest.baud import find_rate
from kbench.runners.serial import port_locks
from kbench.runners.serial.port import Line, LinkLost, open_port
from kbench.target.loader import load_target
from kbench.target.spec import Console

UART = Console(kind="ns16550", address=0)


@pytest.fixture(autouse=True)
def locks(tmp_path, monkeypatch):
    (folder := tmp_path / "lock").mkdir()
    monkeypatch.setattr(port_locks, "_FOLDERS", (tmp_path / "absent", folder))
    return folder


@pytest.fixture
def device():
    ends = pty.openpty()
    yield os.ttyname(ends[1])
    for end in ends:
        os.close(end)


@pytest.fixture
def start_program():
    children = []

    def start(stdin=subprocess.DEVNULL, stdout=None):
        children.append(subprocess.Popen(["sleep", "600"], stdin=stdin, stdout=stdout))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()


def lock_name(device):
    return "LCK.." + device.removeprefix("/dev/").replace("/", "_")


def refusal(url, uart=UART, kind=RunError):
    with pytest.raises(kind) as caught, open_port(str(url), uart):
        pass
    return str(caught.value)


def opened(device):
    return os.fdopen(os.open(device, os.O_RDWR | os.O_NOCTTY), "rb")


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    "form",
    [
        lambda pid: b"%10d\n" % pid,
        lambda pid: b"%05d minicom me\n" % pid,
        lambda pid: pid.to_bytes(4, sys.byteorder),
    ],
)
def test_a_lock_names_its_program_and_the_port_is_left_alone(device, locks, start_program, form):
    pid, lock = start_program().pid, locks / lock_name(device)
    lock.write_bytes(form(pid))
    Path("link").symlink_to(device)
    with opened(device) as end:
        before = termios.tcgetattr(end)
        for url in (device, "link"):
            said = refusal(url)
            assert f"sleep (process {pid})" in said
            assert str(lock) in said
        assert termios.tcgetattr(end) == before
    assert lock.read_bytes() == form(pid)


def test_a_lock_under_a_name_that_we_cannot_know_is_found(device, locks, start_program):
    with opened(device) as end:
        pid = start_program(end).pid
    (locks / "LCK..their-link").write_text(f"{pid:10d}\n")
    assert f"process {pid}" in refusal(device)


def test_a_lock_under_udevs_link_is_found(device, locks, start_program, tmp_path, monkeypatch):
    monkeypatch.setattr(port_locks, "_DEVICES", tmp_path / "dev")
    (folder := tmp_path / "dev/serial/by-id").mkdir(parents=True)
    (folder / "usb-FTDI").symlink_to(os.path.relpath(device, folder))
    (locks / "LCK..serial_by-id_usb-FTDI").write_text(f"{start_program().pid:10d}\n")
    assert "sleep" in refusal(device)


def test_a_stale_lock_gives_way_to_ours_and_another_ports_stays(device, locks, start_program):
    ended = start_program()
    ended.kill()
    ended.wait()
    (locks / lock_name(device)).write_text(f"{ended.pid:10d}\n")
    (locks / "LCK..ttyUSB7").write_text(f"{start_program().pid:10d}\n")
    Path("link").symlink_to(device)
    with open_port("link", UART):
        assert "busy" in refusal(device)
        for name in (lock_name(device), "LCK..link"):
            assert (locks / name).read_text() == f"{os.getpid():10d}\n"
    assert [lock.name for lock in locks.iterdir()] == ["LCK..ttyUSB7"]


@pytest.mark.parametrize("text", [b"", b"0\n", b"-1\n", b"9" * 200, b"\xff" * 4, b"\xffwords"])
def test_a_lock_that_names_no_process_holds_nothing(device, locks, text):
    (locks / lock_name(device)).write_bytes(text)
    with open_port(device, UART) as port:
        assert port.is_open


def test_the_holder_of_a_flock_is_named(device, start_program):
    with opened(device) as end:
        fcntl.flock(end, fcntl.LOCK_EX)
        pid = start_program(end).pid
    assert f"busy; close sleep (process {pid})" in refusal(device)


def test_a_program_with_no_lock_is_warned_of_but_not_the_ptys_maker(start_program, caplog):
    master, slave = pty.openpty()
    with os.fdopen(master, "rb"), os.fdopen(slave, "rb"):
        reader, _maker = start_program(slave), start_program(slave, master)
        with open_port(os.ttyname(slave), UART):
            [warning] = caplog.messages
    assert f"sleep (process {reader.pid}) also has" in warning


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("", (True, True)), ("dtr = false", (False, True)), ("rts = false", (True, False))],
)
def test_the_target_sets_the_modem_lines(device, keys, expected):
    Path("mine.toml").write_text(f'base = "fpga"\n[relay.console]\n{keys}')
    uart = load_target("mine.toml").uart
    with open_port("loop://", uart) as port:  # which wires DTR to DSR, and RTS to CTS
        assert (port.dsr, port.cts) == expected
    with open_port(device, uart) as port:  # which has no such lines
        assert port.is_open


@pytest.mark.parametrize("call", ["tcgetattr", "tcsetattr", "tcflush"])
def test_a_device_that_fails_as_it_opens_gets_a_cure(device, locks, monkeypatch, call):
    monkeypatch.setattr(termios, call, failing(termios.error(errno.EIO, "Input/output error")))
    assert "plug it in again" in refusal(device)
    assert not list(locks.iterdir())


@pytest.mark.parametrize(
    ("module", "call", "error"),
    [
        (termios, "tcsetattr", termios.error(errno.EINVAL, "Invalid argument")),
        (fcntl, "ioctl", OSError(errno.EINVAL, "Invalid argument")),
        (serial.Serial, "_set_special_baudrate", NotImplementedError("non-standard baudrates")),
    ],
)
def test_a_rate_that_the_adapter_lacks_is_named(device, monkeypatch, module, call, error):
    with open_port(device, UART) as port:
        monkeypatch.setattr(module, call, failing(error))
        monkeypatch.setattr("kbench.boards.selftest.baud.other_rates", lambda _: [123_456])
        line = Line(port, io.BytesIO(), UART.baud, clock=iter(range(99)).__next__)
        assert find_rate(UART, port, line, b"", bool) is None
    assert "cannot run at 123456 baud" in refusal(device, replace(UART, baud=123_456), InputError)


def test_a_termios_error_in_mid_run_is_a_lost_link(device, monkeypatch):
    with open_port(device, UART) as port:
        line = Line(port, io.BytesIO(), UART.baud)
        for call, use in (("read", line.next_line), ("write", lambda: line.send(b"?"))):
            monkeypatch.setattr(port, call, failing(termios.error(errno.EIO, "gone")))
            with pytest.raises(LinkLost):
                use()


def test_what_is_no_serial_port_is_named():
    Path("notes").touch()
    assert "not a serial port" in refusal("notes")
    assert "a folder" in refusal(".")
    assert "pyserial URL" in refusal("pigeon://baudrate", kind=InputError)
