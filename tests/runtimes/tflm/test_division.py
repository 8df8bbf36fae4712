"""Which operators kbench's kernels take inside TFLM, and how a result says so. It needs no TFLM."""

from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.config.options import BUILD, Options
from kbench.config.settings import settle
from kbench.measurement.plan import target_of
from kbench.model.graph import Quantization
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder, write_model
from kbench.reports.budget import repacking_line
from kbench.result.kernels import kernel_use, share_outside
from kbench.result.record import Op
from kbench.runtimes.catalog import with_runtime
from kbench.runtimes.tflm.division import divide
from kbench.runtimes.tflm.model_file import checksum, described
from kbench.runtimes.tflm.stripping import stripped
from kbench.target.placement import place
from kbench.target.spreading import Piece, homes
from support import dense_graph
from support.arena_cases import with_plan

RVV = Options(target="coralnpu", kernels="rvv")
UNIT = Quantization((0.1,), (0,))


def divided(data):
    return divide(read_model(data, "model"), target_of(RVV), RVV, ())


def sums(*dtypes, constant=False):
    graph, outputs = GraphBuilder(), []
    shared = graph.constant(np.arange(64, dtype=np.int8), UNIT)
    for dtype in dtypes:
        scale = None if dtype == "int32" else UNIT
        value, output = graph.input((64,), dtype, scale), graph.tensor((64,), dtype, scale)
        graph.add("ADD", [value, shared if constant else value], [output], pot_scale_int16=False)
        outputs.append(output)
    return graph.finish(outputs)


@pytest.mark.parametrize(
    ("project", "given", "runtime", "kernels"),
    [
        ("", {"kernels": "rvv"}, "builtin", "rvv"),
        ('kernels = "rvv"', {}, "builtin", "rvv"),
        ('kernels = "rvv"', {"runtime": "tflm"}, "tflm", "reference"),
        ('kernels = "rvv"', {"tflm_lib": "lib.a"}, "tflm", "reference"),
        ("", {"kernels": "rvv", "runtime": "tflm"}, "tflm", "rvv"),
        ("", {"kernels": "rvv", "tflm_lib": "lib.a"}, "tflm", "rvv"),
        ('runtime = "tflm"', {"kernels": "rvv"}, "tflm", "rvv"),
        ('runtime = "tflm"\nkernels = "rvv"', {}, "tflm", "rvv"),
    ],
)
def test_a_projects_library_gives_way_to_kernels_unless_a_runtime_is_named(
    project, given, runtime, kernels
):
    Path("lib.a").touch()
    Path("kbench.toml").write_text(f'tflm_lib = "lib.a"\ntflm_include = "."\n{project}\n')
    options = with_runtime(with_runtime(settle(given, BUILD))).build
    assert (options.runtime, options.kernels) == (runtime, kernels)


def test_what_the_set_declines_or_kbench_cannot_run_is_left_to_tflm_with_the_reason():
    division = divided(write_model([sums("int8", "int32", "uint8")]))
    taken, declined, unknown = division.choices
    assert [op.index for op in division.calls] == [0] and division.left_types == {"ADD"}
    assert not taken.declined and "int32" in declined.declined
    assert unknown.declined.startswith("kbench cannot run ADD with uint8")

    rows = [Op(index=n, op="ADD", cycles=10, kernel="tflite::AddEval") for n in range(3)]
    for registered, rest in ({}, "tflm"), ({"ADD": "acme::Add"}, "registered"):
        use = kernel_use(rows, division.model, ["rvv"], division.choices, {}, (), registered)
        named = [(op.kernel, op.function) for op in use.ops]
        assert named == [("rvv", None), *[(rest, "tflite::AddEval")] * 2]
        assert (use.fast_operators, len(use.fallbacks), share_outside(use.ops)) == (1, 2, 2 / 3)


@pytest.mark.parametrize(
    ("offsets", "reason"),
    [([0, 64], None), ([0, 0], "over another"), ([48, 0], "over another"), ([0, 68], "align")],
)
def test_an_offline_plan_must_give_what_the_kernels_count_on(offsets, reason):
    [choice] = divided(with_plan([sums("int8")], [-1, *offsets])).choices
    assert reason in choice.declined if reason else not choice.declined


def test_a_constant_is_read_in_the_model_only_where_it_is_aligned(monkeypatch):
    graph = sums("int8", constant=True)
    assert divided(write_model([graph])).in_file
    monkeypatch.setattr("kbench.model.writer._BUFFER_ALIGNMENT", 4)
    padded = (write_model([graph, *[sums()] * n]) for n in range(4))
    data = next(each for each in padded if each.index(graph.tensors[0].data) % 16)
    division = divided(data)
    assert not division.in_file and division.repacking().packed >= 64


def test_the_stripped_model_lacks_only_what_is_unread_and_needs_our_resolver():
    division = divided(write_model([dense_graph(width=32)]))
    repacking = division.repacking()
    assert (repacking.replaced, repacking.unread) == (0, 2 * 32 * 32)
    assert f"(+{repacking.packed:,}), which keeps 2,048" in repacking_line(repacking)
    light = read_model(stripped(division), "light")
    assert len(light.data) < len(division.model.data) - 1900
    kinds = [(op.type, op.is_custom) for op in light.main.operators]
    assert kinds == [*[("KBENCH_FULLY_CONNECTED", True)] * 2, ("SOFTMAX", False)]
    assert [t.data is None for t in light.main.tensors] == [
        t.data is None for t in division.model.main.tensors
    ]
    assert stripped(divided(write_model([sums("int8", constant=True)]))) is None


def test_a_file_is_known_by_every_byte_and_an_operator_by_its_list_of_inputs():
    data = write_model([dense_graph(layers=1, width=4)]) + b"end"
    flipped = (data[:n] + bytes([data[n] ^ 0x80]) + data[n + 1 :] for n in range(len(data)))
    assert checksum(data) not in set(map(checksum, flipped))
    [offset] = described(data, [(0, 0)]).inputs_at
    assert np.frombuffer(data, np.int32, 4, offset).tolist() == [3, 0, 1, -1]


def test_packed_weights_get_the_fastest_region_and_the_model_the_next():
    pieces = [Piece("model", 700_000, is_apart=True), Piece("packed", 600_000, reads=1)]
    placement = place(target_of(RVV), RVV, {".weights": 1_300_000, ".arena": 1024}, pieces)
    assert homes(placement.shares) == {"packed": "dtcm", "model": "itcm"}
    with pytest.raises(kbench.InputError, match="too big"):
        place(target_of(RVV), Options(weights_in="dtcm"), {".weights": 1_300_000}, pieces)
