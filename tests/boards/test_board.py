"""The board's side of the protocol, on real Renode. Each board costs seconds of start-up."""

import contextlib
import io
import signal
import subprocess
import zlib
from pathlib import Path

import pytest
import serial

import kbench
from kbench.builder.elf import Elf
from kbench.log import wire
from kbench.runners.serial.loader import Loader, LoaderRefusal
from kbench.runners.serial.port import Line
from kbench.target.loader import load_target, with_isa
from support import assert_refused, cli, dense_graph, rebuild, save_model
from support.virtual_board import board

pytestmark = pytest.mark.slow

SPIN, MPAUSE, EBREAK = 0x0000006F, 0x08000073, 0x00100073
OWN_BOARD = 'base = "iss"\nrunner = "serial"\nconsole = {{address = 0x1000_0000, {}}}'


@pytest.fixture(scope="module", autouse=True)
def _renode(tool):
    tool("renode")


class Host:
    """Speaks the protocol with no retries, so that a lost byte fails a test."""

    def __init__(self, port):
        self.port = port

    def lines_to(self, word):
        lines = []
        while not lines or word not in lines[-1]:
            lines.append(self.port.readline().decode())
            assert lines[-1], f"no {word!r} after {lines}"
        return lines

    def send(self, data):
        self.port.write(data)
        return wire.parse_reply(self.lines_to("kbench-board: ")[-1])

    def ask(self, command, address=0, length=0, payload=b""):
        reply = self.send(wire.frame(command, 0xC0, address, length, payload))
        assert reply.sequence == 0xC0
        return reply

    def start(self, image):
        elf = Elf(image.elf)
        for region in image.manifest.target.memory:
            flat = elf.flat_image(region)
            for at in range(0, len(flat), wire.BLOCK):
                block = flat[at : at + wire.BLOCK]
                assert self.ask(wire.WRITE, region.origin + at, len(block), block).word == "ok"
        assert self.ask(wire.GO, elf.entry).word == "started"


@contextlib.contextmanager
def connected(target, **options):
    with board(target, **options) as running, serial.Serial(running.port, timeout=30) as port:
        yield running, Host(port)


@pytest.fixture(scope="module")
def matcha():
    with connected("fpga") as (_, host):
        yield host


def report(lines):
    return lines[next(i for i, line in enumerate(lines) if "kbench: begin" in line) :]


@pytest.mark.parametrize(
    "console",
    [
        'kind = "opentitan", clock_hz = 50_000_000',
        'kind = "ns16550", clock_hz = 1_843_200, stride = 4',  # test_serial_runs.py has stride 1
        'kind = "sifive", clock_hz = 16_000_000',
        'kind = "litex"',
    ],
)
def test_each_uart_loads_reports_repeats_and_hands_back(dense, console):
    Path("mine.toml").write_text(OWN_BOARD.format(console))
    image = kbench.build(dense, target="mine.toml", profile=True)
    with connected("mine.toml") as (_, host):
        host.start(image)
        first = report(host.lines_to("kbench: end"))
        assert "kbench: counts-instructions 1\r\n" in first
        host.port.write(wire.RESEND)
        assert host.lines_to("kbench: end") == first
        assert host.ask(wire.HELLO).values == (wire.VERSION,)


def code(*words):
    return b"".join(word.to_bytes(4, "little") for word in words)


def run_code(host, address, *words):
    assert host.ask(wire.WRITE, address, 4 * len(words), code(*words)).word == "ok"
    assert host.ask(wire.GO, address).word == "started"


def assert_another_targets_image_is_refused(model, target, running, host):
    before = host.ask(wire.SUMS, 0, 32768)
    with pytest.raises(kbench.RunError, match=f"is for target {target}, .* board prints through"):
        kbench.run(model, target=target, port=running.port, load="serial", timeout=5)
    assert host.ask(wire.SUMS, 0, 32768) == before


