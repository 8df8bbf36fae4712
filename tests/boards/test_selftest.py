"""The self-test on Spike, and the host's side of it against doubles of a port."""

import contextlib
import io
import random
import struct
import subprocess
import zlib
from collections import deque

import pytest
from msgspec.structs import replace

from kbench.base.errors import RunError
from kbench.boards.doctor import Examination, Visit
from kbench.boards.selftest import counter, plan
from kbench.boards.selftest.image import built_selftest
from kbench.boards.selftest.records import Record
from kbench.builder.image import Image
from kbench.log.follower import Follower
from kbench.runners import spike
from kbench.runners.capture import Request
from kbench.runners.renode import files as renode_files
from kbench.runners.renode import runner
from kbench.runners.serial.port import Line
from kbench.target.loader import load_target
from kbench.target.spec import Region
from support import ROOT, assert_refused, cli

_ISA = "rv32imafdcv_zicsr_zifencei_zicond_zmmul_zfh_zba_zbb_zbc_zbs_zbkb_zve32x_zve32f"
_RAM = Region(name="ram", origin=0x8000_0000, size=0x10_0000)
_EXTRA = Region(name="extra", origin=0x2000_0000, size=0x20_0000)


class Replay:
    """Gives its bytes, on a clock of its own."""

    in_waiting = 1

    def __init__(self, data=b""):
        self.now = 0.0
        self.baudrate = 115200
        self.pending = deque(data.splitlines(keepends=True))

    def read(self, _size):
        self.now += 0.05
        return self.pending.popleft() if self.pending else b""

    def write(self, _data):
        pass


class OtherRate(Replay):
    """Repeats `line`, which only a port within 2% of `rate` can read."""

    def __init__(self, rate, line):
        super().__init__()
        self._rate, self._line = rate, line

    def read(self, size):
        super().read(size)
        return self._line if abs(self.baudrate / self._rate - 1) <= 0.02 else b"\xfe\x80\0\n"


@pytest.fixture(scope="module")
def image():
    iss = load_target("iss")
    console = replace(iss.console, clock_hz=80_000_000)
    target = replace(iss, isa=_ISA, memory=(_RAM, _EXTRA), console=console)
    with built_selftest(target) as built:
        pass
    return built


@pytest.fixture(scope="module")
def capture(image, tmp_path_factory):
    return on_spike(image, tmp_path_factory.mktemp("spike"))


def differing(image, **truth):
    """The image, for a simulator whose core is not what the self-test was told."""
    target = replace(image.manifest.target, **truth)
    return Image(image.folder, replace(image.manifest, target=target))


def on_spike(image, folder, **truth):
    words = spike.command(differing(image, **truth), folder)
    return subprocess.run(words, capture_output=True, check=True, timeout=60).stdout


def steps(image, port, method="manual"):
    target = image.manifest.target
    port = Replay(port) if isinstance(port, bytes) else port
    asked = Examination(target, "double", method, 1, image.folder / "serial.log")
    line = Line(port, io.BytesIO(), target.uart.baud, lambda: port.now)
    return Visit(asked, image, target.uart, port, line).steps()


def failures(image, port, method="manual"):
    return {step.name: step.text for step in steps(image, port, method) if step.status == "FAILED"}


def record_line(image, word, *values):
    summed = (image.manifest.build_id + word).encode() + struct.pack(f"<{len(values)}I", *values)
    words = " ".join(f"{value:08x}" for value in (*values, zlib.crc32(summed)))
    return f"kbench: test {word} {words}\r\n".encode()


@pytest.mark.slow
def test_every_probe_passes_on_a_core_that_has_it_all(image, capture):
    found = {step.name: step for step in steps(image, capture)}
    doubted = {name: step.status for name, step in found.items() if step.status != "ok"}
    assert doubted == {"clock": "untested", "extension zbkb": "untested"}
    assert len(found) == 8 + len(image.manifest.target.extensions)
    assert "Hz" not in found["clock"].text
    assert "instructions per load: 1.0 of one word, 1.0 of" in found["memory extra"].text


@pytest.mark.slow
def test_it_runs_on_the_base_isa_and_names_all_that_is_missing(image, tmp_path):
    found = failures(image, on_spike(image, tmp_path, isa="rv32i_zicsr_zifencei"))
    present = ("zicsr", "zifencei", "zbkb")
    missing = [name for name in image.manifest.target.extensions if name not in present]
    assert set(found) == {"VLEN", *(f"extension {name}" for name in missing)}


@pytest.mark.parametrize(
    ("truth", "step", "words"),
    [
        ({"isa": _ISA + "_zvl256b"}, "VLEN", "256 bits, not 128"),
        ({"memory": (_RAM,)}, "memory extra", "missing"),
        ({"memory": (_RAM, replace(_EXTRA, size=0x18_0000))}, "memory extra", "1,572,864 bytes"),
    ],
)
@pytest.mark.slow
def test_a_core_that_differs_fails_only_that_step(image, tmp_path, truth, step, words):
    [(name, text)] = failures(image, on_spike(image, tmp_path, **truth)).items()
    assert name == step
    assert words in text


