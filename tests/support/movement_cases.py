"""Building blocks for the tests of operators that move elements without changing them."""

import numpy as np

from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runtimes.builtin.call import Unsupported
from support import assert_vectors_match_too, prepare_alone
from support.on_kelvin import assert_matches_on_kelvin

ACTIVATION_TYPES = ["int8", "int16", "float32"]
_UNITS = {"int8": Quantization((0.5,), (-7,)), "int16": Quantization((0.25,), (0,))}


class Cases:
    """Independent operators in one model, so that they share one build."""

    def __init__(self, seed=0):
        self.random = np.random.RandomState(seed)
        self.graph = GraphBuilder()
        self._values, self._outputs = [], []

    def shape(self, min_rank, max_rank, longest=4):
        rank = self.random.randint(min_rank, max_rank + 1)
        return self.random.randint(1, longest + 1, rank).tolist()

    def axis(self, rank):
        """Counted from either end."""
        return int(self.random.randint(-rank, rank))

    def input(self, shape, dtype="int8", units=None):
        if dtype == "float32":
            values = self.random.uniform(-100, 100, shape).astype(dtype)
        elif dtype == "bool":
            values = self.random.randint(0, 2, shape, dtype)
        else:
            values = self.random.randint(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
        return self.fed(values, units or _UNITS.get(dtype))

    def fed(self, values, units=None):
        self._values.append(values)
        return self.graph.input(values.shape, values.dtype.name, units)

    def output(self, shape, dtype="int8", units=None):
        self._outputs.append(self.graph.tensor(shape, dtype, units or _UNITS.get(dtype)))
        return self._outputs[-1]

    def integers(self, values, dtype="int32"):
        return self.graph.constant(np.array(values, dtype))

    def add(self, kind, inputs, outputs, **options):
        self.graph.add(kind, inputs, outputs, **options)

    def finish(self):
        """The subgraph, and the values of its inputs."""
        return self.graph.finish(self._outputs), self._values

    def assert_match_oracle(self, folder, vlens=(128,)):
        """The copies share their vector kernels, so only a few need try a second length."""
        assert_vectors_match_too([self.graph.finish(self._outputs)], folder, self._values, vlens)

    def assert_match_on_kelvin(self, folder, fallbacks=0):
        graph = self.graph.finish(self._outputs)
        return assert_matches_on_kelvin(graph, folder, self._values, fallbacks)

    def refusal(self):
        """Why the only operator cannot be prepared, or None if it can."""
        try:
            prepare_alone(self.graph.finish(self._outputs))
        except Unsupported as reason:
            return str(reason)
        return None
