"""The in-order model against the counts that were measured on VexRiscv's RTL."""

import pytest

from rtl_programs import WHOLE
from vexriscv_accuracy import WAIT_STATES, Store, replay

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kept_aside", [False, True])
def test_models_are_within_2_percent_and_large_operators_within_3(kept_aside):
    store = Store(kept_aside)
    stored = [program for program in store.programs if not program.is_published]
    counts = replay(store, [program.name for program in stored])
    runs = sum(count.row == WHOLE for count in counts)
    assert runs == sum(len(program.targets) for program in stored) * len(WAIT_STATES) > 0
    assert [count for count in counts if count.is_out_of_bounds] == []
