"""Rewritten copies of a model, which tell what a change to it would cost."""

from collections.abc import Iterator
from dataclasses import replace

from kbench.advice.builds import Situation
from kbench.advice.trials import Trial
from kbench.base.text import slug
from kbench.model.rewrites import rewrites
from kbench.model.source import find_model
from kbench.target.spec import Target

_STEM_LENGTH = 16  # so that the rewrite's name is kept whole


def rewritten(now: Situation) -> Iterator[Trial]:
    trial, setup = now.run.trial, now.run.setup
    model = find_model(trial.source).read(setup.options.signature)
    for rewrite in rewrites(model, _lanes(setup.target)):
        stem = f"{slug(trial.task.label)[:_STEM_LENGTH]}-{rewrite.name}"
        path = now.bench.save(stem, ".tflite", rewrite.data)
        yield replace(trial.changed(rewrite.change, signature=None), source=path)


def _lanes(target: Target) -> int:
    return target.vlen // 8 if target.has_vectors else target.core_traits.simd_bytes or 1
