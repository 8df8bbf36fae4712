import pytest

from support.sequence_cases import add_svdf
from support.weighted_cases import ACTIVATION_TYPES, Cases, edited_refusal, quantized


@pytest.mark.slow
def test_random_svdfs_match_the_oracle_once_their_history_is_full(tmp_path):
    cases = Cases(2)
    for activation in list(range(6)) * 2:
        for history_type in ACTIVATION_TYPES:
            sizes = [cases.between(1, most) for most in (3, 20, 9, 3, 5)]
            add_svdf(cases, history_type, *sizes, fused_activation_function=activation)
    for history_type in "int8", "int16":  # more of everything than lanes
        add_svdf(cases, history_type, batch=2, depth=9, units=70, rank=14, memory=5)
    cases.assert_match_oracle(tmp_path, warmup=5)


def some_svdf():
    cases = Cases()
    add_svdf(cases, "int16", batch=2, depth=7, units=3, rank=2, memory=5)
    return cases.subgraphs()[0]


def test_macs_count_features_and_history():
    assert some_svdf().operators[0].macs == 2 * 6 * (7 + 5)


@pytest.mark.parametrize(
    ("position", "changes", "reason"),
    [
        (0, {"dtype": "int16"}, "with int16 input"),
        (1, {"shape": (6, 8)}, "with weights of shape 6x8 where 6x7 is due"),
        (2, {"shape": (5, 6)}, "with 5 filters in groups of 2"),
        (3, {"shape": (2,)}, "with 2 biases for 3 units"),
        (3, quantized(), "with a bias whose scale is not the state's times the time weights'"),
        (4, {"shape": (1, 30)}, "with state of shape 1x30 where 2x30 is due"),
        (4, {"dtype": "int8"}, "with int8 state"),
        (4, {"is_variable": False}, "with a state that is not a variable"),
    ],
)
def test_refuses_a_wrong_svdf(position, changes, reason):
    assert edited_refusal(some_svdf(), position, changes) == reason
