"""Runs a model with Kelvin's kernels."""

from support import assert_matches_oracle, errata_of


def assert_matches_on_kelvin(subgraph, tmp_path, inputs, fallbacks=0):
    """Every operator matches, and all but so many ran on a kernel of the set."""
    options = {"target": "kelvin-timed", "kernels": "kelvin"}
    result = assert_matches_oracle([subgraph], tmp_path, inputs, **options)
    with_work = sum(op.type != "VAR_HANDLE" for op in subgraph.operators)
    assert (result.fast_operators, len(result.fallbacks)) == (with_work - fallbacks, fallbacks)
    assert errata_of(result) == []
    return result
