import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from support import assert_matches_oracle, assert_vectors_match_too, save_model


def handle(graph, name):
    resource = graph.tensor((), "resource")
    graph.add("VAR_HANDLE", [], [resource], container="", shared_name=name)
    return resource


@pytest.mark.parametrize("warmup", [0, 1, 3])
@pytest.mark.slow
def test_running_sums_match_the_oracle(tmp_path, warmup):
    generator, main, init, outputs = (
        np.random.RandomState(warmup),
        GraphBuilder(),
        GraphBuilder(),
        [],
    )
    main.add("CALL_ONCE", [], [], init_subgraph_index=1)
    for case, dtype in enumerate(["int8", "int16", "float32"] * 4):
        shape = generator.randint(1, 5, generator.randint(1, 5))
        point = int(generator.randint(-20, 20)) if dtype == "int8" else 0
        state, step = (
            None if dtype == "float32" else Quantization((scale,), (point,)) for scale in (1, 0.1)
        )
        if case % 2:  # the others start at their zero point
            start = init.constant(generator.randint(-50, 50, shape).astype(dtype), state)
            init.add("ASSIGN_VARIABLE", [handle(init, f"v{case}"), start], [])
        resource = handle(main, f"v{case}")
        old, new = (main.tensor(shape, dtype, state) for _ in range(2))
        main.add("READ_VARIABLE", [resource], [old])
        main.add("ADD", [old, main.input(shape, dtype, step)], [new], pot_scale_int16=False)
        main.add("ASSIGN_VARIABLE", [resource, new], [])
        outputs.append(new)
    check = assert_vectors_match_too if warmup == 3 else assert_matches_oracle
    check([main.finish(outputs), init.finish([])], tmp_path, None, warmup=warmup)


def test_a_variable_that_changes_size_is_refused(tmp_path):
    graph = GraphBuilder()
    resource, output = handle(graph, "state"), graph.tensor((8,), "float32")
    graph.add("ASSIGN_VARIABLE", [resource, graph.input((4,), "float32")], [])
    graph.add("READ_VARIABLE", [resource], [output])
    with pytest.raises(kbench.InputError, match="READ_VARIABLE with a variable that changes"):
        kbench.build(save_model([graph.finish([output])], tmp_path / "model.tflite"))
