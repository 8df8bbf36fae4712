"""What the timing of vector instructions depends on."""

import pytest

from kbench.measurement.simulation import simulate

pytestmark = pytest.mark.slow


@pytest.fixture
def cycles(shared, tmp_path):
    target = tmp_path / "float.toml"
    target.write_text('base = "coralnpu-mini"\nisa = "rv32imf_zicsr_zifencei_zbb_zve32f_zvl128b"')

    def run(case, *timing):
        program = shared / "timing" / "coralnpu" / "more" / "elf" / f"{case}.elf"
        return simulate(program, target, ["result:1"], timing).outcome.dumps[0][0]

    return run


@pytest.mark.parametrize(
    ("change", "slowed", "spared"),
    [
        ("vector.float_units=1", "v_vfmul_e32m4", "v_vmflt_e32m4"),
        ("vector_latency.float=12", "v_vfmacc_dep_e32m1", "v_vadd_e32m4_vl9"),
        ("vector_float.divide=28", "v_vfsqrt_e32m4", "v_vdivu_16bit_pair_e32m1"),
        ("vector_float.reduce_element=6", "v_vfredosum_e32m1", "v_vredsum_mask_half_e32m4"),
        ("vector_divide.setup=12", "v_vdivu_16bit_repeated_e32m1", "v_vfdiv_e32m4"),
        ("vector_memory.handshake=5", "v_vle_mask_none_e32m4", "v_vle_e32m4_vl12"),
    ],
)
def test_a_parameter_slows_only_its_own_unit(cycles, change, slowed, spared):
    assert cycles(slowed, change) > 1.5 * cycles(slowed)
    assert cycles(spared, change) == cycles(spared)
