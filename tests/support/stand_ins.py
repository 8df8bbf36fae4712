"""Small files in place of those that the manual expects its reader to have."""

import functools
import shutil
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

import kbench
from kbench.model.writer import write_model
from support import dense_graph
from support.firmware import firmware
from support.made_logs import as_csv
from support.real_tflm import TFLM
from vexriscv_programs import picture

_OUTPUT_FLAGS = {"-o", "--output", "--json", "--junit", "--report", ">"}
_model_bytes = functools.cache(lambda: picture("int8", 4))


def _model(path):
    path.write_bytes(_model_bytes())


def _other_model(path):
    path.write_bytes(write_model([dense_graph()]))


def _models(path):
    path.mkdir()
    _model(path / "my_model.tflite")
    _other_model(path / "other_model.tflite")


def _c_array(path):
    path.write_text(f"const unsigned char g_model[] = {{{','.join(map(str, _model_bytes()))}}};\n")


@functools.cache
def _measured():
    with tempfile.TemporaryDirectory() as folder:
        _model(model := Path(folder, "my_model.tflite"))
        return kbench.run(model, profile=True, output=Path(folder, "build"))


def _result(path):
    _measured().save(path)


def _results(path):
    path.mkdir()
    _result(path / "my_model.json")


def _log(path):
    path.write_text(as_csv([(op.type, op.cycles) for op in _measured().ops]))


def _input(path):
    np.save(path, np.zeros((1, 4, 4, 4), np.int8))


def _repository(_path):
    author = ["-c", "user.name=A Reader", "-c", "user.email=reader@example.com"]
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", *author, "commit", "-q", "--allow-empty", "-m", "Begin"], check=True)


_MAKERS = {
    "my_model.tflite": _model,
    "model.tflite": _model,
    "other_model.tflite": _other_model,
    "my_model.cc": _c_array,
    "my_models": _models,
    "my_build": lambda path: kbench.build(_provided("my_model.tflite"), profile=True, output=path),
    "input.npy": _input,
    **dict.fromkeys(["console.log", "before.log", "after.log"], _log),
    **dict.fromkeys(["base.json", "new.json", "before.json", "after.json"], _result),
    **dict.fromkeys(["baseline", "nightly"], _results),
    "firmware.elf": lambda path: firmware(path.name),
    "libtensorflow-microlite.a": lambda path: shutil.copy(TFLM["tflm_lib"], path),
    "tflite-micro": lambda path: path.symlink_to(TFLM["tflm_include"]),
    ".git": _repository,
}


def _provided(name):
    path = Path(name)
    if name in _MAKERS and not path.exists():
        _MAKERS[name](path)
    return path


def provide(words):
    """Makes each file that a command reads, unless an earlier step of the page has made it."""
    for before, word in pairwise(["", *words]):
        if word == "git" or "$(git " in word:
            _provided(".git")
        elif before not in _OUTPUT_FLAGS:
            _provided(word.partition("@")[0].rstrip("/"))
