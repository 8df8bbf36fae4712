"""The map in a result is the plan that the image really uses."""

import re

import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.model.graph import Model
from kbench.reports.arena_account import account
from kbench.runtimes.builtin.arena import plan_arena
from kbench.runtimes.builtin.arena_map import map_arena
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.packing import aligned
from support import save_model
from support.arena_maps import calls_on_spike, stateful_graphs

_TARGETS = {"reference": {}, "rvv": {"isa": "rv32im_zve32x"}, "kelvin": {"target": "kelvin-timed"}}


@pytest.fixture(scope="module", params=_TARGETS)
def image(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arena")
    model = save_model(stateful_graphs(), folder / "model.tflite")
    given = _TARGETS[request.param] | {"iterations": 1, "warmup": 0}
    return kbench.build(model, kernels=request.param, output=folder / "build", **given)


@pytest.mark.slow
def test_every_pointer_in_the_image_is_to_a_block(image):
    elf, arena = Elf(image.elf), image.manifest.arena_map
    span = elf.section_span(".arena")
    buffers = [block for block in arena.blocks if block.kind in ("tensor", "scratch", "state")]
    pointers = {word - span.start for word in elf.stored_words() if word in span}
    assert pointers == {block.offset for block in buffers}
    assert len(span) == aligned(arena.size)
    assert sum(account(arena).parts.values()) == arena.size
    has_scratch = any(block.kind == "scratch" for block in buffers)
    assert has_scratch == (image.manifest.options.kernels != "reference")

    stored = {
        (int(found[1] or 0), int(found[2])): int.from_bytes(elf.read(symbol.address, 4), "little")
        for symbol in elf.symbols()
        if (found := re.search(r"k(?:Sub(\d+))?Tensor(\d+)E", symbol.name))
    }
    tensors = {(b.subgraph, b.tensor): span.start + b.offset for b in buffers if b.kind == "tensor"}
    assert tensors == {key: address for key, address in stored.items() if address in span}


@pytest.mark.slow
@pytest.mark.parametrize("image", ["reference", "rvv"], indirect=True)
def test_an_operator_touches_just_the_blocks_that_are_alive(image):
    blocks = [block for block in image.manifest.arena_map.blocks if block.kind != "subgraph"]
    used = set()
    for found, _, _, touched in calls_on_spike(image, r".*_GLOBAL__N_1\dOp(\d)Ev"):
        position = int(found[1])
        alive = [block for block in blocks if block.start < position + 1 and block.end > position]
        for offset in touched:
            [block] = (b for b in alive if b.offset <= offset < b.offset + b.nbytes)
            assert block in used or block.operator == position
            used.add(block)
    assert used == {block for block in blocks if block.kind != "overread"}


def test_every_byte_is_accounted_for():
    program = prepare(Model("model", tuple(stateful_graphs("n" * 999)), b""))
    arena = map_arena(program, plan_arena(program))
    found = account(arena)
    # The IF holds two tensors of 81 bytes, its branch two more, and the variable a fifth.
    assert found.time == 4
    assert found.parts == {"tensor": 2 * 81, "subgraph": 2 * 96, "state": 81, "padding": 3 * 15}
    assert {block.name for block in arena.blocks} >= {"input", "kept", "n" * 79 + "…"}
