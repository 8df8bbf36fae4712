"""No count is under its floor: not the simulator's, and not the RTL's."""

import csv
import shlex
from itertools import pairwise

import pytest
from msgspec.structs import replace

import kbench
from kbench import Op
from kbench.model.graph import Model
from kbench.model.source import find_model
from kbench.model.writer import GraphBuilder
from kbench.reports import floor_grid
from kbench.result.floors import ceilings_of, with_floors
from kbench.result.record import TensorInfo
from kbench.runners.cyclesim.timing import with_overrides
from kbench.target.ceilings import Memory
from kbench.target.loader import load_target
from kbench.target.placement import Placement, RegionUse
from kbench.target.spreading import Share
from support import ROOT, save_model
from support.reports import made_up
from support.weighted_cases import Cases

SCALAR = "rv32imf_zicsr_zifencei_zbb"
IN_DTCM, IN_RAM = Placement("itcm", "dtcm", "dtcm", "dtcm"), Placement(*["ram"] * 4)
FAR = replace(IN_DTCM, weights="extmem")


def core(name, isa=None, **fields):
    target = load_target(name)
    return replace(target, isa=isa or target.isa, **fields)


def floors(model, target, placement, timing=(), memory=(), **of_rows):
    """The model's operators with their floors, as a run would give them."""
    ops = [
        Op(
            index=each.index,
            op=each.type,
            cycles=1,
            outputs=tuple(TensorInfo(t.name, t.dtype, t.shape) for t in each.outputs),
            **{"kernel": "reference", **of_rows},
        )
        for each in model.main.operators
    ]
    result = made_up(ops, timing=with_overrides(target, timing), memory=memory, kernels="reference")
    return with_floors(result, model, target, placement).ops


def dense(rows, depth=256, units=256, dtype="int8"):
    graph, stored = GraphBuilder(), "float32" if dtype == "float32" else "int8"
    inputs = [graph.input((rows, depth), dtype), graph.tensor((units, depth), stored, data=b"")]
    graph.add("FULLY_CONNECTED", inputs, [output := graph.tensor((rows, units), dtype)])
    return Model("dense", (graph.finish([output]),), b"")


