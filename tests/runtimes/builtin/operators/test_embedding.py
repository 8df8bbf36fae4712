import numpy as np
import pytest

from support.sequence_cases import add_embedding
from support.weighted_cases import Cases, edited_refusal, quantized


@pytest.mark.slow
def test_random_lookups_match_the_oracle(tmp_path):
    cases = Cases(4)
    for types in [("float32", "float32"), ("int8", "int8"), ("int8", "float32")] * 3:
        shape = [cases.between(1, 9) for _ in range(cases.between(2, 4))]
        add_embedding(cases, *types, shape, cases.between(1, 6))
    cases.run(tmp_path)


@pytest.mark.parametrize(
    ("position", "changes", "reason"),
    [
        (0, {"data": np.array([0, 5], "int32").tobytes()}, "with an index outside the table"),
        (0, {"shape": (1, 2)}, "with indices of rank 2"),
        (1, {"shape": (5, 4)}, "with shapes that do not fit together"),
        (1, quantized(zero_point=1), "with a table that has a zero point"),
    ],
)
def test_refuses_a_wrong_lookup(position, changes, reason):
    cases = Cases()
    add_embedding(cases, "int8", "float32", (5, 3), 2)
    assert edited_refusal(cases.subgraphs()[0], position, changes) == reason