@pytest.mark.slow
def test_aliases_are_found_before_they_can_overwrite_the_self_test(tool, tmp_path, monkeypatch):
    tool("renode")
    wraps = replace(_EXTRA, name="wraps", origin=0x3000_0000, size=0x4_0000)
    mirror = replace(_EXTRA, size=_RAM.size, holds=("arena",))
    target = replace(load_target("iss"), memory=(mirror, _RAM, wraps))
    platform = b"""
cpu: CPU.RiscV32 @ sysbus
    cpuType: "rv32im_zicsr_zifencei"
uart: UART.NS16550 @ sysbus 0x10000000
ram: Memory.MappedMemory @ { sysbus 0x80000000; sysbus 0x20000000 }
    size: 0x100000
half: Memory.MappedMemory @ { sysbus 0x30000000; sysbus 0x30020000 }
    size: 0x20000
"""
    monkeypatch.setattr(renode_files, "platform", lambda _: platform)
    with built_selftest(target) as built:
        request = Request(tmp_path, 60, Follower(built.manifest.build_id))
        found = failures(built, runner.run(built, request).log.read_bytes())
    assert list(found) == ["memory extra", "memory wraps"]
    assert "region ram again" in found["memory extra"]
    assert "0x30000000 and 0x30020000 are the same word" in found["memory wraps"]


@pytest.mark.slow
def test_a_hang_names_its_step(image, capture):
    cut = capture[: capture.rindex(b"kbench: test memory")]
    *_, last = steps(image, cut)
    assert (last.name, last.status) == ("memory extra", "FAILED")
    assert "hung" in last.text
    assert "was reset" in failures(image, cut + capture)["memory extra"]


@pytest.mark.slow
def test_a_counter_that_does_not_carry_fails(image, capture):
    good, bad = (record_line(image, "carry", 2, 1, 1, carried) for carried in (1, 0))
    assert list(failures(image, capture.replace(good, bad))) == ["carry"]


@pytest.mark.slow
def test_damage_never_becomes_a_finding(image, capture):
    truth, generator, refused = list(steps(image, capture)), random.Random(0), 0
    for _ in range(1000):
        data, at = bytearray(capture), generator.randrange(len(capture) - 100)
        flipped = bytes([data[at] ^ 1 << generator.randrange(8)])
        data[at : at + generator.choice([1, 1, 60])] = generator.choice([b"", flipped, flipped * 2])
        told = []
        with contextlib.suppress(RunError):
            told.extend(steps(image, bytes(data)))
        assert told == truth[: len(told)]
        refused += told != truth
    assert refused > 800


@pytest.mark.slow
def test_the_loaders_baud_rate_gives_the_uarts_clock(image):
    port = OtherRate(72000, b"kbench-board: 01 ok %08x\n" % zlib.crc32(b"01 ok"))
    text = failures(image, port, "serial")["console"]
    assert "at 72000 baud, not 115200" in text
    assert "about 50 MHz, not 80 MHz" in text


@pytest.mark.slow
def test_without_a_loader_a_beacon_gives_the_baud_rate(image):
    with built_selftest(image.manifest.target, is_beacon=True) as beacon:
        port = OtherRate(9600, record_line(beacon, "hello", 77))
    assert "at 9600 baud" in failures(image, port)["console"]


@pytest.mark.parametrize(("method", "words"), [("serial", "any baud rate"), ("manual", "silent")])
@pytest.mark.slow
def test_silence_is_a_failure_of_the_link(image, method, words):
    with pytest.raises(RunError, match=words):
        failures(image, b"", method)


@pytest.mark.parametrize(
    ("clock_hz", "times", "status", "words"),
    [
        (4_000_000_000, range(9), "FAILED", "1000 MHz +/- 2.5 MHz"),
        (1_001_000_000, range(9), "ok", "agrees"),
        (None, [0, 1, 2, 3, 4.1, 5, 6, 7, 8], "ok", "1000 MHz +/- 27 MHz"),
        (None, [4, 4, 4, 4, 4, 5, 6, 7, 8], "untested", "unevenly"),
        (None, [tick / 250 for tick in range(9)], "untested", "too fast"),
    ],
)
def test_the_clock_comes_with_its_uncertainty(clock_hz, times, status, words):
    ticks = [Record("tick", n, (n * 10**9 % 2**32,), time) for n, time in enumerate(times)]
    step = counter.judge_clock(replace(load_target("iss"), clock_hz=clock_hz), ticks, 0.036)
    assert step.status == status
    assert words in step.text


@pytest.mark.slow
def test_the_manual_lists_each_probe(image):
    manual = (ROOT / "docs/guides/doctor.md").read_text()
    assert [name for name in plan.probes(image.manifest.target) if f"`{name}`" not in manual] == []


def test_bad_usage():
    assert_refused(cli("doctor", "--port", "loop://"), 2, "--target")
    assert_refused(cli("doctor", "--load", "serial"), 2, "--port")
    assert_refused(cli("doctor", "--target", "kelvin", "--port", "loop://"), 2, "no UART")
    assert_refused(cli("doctor", "--target", "iss", "--port", "gone", "--timeout", 0), 2, "above 0")
