"""Weights over several regions, and untimed code out of a small one."""

import shutil
from pathlib import Path

import pytest

import kbench
from kbench.base.errors import InputError
from kbench.builder.elf import Elf
from kbench.config.options import Options
from kbench.target.loader import load_target
from kbench.target.placement import place
from kbench.target.spreading import Piece, homes
from support import missing

KIB = 1024


def placed(weights_in, **pieces):
    """Each piece is its KiB and its reads."""
    found = [Piece(key, size * KIB, reads) for key, (size, reads) in pieces.items()]
    sizes = {".weights": sum(piece.nbytes for piece in found), ".arena": 100 * KIB}
    return place(load_target("coralnpu"), Options(weights_in=weights_in), sizes, found)


@pytest.mark.parametrize("regions", ["dtcm,itcm,extmem", "extmem,itcm,dtcm"])
def test_the_most_read_bytes_get_the_fastest_room(regions):
    found = placed(regions, cold=(800, 1), warm=(800, 5), hot=(800, 9), small=(100, 0))
    assert homes(found.shares) == {"hot": "dtcm", "warm": "itcm", "cold": "extmem", "small": "dtcm"}


def test_small_hot_tensors_give_way_where_all_would_not_fit():
    found = placed("dtcm,itcm", hot=(100, 9), large=(900, 1), larger=(910, 1), rest=(12, 0))
    assert homes(found.shares)["hot"] == "itcm"


@pytest.mark.parametrize(
    ("regions", "words"),
    [
        ("dtcm,itcm", "bytes short .* --weights-in dtcm,itcm,extmem"),
        ("dtcm", "spread the weights with --weights-in dtcm,itcm,extmem"),
        ("dtcm,sram", "no region 'sram' .* choose from dtcm, itcm, extmem"),
    ],
)
def test_a_refusal_names_the_cure(regions, words):
    with pytest.raises(InputError, match=words):
        placed(regions, a=(800, 1), b=(800, 1), c=(800, 1))


def test_spreading_is_not_advised_where_it_would_not_help():
    with pytest.raises(InputError, match="; use a smaller model"):
        placed(None, huge=(5000, 1))


@pytest.mark.slow
def test_packed_weights_are_spread_and_stay_there_with_only():
    memory = Path(kbench.__file__).parents[2].joinpath("targets/coralnpu.toml").read_text()
    small = memory.replace("0x10_0000\nsize = 0x10_0000", "0x10_0000\nsize = 0x1_C000")
    Path("small.toml").write_text(small)
    options = {"target": "small.toml", "kernels": "rvv", "weights_in": "dtcm,extmem"}
    options |= {"profile": True, "timing": {"extmem.wait_states": 10}}
    whole = kbench.run("resnet", **options, output="whole")
    convolutions = [op for op in whole.ops if op.op == "CONV_2D"]
    slow = max(convolutions, key=lambda op: op.weights_in.get("extmem", 0))
    assert whole.outputs == "match" and list(convolutions[0].weights_in) == ["dtcm"]
    assert slow.outputs[0].shape[1:3] == (8, 8)  # whose filters are read least often
    in_regions = [use.sections.get(".weights", 0) for use in whole.memory]
    assert all(in_regions[::2]) and sum(in_regions) == whole.sections[".weights"]
    linked = Elf(Path("whole/benchmark.elf")).section_span(".weights.extmem")
    assert (linked.start, len(linked)) == (0x2000_0000, in_regions[2])
    assert "extmem" in whole.to_dataframe()["weights_in"][slow.index]

    alone = kbench.run("resnet", **options, only=str(slow.index))
    assert [(w.index, w.regions) for w in alone.operator_weights] == [(slow.index, slow.weights_in)]
    assert alone.ops[0].cycles == pytest.approx(slow.cycles, rel=0.02)


@pytest.mark.slow
def test_a_vector_operator_fits_the_small_itcm():
    options = {"only": "4", "kernels": "rvv", "profile": True}
    small = kbench.run("ad", target="coralnpu-mini", **options)
    assert small.outputs == "match" and ".cold" in small.memory[2].sections
    assert small.sections[".text"] < 8 * KIB < small.sections[".text"] + small.sections[".cold"]


@pytest.mark.slow
@pytest.mark.parametrize("toolchain", [None, "riscv64-unknown-elf-"])
def test_code_that_is_moved_out_is_never_timed(dense, toolchain):
    if toolchain and not shutil.which(f"{toolchain}gcc"):
        missing("there is no RISC-V GCC")
    options = {"toolchain": toolchain, "isa": "rv32im", "only": "0", "profile": True}
    options |= {"weights_in": "dtcm,extmem", "timing": {"extmem.wait_states": 1000}}
    mini = Path(kbench.__file__).parents[2].joinpath("targets/coralnpu-mini.toml").read_text()
    Path("large.toml").write_text(mini.replace("size = 0x2000", "size = 0x8000"))
    whole = kbench.run(dense, target="large.toml", **options)
    Path("small.toml").write_text(mini.replace("0x2000\n", f"{whole.sections['.text'] - 16}\n"))
    parted = kbench.run(dense, target="small.toml", **options)
    assert ".cold" in parted.sections and ".cold" not in whole.sections
    assert parted.outputs == "match"
    for count in ("cycles", "first_cycles"):  # one fetch from the bus would add 1,000
        assert getattr(parted, count) == pytest.approx(getattr(whole, count), abs=300)
