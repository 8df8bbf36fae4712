import pytest

import kbench
from kbench.model.graph import Model
from kbench.runtimes.builtin.program import prepare
from support.moving_operators import Moves


def with_computed_axes():
    """The axes 1 and 2, by a long way round from a shape."""
    moves = Moves()

    def step(kind, inputs, shape, count=1, **options):
        outputs = [moves.graph.tensor(shape, "int32") for _ in range(count)]
        moves.add(kind, inputs, outputs, **options)
        return outputs

    number = moves.integers
    [shape] = step("SHAPE", [moves.input([5, 2, 7, 1], "float32")], [4])
    [odd] = step("STRIDED_SLICE", [shape, number([3]), number([0]), number([-2])], [2])
    one, two = step("UNPACK", [odd], [], 2, num=2, axis=0)
    [four] = step("PACK", [two, one, two, two], [4], values_count=4, axis=0)
    [middle] = step("SLICE", [four, number([1]), number([2])], [2])
    [again] = step("CONCATENATION", step("SPLIT", [number(0), middle], [1], 2), [2], axis=0)
    [negative] = step("SUB", [again, number(4)], [2], fused_activation_function=0)
    [axes] = step("MAXIMUM", [negative, again], [2])
    return moves, axes


@pytest.mark.slow
def test_computed_axes_match_the_oracle(tmp_path):
    moves, axes = with_computed_axes()
    data = moves.input([2, 3, 4, 5], "float32")
    moves.add("MEAN", [data, axes], [moves.output([2, 5], "float32")], keep_dims=False)
    moves.add("SUM", [data, axes], [moves.output([2, 5], "float32")], keep_dims=False)
    moves.add("REVERSE_V2", [data, axes], [moves.output(data.shape, "float32")])
    moves.assert_match_oracle(tmp_path)


def test_a_broadcast_whose_shape_is_stored_as_a_column_is_followed():
    moves = Moves()
    axes = moves.graph.tensor([1, 2], "int32")
    moves.add("BROADCAST_TO", [moves.integers(1), moves.integers([[1], [2]])], [axes])
    data = moves.input([2, 3], "float32")
    moves.add("SUM", [data, axes], [moves.output([2], "float32")], keep_dims=False)
    *_, total = prepare(Model("sum", (moves.finish()[0],), b"")).calls.values()
    assert total.args["axes"] == [1]


def test_what_tflm_reads_in_set_up_must_be_stored():
    moves, amounts = with_computed_axes()
    options = {"align_corners": False}
    inputs = [moves.input([1, 2, 2, 1]), amounts]
    moves.add("RESIZE_BILINEAR", inputs, [moves.output([1, 1, 2, 1])], **options)
    with pytest.raises(kbench.InputError, match="RESIZE_BILINEAR with size unknown until run time"):
        prepare(Model("resize", (moves.finish()[0],), b""))
