from dataclasses import replace

import pytest

import kbench
from kbench.model.graph import Quantization
from support.sequence_cases import TANH, add_lstm
from support.weighted_cases import ACTIVATION_TYPES, Cases, edited_refusal


@pytest.mark.slow
def test_random_lstms_match_the_oracle(tmp_path):
    cases = Cases(1)
    for dtype in ACTIVATION_TYPES * 10:
        sizes = [cases.between(1, most) for most in (3, 5, 12, 9)]
        add_lstm(
            cases,
            dtype,
            *sizes,
            cell_scale=2.0 ** cases.between(-15, -9) * cases.random.choice([1, 1, 1.3]),
            time_major=cases.chance(0.5),
            fused_activation_function=1 if cases.chance(0.15) else TANH,
            cell_clip=cases.random.choice([0, 0.3, 10]),
        )
    for dtype in "int8", "int16":  # more units than lanes, and a sum in several parts
        add_lstm(cases, dtype, batch=2, steps=2, depth=300, units=70, time_major=False)
    cases.assert_match_oracle(tmp_path, warmup=2)


@pytest.mark.slow
def test_a_published_float_lstm_matches_the_oracle(shared):
    result = kbench.run(shared / "field/mnist_lstm_float.tflite", profile=True)
    assert result.outputs == "match"
    assert result.ops[0].macs == 28 * 4 * 20 * (28 + 20)


def some_lstm(**options):
    cases = Cases()
    add_lstm(cases, "int8", batch=2, steps=3, depth=5, units=4, **options)
    return cases.subgraphs()[0]


@pytest.mark.parametrize("time_major", [False, True])
def test_macs_count_all_eight_matrices_at_each_step(time_major):
    assert some_lstm(time_major=time_major).operators[0].macs == 2 * 3 * 4 * (4 * 5 + 4 * 4)


@pytest.mark.parametrize(
    ("position", "changes", "reason"),
    [
        (0, {"shape": (6, 5)}, "with input of rank 2"),
        (1, None, "with no input gate, which TFLM needs too"),
        (2, {"shape": (4, 6)}, "with weights of shape 4x6 where 4x5 is due"),
        (6, {"dtype": "int16"}, "with int16 weights for int8 input"),
        (
            7,
            {"quantization": Quantization((1.0,) * 4, (0,) * 4)},
            "with a scale for each unit, which TFLM does not heed",
        ),
        (13, {"shape": (3,)}, "with bias of shape 3 where 4 is due"),
        (14, None, "without input 14"),
        (18, {"is_variable": False}, "with a hidden state that is not a variable"),
        (19, {"dtype": "int8"}, "with int8 cell state"),
        (19, {"shape": (1, 4)}, "with a state that does not fit the batch"),
    ],
)
def test_refuses_a_wrong_lstm(position, changes, reason):
    assert edited_refusal(some_lstm(), position, changes) == reason


@pytest.mark.parametrize(("position", "part"), [(10, "peepholes"), (16, "a projection")])
def test_refuses_the_parts_that_tflm_lacks(position, part):
    graph = some_lstm()
    [op] = graph.operators
    inputs = (*op.inputs[:position], op.inputs[1], *op.inputs[position + 1 :])
    graph = replace(graph, operators=(replace(op, inputs=inputs),))
    assert edited_refusal(graph, 0, {}) == f"with {part}, which TFLM lacks too"