def assert_a_reset_recovers_from_a_hang(running, host, loader):
    t0_is_loader, clear_at_t0 = (loader & ~0xFFF) | 0x2B7, 0x0002A023
    run_code(host, 0x10_0000, t0_is_loader, clear_at_t0, SPIN)
    running.reset()
    host.lines_to(" ready ")
    host.port.write(wire.frame(wire.HELLO, 1, 0, 0))
    assert len(host.lines_to("01 ok")) == 1  # so the image in memory was not booted


def test_a_trapped_image_has_no_report_and_the_reset_button_boots_it_again(dense):
    image = kbench.build(dense, target="coralnpu-fpga")
    rebuild(image, "model.cc", "void Op1() { ", "void Op1() { *(volatile int*)0x300000;")
    with connected("coralnpu-fpga", image=image, stdin=subprocess.PIPE) as (running, host):
        for press in (running.reset, lambda: print(file=running.process.stdin, flush=True)):
            press()
            lines = host.lines_to("kbench: trap")
            assert " ready " in lines[1]
            assert lines[-1].split()[2:5:2] == ["00000005", "00300000"]
        host.port.write(wire.RESEND + wire.frame(wire.HELLO, 1, 0, 0))
        assert "begin" not in "".join(host.lines_to("01 ok"))
        assert host.ask(wire.WRITE, image.manifest.target.loader.origin, 1, b"x").word == "refused"
        assert_another_targets_image_is_refused(dense, "fpga", running, host)
        assert_a_reset_recovers_from_a_hang(running, host, image.manifest.target.loader.origin)
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(60) == 0
    assert not Path(running.port).exists()


def test_the_relay_forwards_each_images_own_log_and_header(matcha, tmp_path):
    for layers in (3, 1):
        model = save_model([dense_graph(layers)], tmp_path / "model.tflite")
        image = kbench.build(model, target="fpga", profile=True)
        matcha.start(image)
        lines = matcha.lines_to("kbench-board: ")
        assert lines[0] == f"kbench: start {image.manifest.build_id}\r\n"
        assert "kbench: counts-instructions 1\r\n" in lines
        [count] = [int(line.split()[2]) for line in lines if "iteration" in line]
        assert wire.parse_reply(lines[-1]) == wire.Reply(0, "halted", (0, 1, count, 0))
        matcha.port.write(wire.RESEND)
        assert matcha.lines_to("kbench-board: ") == lines

    # An image that faults before it has a log must not be given the last one's.
    assert matcha.ask(wire.WRITE, 0, 4, bytes.fromhex("73001000")).word == "ok"  # ebreak
    assert matcha.ask(wire.GO).word == "started"
    [line] = matcha.lines_to("kbench-board: ")
    assert wire.parse_reply(line) == wire.Reply(0, "fault", (0x0BADD00D, 0, 0, 0))


def test_the_relay_forwards_live_and_stops_a_core_that_hangs(matcha, dense):
    image = kbench.build(dense, target="fpga")
    rebuild(image, "benchmark.cc", "  Measure();", '  for (;;) asm volatile("");\n  Measure();')
    matcha.start(image)
    matcha.lines_to("phase set-up")
    matcha.port.write(wire.RESEND)
    assert matcha.ask(wire.HELLO).word == "ok"


@pytest.mark.parametrize("entry", [0x104, 0x3F_F000])
def test_the_relay_starts_the_core_at_the_entry(matcha, entry):
    for wrong in (0, entry >> 2 & ~3):
        assert matcha.ask(wire.WRITE, wrong, 8, code(EBREAK, EBREAK)).word == "ok"
    run_code(matcha, entry, MPAUSE)
    assert wire.parse_reply(matcha.lines_to("kbench-board: ")[-1]).word == "halted"


