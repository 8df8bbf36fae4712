"""No crash exits with 1, and a fault of the host is named."""

import io
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kbench
from kbench.base import storage
from kbench.base.errors import BuildError, InputError
from kbench.builder import compilation
from kbench.model.inputs import file_inputs
from kbench.target.loader import load_target
from support import assert_refused, cli, dense_graph


@pytest.mark.parametrize(
    ("error", "words"), [("KeyError(7)", "KBENCH_TRACEBACK"), ("MemoryError", "out of memory")]
)
def test_a_crash_is_one_line_and_status_3(error, words):
    code = (
        "from kbench.cli import cli, main\n"
        f"def crash(): raise {error}\n"
        "cli.commands['models'].callback = crash\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "models"], capture_output=True, text=True)
    assert_refused(done, 3, words)


def test_lost_output_is_not_status_1():
    reader, writer = os.pipe()
    os.close(reader)
    done = cli("targets", preexec_fn=lambda: os.dup2(writer, 1))
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")
    done = cli("targets", preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert_refused(done, 3, "No space left")


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_damaged_numpy_files_are_refused(save):
    stream, generator, refused = io.BytesIO(), random.Random(0), 0
    save(stream, np.zeros(16, np.int8))
    inputs = dense_graph().inputs
    for _ in range(400):
        data = bytearray(stream.getvalue())
        data[generator.randrange(len(data))] = generator.choice(b"\0\1 ({['\"\\9\xff")
        try:
            assert len(*file_inputs(inputs, bytes(data), Path("x.npy"))) == 16
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("part", ["a", '"a"', " 'a' ", '"\\""'])
@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_of_many_dots_is_refused(part, form):
    Path("t.toml").write_text("s = '''\"'''\n" + form.format(".".join([part] * 3000)))
    with pytest.raises(InputError, match="dotted parts"):
        storage.read_toml(Path("t.toml"), "target file")


def test_dots_in_text_are_no_key():
    dots = "a." * 99
    Path("t.toml").write_text(f'# {dots}\na = "{dots}"\nb = """\n{dots}"""\nc = [{"1.5, " * 99}]')
    assert storage.read_toml(Path("t.toml"), "target file")["b"] == dots


def test_the_case_of_an_isa_does_not_matter():
    Path("t.toml").write_text('base = "iss"\nisa = "RV32IM_Zicsr_Zve32x_Zvl256b"')
    target = load_target("t.toml")
    assert (target.isa, target.vlen) == ("rv32im_zicsr_zve32x_zvl256b", 256)


@pytest.mark.slow
def test_odd_names_of_folders_work(dense, tmp_path):
    folder, temporary = tmp_path / os.fsdecode(b"caf\xe9"), tmp_path / "50%;x"
    folder.mkdir()
    temporary.mkdir()
    (folder / "in").write_bytes(bytes(16))
    words = "run", dense, "--input", "in", "--json", "r.json"
    done = cli(*words, cwd=folder, env={"TMPDIR": str(temporary)})
    assert done.returncode == 0, done.stderr
    assert kbench.load(folder / "r.json").outputs == "match"
    done = cli("sweep", dense, "--input", "in", cwd=folder, env={"TMPDIR": str(temporary)})
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_a_full_disk_is_named_when_the_linker_is_silent(dense, monkeypatch):
    monkeypatch.setattr(compilation, "output_of", lambda *_: (1, ""))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(BuildError, match=r"linking failed: the disk of .*out is full, with 4 KiB"):
        kbench.build(dense, output="out")


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_named(dense):
    done = cli("build", dense, env={"KBENCH_CACHE": str(dense / "cache")})
    assert_refused(done, 3, "cannot write in the cache", "KBENCH_CACHE")
