"""A run that is refused is given a cure that can work."""

import pytest

import kbench
from kbench.base.errors import InputError


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extension", "words"),
    [("zbbb", "knows no extension zbbb; check its spelling"), ("zba", "use --runner renode")],
)
def test_renode_is_advised_only_for_a_real_extension(dense, extension, words):
    with pytest.raises(InputError, match=words):
        kbench.run(dense, target="vexriscv", isa=f"rv32im_{extension}")


@pytest.mark.parametrize(("target", "cure"), [("vexriscv", "--runner cyclesim"), ("iss", "timed")])
def test_timing_on_another_runner(dense, target, cure):
    with pytest.raises(InputError, match=f"not renode; use .*{cure}"):
        kbench.run(dense, target=target, runner="renode", timing={"bus.bytes": 8})


def test_a_timeout_too_large_for_a_float(dense):
    with pytest.raises(InputError, match="give a number of seconds"):
        kbench.run(dense, timeout=10**400)
