"""What a slow simulator with no console needs: the log from memory, a check, and few cycles."""

import json
import re
import sys
import zlib
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import RunError
from support import assert_refused, cli, dense_graph, save_model

# cyclesim stands where the user's would. It is told only what the placeholders say.
SIMULATOR = """
import struct, subprocess, sys
elf, address, size, end, *dump = sys.argv[1:]
assert int(address, 16) + int(size) == int(end, 16)
asked = f"{address}:{-(-int(size) // 4)}"
command = [sys.executable, "-m", "kbench", "sim", elf, "--target", "coralnpu", "--print", asked]
words = [int(word) % 2**32 for word in subprocess.check_output(command).split()]
if dump:
    open(dump[0], "w").writelines(f"{word:08x}\\n" for word in words)
else:
    sys.stdout.buffer.write(struct.pack(f"<{len(words)}I", *words)[4 : 4 + words[0]])
print("halted")
"""
ADDRESSES = ["{elf}", "{log_address}", "{log_size}", "{log_end}"]
ONE_OPERATOR = {"only": "0", "iterations": 1}


def write_target(base, *arguments):
    Path("rtl.toml").write_text(
        f'base = "{base}"\nrunner = "command"\n[command]\nmeasure = "cycles"\n'
        f"arguments = {json.dumps([sys.executable, '-c', *arguments])}\n"
    )
    return "rtl.toml"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model([dense_graph(width=64)], tmp_path_factory.mktemp("rtl") / "dense.tflite")


@pytest.fixture(scope="module")
def ran(model):
    image = kbench.build(model, target="coralnpu", output=model.parent / "out", **ONE_OPERATOR)
    return image, kbench.run(image)


@pytest.mark.slow
@pytest.mark.parametrize("dump", [[], ["{log_file}"]], ids=["printed", "dumped"])
def test_a_command_fetches_a_log_from_memory(model, ran, dump):
    Path("simulator.py").write_text(SIMULATOR)
    target = write_target("coralnpu", "import simulator", *ADDRESSES, *dump)
    result = kbench.run(model, target=target, **ONE_OPERATOR)
    assert (result.runner, result.measure, result.outputs) == ("command", "cycles", "match")
    assert result.iterations == ran[1].iterations


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["pass", "{elf}"], "print the buffer at {log_address}"),
        (["pass", "{log_file}"], "without writing {log_file}"),
    ],
)
def test_a_command_that_leaves_the_log_in_memory_is_told_so(model, arguments, words):
    with pytest.raises(RunError, match=re.escape(words)):
        kbench.run(model, target=write_target("coralnpu", *arguments), **ONE_OPERATOR)


def test_a_log_that_is_printed_has_no_address(dense):
    target = write_target("iss", "pass", "{log_address}")
    assert_refused(cli("run", dense, "--target", target), 2, "{log_address}", "not in memory")


def edited(log, old, new):
    """The log of an image that printed `new` in place of `old`."""
    text = Path(log).read_text().replace(old, new)
    report = text[text.index("kbench: begin") : text.index("kbench: end")]
    crc = zlib.crc32(report.encode())
    Path("edited.log").write_text(re.sub(r"(kbench: end \d+) \w+", rf"\1 {crc:08x}", text))
    return "edited.log"


@pytest.mark.slow
def test_parse_checks_the_outputs_of_a_built_folder(ran):
    image, expected = ran
    result = kbench.parse(expected.log, image, measure="cycles")
    assert (result.outputs, result.checked_against) == ("match", ("interpreter",))
    assert (result.cycles, result.output_values) == (expected.cycles, expected.output_values)
    wrong = edited(expected.log, f"{expected.output_values[0].crc32:08x}", "00000000")
    assert cli("parse", wrong, "--model", image.folder, "--json", "r.json").returncode == 1
    stored = json.loads(Path("r.json").read_text())
    assert (stored["outputs"], stored["mismatch_index"]) == ("mismatch", 0)


@pytest.mark.slow
def test_parse_refuses_a_log_that_the_folder_did_not_make(ran):
    image, expected = ran
    other = edited(expected.log, image.manifest.build_id, "0" * 16)
    assert_refused(cli("parse", other, "--model", image.folder), 2, "from build 0000")
    Path("tflm.log").write_text('"Event","Tag","Ticks"\n0,FULLY_CONNECTED,100\n')
    assert_refused(cli("parse", "tflm.log", "--model", image.folder), 2, ".tflite")
    assert_refused(cli("parse", "tflm.log", "--tolerance", "1"), 2, "build folder")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "kernels", "checksums_only"),
    [
        ("coralnpu", "rvv", False),
        ("coralnpu", "reference", True),
        ("kelvin-timed", "reference", False),
    ],
)
def test_the_harness_takes_few_cycles(model, target, kernels, checksums_only):
    image = kbench.build(
        "ad" if kernels == "rvv" else model,
        target=target,
        kernels=kernels,
        checksums_only=checksums_only,
        **ONE_OPERATOR,
    )
    result, whole = kbench.run(image), kbench.sim(image.elf, target=target)
    assert result.outputs == "match"
    assert (result.output_values[0].values is None) == checksums_only
    assert 0 < whole.cycles - result.first_cycles - result.cycles < 50_000
    painted = int(re.search(r"kbench: stack (\d+)", Path(result.log).read_text())[1])
    assert 0 < painted <= result.stack_bytes
