"""The operators that move elements, other than those with a file of their own."""

import numpy as np
import pytest
from tflite_micro.python.tflite_micro import runtime

import kbench
from kbench.model.writer import write_model
from kbench.runtimes.builtin.call import C_TYPES
from support import save_model
from support.moving_operators import SAMPLES, Moves


def oracle_runs(moves):
    graph, values = moves.finish()
    try:
        interpreter = runtime.Interpreter.from_bytes(write_model([graph]), arena_size=2**16)
        for index, value in enumerate(values):
            interpreter.set_input(value, index)
        interpreter.invoke()
    except RuntimeError:
        return False
    return True


@pytest.mark.parametrize("kind", SAMPLES)
def test_takes_the_types_and_the_live_parameters_that_the_oracle_takes(kind):
    for dtype, live in [
        *((dtype, False) for dtype in C_TYPES if dtype != "uint16"),
        ("int8", True),
    ]:
        moves = Moves()
        moves.live = live
        SAMPLES[kind](moves, dtype)
        is_due = oracle_runs(moves) and (kind, live) != ("REVERSE_V2", True)
        assert (moves.refusal() is None) == is_due, (dtype, live)


def add_picks(m, dtype):
    shape = m.shape(1, 5, longest=3)
    rank, index = len(shape), m.random.choice(["int32", "int64"])
    begin = m.random.randint(0, shape)
    size = np.where(m.random.randint(2, size=rank), -1, m.random.randint(1, shape - begin + 1))
    m.slice(dtype, shape, begin, size, index)
    patch, corner = m.random.randint(1, np.add(shape, 1)), m.random.randint(-2, 5, rank)
    m.update_slice(dtype, shape, patch, corner, index)
    axis = m.axis(rank)
    shared = m.random.randint(axis % rank + 1)
    m.gather(dtype, shape, shape[:shared] + m.shape(0, 2), axis, shared)
    m.gather_nd(dtype, shape, m.shape(0, 2), m.random.randint(1, rank + 1))
    m.lookup(dtype, m.shape(2, 4), 3, "float32")
    amounts = m.random.randint(0, np.array([shape, shape]).T)
    m.pad("MIRROR_PAD", dtype, shape, amounts, index, mode=m.random.randint(2))


def add_rearrangements(m, dtype):
    shape = m.shape(1, 5, longest=3)
    rank = len(shape)
    m.join("PACK", dtype, shape, m.random.randint(1, 4), m.axis(rank + 1))
    m.unpack(dtype, shape, m.axis(rank))
    m.shape_of(dtype, shape)
    m.pad("PADV2", dtype, shape, m.random.randint(0, 2, (rank, 2)))
    m.fill(dtype, shape, m.random.choice(["int8", "int32", "int64"]))
    m.unary("ZEROS_LIKE", dtype, shape, shape)
    narrow = np.where(m.random.randint(2, size=rank), 1, shape)[m.random.randint(rank) :]
    m.broadcast_to(dtype, narrow, shape)
    m.broadcast_args("int32", narrow, shape)
    first = m.random.randint(rank)
    axes = m.random.permutation(np.arange(first, m.random.randint(first, rank) + 1))
    m.unary("REVERSE_V2", dtype, shape, shape, axes - rank * m.random.randint(2))


def add_images(m, dtype):
    shape, sides = m.shape(4, 4), m.random.randint(1, 3)
    block, space = m.random.randint(1, 4, sides), m.random.randint(3, 5, sides)
    margins = m.random.randint(0, 2, (sides, 2))
    whole = [shape[0], *(block * space - margins.sum(1)), shape[3]]
    m.space_to_batch(dtype, whole, block, margins)
    m.batch_to_space(dtype, [shape[0] * block.prod(), *space, shape[3]], block, margins)
    for kind in ("DEPTH_TO_SPACE", "SPACE_TO_DEPTH"):
        m.depth_and_space(kind, dtype, [*shape[:3], shape[3] * block[0] ** 2], int(block[0]))
    for corners, centres in (False, False), (True, False), (False, True):
        m.resize("RESIZE_BILINEAR", dtype, shape, m.random.randint(1, 10, 2), corners, centres)


@pytest.mark.slow
def test_random_moves_match_the_oracle(tmp_path):
    moves = Moves(15)
    for dtype in ["int8", "float32"] * 6:
        moves.live = False
        add_rearrangements(moves, dtype)
        add_images(moves, dtype)
        moves.live = bool(moves.random.randint(2))
        add_picks(moves, dtype)
    moves.live = False
    moves.join("PACK", "int64", [], 3, 0)
    moves.slice("bool", [5], [1], [3])
    moves.lookup("int8", [4, 3], 5)
    moves.strided_slice("int8", [5], [1], [4], [1])
    moves.unary("STRIDED_SLICE", "int8", [3], [2], [0, 0], [2, 3], [1, 1], begin_mask=0)
    moves.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("kind", "result", "parameters"),
    [("GATHER", [1], [[4]]), ("GATHER_ND", [1], [[[-1]]]), ("SLICE", [2], [[3], [2]])],
)
@pytest.mark.slow
def test_an_index_out_of_range_stops_the_run(tmp_path, kind, result, parameters):
    moves = Moves()
    moves.live = True
    moves.unary(kind, "int8", [4], result, *parameters)
    graph, values = moves.finish()
    np.savez(tmp_path / "inputs.npz", *values)
    with pytest.raises(kbench.KbenchError, match=f"{kind} was given an index .* give an --input"):
        kbench.run(save_model([graph], tmp_path / "model.tflite"), input=tmp_path / "inputs.npz")


@pytest.mark.parametrize(
    ("kind", "shape", "result", "parameters", "options", "reason"),
    [
        ("SLICE", [4], [2], [[3], [2]], {}, "with bounds outside its input"),
        ("SLICE", [4], [3], [[0], [2]], {}, "with output of shape 3 where 2 is due"),
        ("SLICE", [4, 1], [2], [[0], [2]], {}, "with begin of shape 1 where 2 is due"),
        ("GATHER", [4], [1], [[4]], {}, "with an index out of range"),
        ("GATHER", [4, 2], [1], [[1]], {}, "with output of shape 1 where 1x2 is due"),
        ("GATHER", [4, 2], [4], [[1]], {"axis": 1, "batch_dims": 1}, "with 1 batch dimensions"),
        ("GATHER_ND", [4], [1], [[[0, 0]]], {}, "with indices into 2 axes"),
        ("PACK", [4], [2, 4], [], {"values_count": 2}, "with 1 parts where 2 are due"),
        ("UNPACK", [1, 4], [5], [], {"num": 1}, "with a part of shape 5 where 4 is due"),
        ("BROADCAST_TO", [2], [4], [[4]], {}, "from 2 to 4"),
        ("MIRROR_PAD", [2], [2], [[[-1, 1]]], {}, "with negative paddings"),
        ("REVERSE_V2", [2, 1, 2], [2, 1, 2], [[0, 2]], {}, "with axes that are not neighbours"),
        ("SPACE_TO_DEPTH", [1] * 4, [1] * 4, [], {"block_size": 0}, "with an empty block"),
        ("SPACE_TO_BATCH_ND", [1] * 3, [1] * 3, [[0], [[0, 0]]], {}, "with an empty block"),
    ],
)
def test_refuses_what_would_go_out_of_bounds(kind, shape, result, parameters, options, reason):
    moves = Moves()
    moves.unary(kind, "int8", shape, result, *parameters, **options)
    assert moves.refusal() == reason
