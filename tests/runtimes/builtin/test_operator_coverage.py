"""Every operator that Google's interpreter registers has a kernel, or a stated reason."""

import importlib.util
import re
from pathlib import Path

import pytest

from kbench.model import schema
from kbench.model.graph import Operator, Subgraph, Tensor
from kbench.model.writer import write_model
from kbench.runtimes.builtin.ops import preparers

REASONS: dict[str, str] = {}


@pytest.fixture(scope="module")
def registered():
    raise NotImplementedError