@pytest.mark.parametrize("access", [0x0002A303, 0x0002A023], ids=["lw t1, (t0)", "sw zero, (t0)"])
def test_the_relay_reports_a_data_fault_though_the_core_runs_on(matcha, access):
    traps_go_to_16, t0_is_past_memory = (0x01000293, 0x30529073), 0x004002B7
    run_code(matcha, 0, *traps_go_to_16, t0_is_past_memory, access, SPIN)
    assert wire.parse_reply(matcha.lines_to("kbench-board: ")[-1]).word == "fault"
    run_code(matcha, 0, MPAUSE)  # the flag does not outlast its run
    assert wire.parse_reply(matcha.lines_to("kbench-board: ")[-1]).word == "halted"


def test_the_relay_tells_what_images_it_can_take(matcha):
    loader = Loader(Line(matcha.port, io.BytesIO(), 115200))
    fpga = load_target("fpga")
    loader.check_suits(fpga, [(0, 0x40_0000)])
    with pytest.raises(LoaderRefusal, match="uses memory at 0x400000"):
        loader.check_suits(fpga, [(0, 16), (0x3F_0000, 0x40_0001)])
    with pytest.raises(LoaderRefusal, match=r"opentitan UART at 0x40010000, but .* a relay"):
        loader.check_suits(load_target("coralnpu-fpga"), [])
    loader.check_suits(with_isa(fpga, "rv32i_zmmul"), [])
    with pytest.raises(LoaderRefusal, match="for a core without c and zbb;"):
        loader.check_suits(with_isa(fpga, "rv32imc_zbb"), [])


def test_a_loader_that_cannot_tell_is_trusted(matcha, monkeypatch):
    monkeypatch.setattr(wire, "DESCRIBE", ord("X"))  # as unknown as `D` is to an older loader
    loader = Loader(Line(matcha.port, io.BytesIO(), 115200))
    loader.check_suits(load_target("coralnpu-fpga"), [(0, 16)])
    assert loader.load({0x3000: b"new"}) == (1, 1)


def test_every_byte_value_is_stored_and_summed(matcha):
    block = bytes(range(256)) * 4
    for address in (0x1001, 0x1401):
        assert matcha.ask(wire.WRITE, address, len(block), block).word == "ok"
    assert matcha.ask(wire.SUMS, 0x1001, 1030).values == (zlib.crc32(block), zlib.crc32(block[:6]))


@pytest.mark.parametrize(
    "request_",
    [
        (wire.WRITE, 0x3FFFFF, 2, b"ab"),
        (wire.WRITE, 0xFFFFFFFF, 2, b"ab"),
        (wire.WRITE, 0, 3, b"ab"),
        (wire.SUMS, 0, 32769),
        (wire.SUMS, 16, 0xFFFFFFF8),
        (wire.GO, 0x400000),
        (wire.GO, 2),
        (ord("X"),),
    ],
)
def test_a_request_out_of_bounds_is_refused(matcha, request_):
    assert matcha.ask(*request_).word == "refused"


def test_a_damaged_frame_changes_nothing(matcha):
    before = matcha.ask(wire.SUMS, 0x2000, 2048)
    good = wire.frame(wire.WRITE, 1, 0x2000, 4, b"abcd")
    too_long = wire.frame(wire.WRITE, 1, 0x2000, 1025, b"a" * 1025)
    for bad in (good.replace(b"b", b"B"), good.replace(b"b", b""), b"\xc0W\xdb\xc0", too_long):
        assert matcha.send(bad) == wire.Reply(0, "damaged", ())
    assert matcha.ask(wire.SUMS, 0x2000, 2048) == before


@pytest.mark.parametrize("target", ["fpga", "coralnpu-fpga"])
def test_the_renode_runner_runs_a_boards_image(dense, target):
    assert kbench.run(dense, target=target, runner="renode").outputs == "match"


def test_what_is_no_board_or_no_image_for_it_is_refused(dense):
    assert_refused(cli("board"), 2, "--target", "coralnpu-fpga")
    assert_refused(cli("board", "--target", "kelvin"), 2, "not a board")
    assert_refused(cli("board", "--target", "fpga", "--image", dense), 2, "not a folder")
    other = kbench.build(dense).folder
    assert_refused(cli("board", "--target", "fpga", "--image", other), 2, "--target fpga")