def measured(name):
    with (ROOT / "rtl" / name).open() as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("target", "dtype", "timing", "macs_per_cycle"),
    [
        (core("coralnpu", "rv32im"), "int8", [], 2),
        (core("coralnpu"), "int8", [], 32 + 2 + 0.5),
        (core("coralnpu"), "int16", [], 16 + 1 + 0.5),
        (core("coralnpu", vlen=512), "int8", ["vector.multipliers=1"], 64 + 2 + 0.5),
        (core("coralnpu"), "int8", ["vector.multipliers=8"], 3 * 16 + 2 + 0.5),
        (core("coralnpu"), "float32", ["latency.float=3"], 0.25),
        (core("coralnpu", "rv32imf_zve32f"), "float32", [], 8.5),
        (core("kelvin-timed"), "int8", [], 256 + 128 + 2),
        (core("kelvin-timed"), "int16", [], 128 + 64 + 1),
    ],
)
def test_the_multipliers_follow_the_core(target, dtype, timing, macs_per_cycle):
    placement = IN_RAM if target.core == "kelvin" else IN_DTCM
    (op,) = floors(dense(1024, dtype=dtype), target, placement, timing)
    assert op.floor_bound == "arithmetic"
    assert op.floor_cycles == -(-(2**26) // macs_per_cycle)


def test_memory_follows_regions_and_wait_states():
    def floor(*arguments, **given):
        (op,) = floors(dense(1), core("coralnpu"), *arguments, **given)
        assert op.floor_bound == "memory"
        return op.floor_cycles

    waits, arena = ["extmem.wait_states=7"], 512 // 16
    assert floor(IN_DTCM, waits) == 4096 + arena
    assert floor(FAR, waits) == 4096 * 10 + arena
    spread = replace(IN_DTCM, shares=(Share("dtcm", 1, ()), Share("extmem", 1, ())))
    in_both = {"dtcm": 2**15, "extmem": 2**16}  # packed, they are larger than the model's
    assert floor(spread, waits, weights_in=in_both) == 2048 * 11 + arena
    # Only a user's kernel may have copied weights to its own data.
    room = (RegionUse("dtcm", 2**20, {".bss": 2**15, ".stack": 2**14}),)
    assert floor(FAR, waits, room, kernel="mine.cc") == 2048 * 11 + arena
    assert floor(FAR, waits, room, kernel="rvv") == 4096 * 10 + arena


def test_what_kelvins_cache_could_hold_does_not_miss():
    def floor(units, *timing):
        return floors(dense(1, units=units), core("kelvin-timed"), IN_RAM, timing)[0].floor_cycles

    assert floor(32, "memory.latency=1000") == (256 + 8192 + 32) // 32
    assert floor(128, "data_cache.bytes=65536") == (256 + 32768 + 128) // 32
    assert floor(128, "memory.latency=60") == pytest.approx((256 + 16384) / (1 + 4 / 62), abs=1)


def test_counts_of_instructions_get_no_floor():
    assert floors(dense(1), core("iss"), IN_RAM)[0].floor_cycles is None


def test_a_caller_has_the_floors_of_what_it_called_and_is_not_ranked():
    body, graph, target = dense(1).main, GraphBuilder(), core("coralnpu")
    graph.add("IF", [graph.input((1,), "bool")], [], then_subgraph_index=1, else_subgraph_index=1)
    model = Model("if", (graph.finish([]), body), b"")
    (row,) = floors(Model("body", (body,), b""), target, IN_DTCM)
    region = Op(index=0, op="region mine", cycles=1)
    row = replace(row, floor_cycles=None, children=(region,))
    result = made_up(
        [Op(index=0, op="IF", cycles=9, children=(row,))], timing=with_overrides(target, ())
    )
    result = with_floors(result, model, target, IN_DTCM)
    assert result.ops[0].floor_cycles == 4128
    assert [(each.key, each.floor) for each in floor_grid.ranked(result)] == [("0/0", 4128)]


def test_the_rtls_best_instructions_are_near_the_ceilings_and_not_past_them(shared):
    def ceilings(*target):
        return ceilings_of(core(*target), with_overrides(core(*target), ()))

    cycles = {row["name"]: float(row["unit_cycles"] or 0) for row in measured("kelvin/cases.csv")}
    together = 2048 / cycles["aconv_8_steps"] + 128 / cycles["vmul_vx_m_indep"]
    assert 0.99 < together / ceilings("kelvin-timed").integer_macs(1, 1) <= 1
    assert 96 / cycles["adwconv"] <= 128 / cycles["vmul_vx_m_indep"]
    with (shared / "timing/coralnpu/cases/cases.csv").open() as stream:
        cycles = {row["name"]: float(row["unit_cycles"] or 0) for row in csv.DictReader(stream)}
    vector, scalar = ceilings("coralnpu"), ceilings("coralnpu", SCALAR)
    assert 0.9 < 64 / cycles["v_vmul_e8m4"] / vector.integer_macs(1, 1) <= 1
    assert 1 / cycles["fmadd_indep"] == scalar.float_macs()
    dtcm = Memory("dtcm", is_tightly_coupled=True)
    assert scalar.memory_cycles({dtcm: 4}, {}) == cycles["lw_indep"]
    assert 0.75 < vector.memory_cycles({dtcm: 128}, {}) / cycles["v_vle_e8m8"] <= 1


def test_no_operator_on_coral_npus_rtl_is_under_its_floor(shared):
    rows, checked = measured("coralnpu/operators.csv"), 0
    for image in measured("coralnpu/images.csv"):
        _, _, name, *words = shlex.split(image["command"])
        flags = dict(pairwise(words))
        if "--only" in flags or not name.endswith(".tflite"):
            continue  # the bundled models have changed since
        model = find_model(shared / "timing/coralnpu/operators" / name).read(None)
        homes = flags.get("--weights-in", "dtcm"), flags.get("--arena-in", "dtcm")
        target, placement = core("coralnpu", flags.get("--isa")), Placement("itcm", "dtcm", *homes)
        for row in rows:
            if row["image"] == image["image"] and row["region"].isdigit():
                timing = [f"extmem.wait_states={row['waits']}"]
                op = floors(model, target, placement, timing)[int(row["region"])]
                assert op.op == row["operator"]
                assert op.floor_cycles <= int(row["cycles"]), row
                checked += 1
    assert checked > 150


def test_no_operator_on_kelvins_rtl_is_under_its_floor(shared):
    target, checked = core("kelvin-timed"), 0
    for name in ("hello_world_int8", "ad01_int8", "micro_speech"):
        ops = floors(find_model(shared / f"models/{name}.tflite").read(None), target, IN_RAM)
        cycles = {
            r["row"]: r["cycles"] for r in measured("kelvin/images.csv") if r["model"] == name
        }
        for op in ops:
            assert op.floor_cycles <= int(cycles[f"{op.index} {op.op}"])
            checked += 1
    assert checked == 17
    cycles = {row["name"]: int(row["cycles"]) for row in measured("kelvin/cases.csv")}
    for name, shape in (("conv1x1_simd", (16, 32, 8)), ("dot16x8_simd", (1, 128, 16, "int16"))):
        assert 0 < floors(dense(*shape), target, IN_RAM)[0].floor_cycles <= cycles[name]


def random_layers(seed):
    cases = Cases(seed)
    for kind in ("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D") * 2:
        image, size, steps, options = cases.window(dilated=kind != "MAX_POOL_2D")
        data = cases.input((1, *image, 32), "int8")
        inputs, units = [data], None
        if kind == "MAX_POOL_2D":
            options |= {"filter_height": size[0], "filter_width": size[1]}
            units = data.quantization
        else:
            shape, axis = ((32, *size, 32), 0) if kind == "CONV_2D" else ((1, *size, 32), 3)
            inputs.append(cases.weights(data, shape, 32, axis))
            inputs.append(cases.biases(data, inputs[1], 32, "int32"))
            options |= {"depth_multiplier": 1} if axis else {}
        cases.graph.add(kind, inputs, [cases.output((1, *steps, 32), "int8", units)], **options)
    data = cases.input((1, 512), "int8")
    weights = cases.weights(data, (128, 512), 512)
    cases.graph.add("FULLY_CONNECTED", [data, weights], [cases.output((1, 128), "int8")])
    return cases


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "keys", "nearest"),
    [
        (
            {"target": "coralnpu", "kernels": "rvv", "weights_in": "extmem", "arena_in": "extmem"},
            {"extmem.wait_states": 50, "vector.multipliers": 4, "memory.bus_row": 4},
            0.7,
        ),
        ({"target": "kelvin-timed", "kernels": "kelvin"}, {"memory.latency": 100}, 0.3),
    ],
)
def test_no_random_layer_is_under_its_floor(tmp_path, options, keys, nearest):
    cases, reached = random_layers(seed=3), []
    model = save_model(cases.subgraphs(), tmp_path / "model.tflite")
    image = kbench.build(model, profile=True, output=tmp_path / "build", **options)
    for _ in range(3):
        timing = [f"{key}={cases.between(1, most)}" for key, most in keys.items()]
        reached += [op.floor_cycles / op.cycles for op in kbench.run(image, timing=timing).ops]
    assert min(reached) > 0
    assert nearest < max(reached) <= 1
