"""Which operators the vector kernels take, and why they decline the others."""

import os
import subprocess

import numpy as np
import pytest

import kbench
from kbench.builder.toolchain import package_file
from kbench.model.reader import read_model
from kbench.model.writer import write_model
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.selection import kernel_set
from kbench.runtimes.kelvin_mnemonics import header
from kbench.target.loader import load_target
from support import ROOT, errata_of
from support.sequence_cases import add_product
from support.weighted_cases import Cases

QUANTISED = (
    *("activity", "fingerprint", "mcunet_vww", "mobilenet_keras"),
    *("nanodet", "people_flow", "rnnoise", "speaker_id"),
)


def declined(data):
    """The type of each operator that has no float and is not taken, with any reason."""
    program, found = prepare(read_model(data, "model")), set()
    kernels, target = kernel_set("rvv").operators, load_target("coralnpu")
    for op, call in program.calls.items():
        if any(tensor and tensor.dtype == "float32" for tensor in (*op.inputs, *op.outputs)):
            continue
        try:
            if op.type not in kernels:
                raise Unsupported
            kernels[op.type](op, call, target)
        except Unsupported as reason:
            found.add(f"{op.type} {reason}".strip())
    return found


@pytest.mark.parametrize("name", QUANTISED)
def test_every_integer_operator_of_a_field_model_is_taken(shared, name):
    assert declined((shared / f"field/{name}.tflite").read_bytes()) <= {"SHAPE"}


def test_what_is_declined_has_a_reason():
    cases = Cases()
    add_product(cases, "int16", ([], []), rows=2, depth=3, columns=2, adj_y=False)
    add_product(cases, "int8", ([], []), rows=1, depth=4097, columns=2, adj_y=True)
    data, axes = cases.input((2, 3, 4), "int8"), cases.graph.constant(np.array([0, 2], "int32"))
    cases.graph.add("MEAN", [data, axes], [cases.output((3,), "int8")], keep_dims=False)
    bounds = [cases.graph.input((3,), "int32") for _ in range(2)]
    cases.graph.add("SLICE", [data, *bounds], [cases.output((1, 1, 1), "int8", data.quantization)])
    assert declined(write_model(cases.subgraphs())) == {
        "BATCH_MATMUL sums of int16 products need 64 bits",
        "BATCH_MATMUL it has transposed lines of more than 4096 elements",
        "MEAN its axes are not neighbours",
        "SLICE its bounds are not constant",
    }


@pytest.mark.slow
def test_a_streaming_model_that_mostly_copies_meets_its_target(shared):
    model = shared / "models/wakeword_streaming.tflite"
    result = kbench.run(model, target="coralnpu", kernels="rvv")
    assert (result.outputs, errata_of(result)) == ("match", [])
    assert result.cycles <= 55_000


@pytest.mark.slow
def test_any_kernels_can_meet_in_one_model(tmp_path):
    """A model's source includes the header of each of its kernels, so no two may share a name."""
    firmware = ROOT / "firmware"
    headers = sorted(firmware.glob("builtin/kernels/**/*.h"))
    source = tmp_path / "all.cc"
    source.write_text("".join(f'#include "{path.relative_to(firmware)}"\n' for path in headers))
    (tmp_path / "kelvin").mkdir()
    (tmp_path / "kelvin/mnemonics.h").write_bytes(header())
    machine = ["-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+f+zve32f+zvl128b"]
    flags = ["-std=c++20", f"-I{firmware}", f"-I{tmp_path}", "-c", source, "-o", tmp_path / "all.o"]
    done = subprocess.run(
        [package_file("ziglang", "zig"), "c++", *machine, *flags],
        env={**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
