"""How many inferences an input with several frames calls for."""

from pathlib import Path

from kbench.base import cache, installation
from kbench.base.digests import digest, digest_of_values
from kbench.base.errors import InputError
from kbench.config.options import MAX_INFERENCES, Options
from kbench.model.source import ModelSource


def untimed(options: Options) -> int:
    """Without a warm-up, the checked inference is an extra."""
    return options.warmup or 1


def timed_for_frames(source: ModelSource, options: Options, data: bytes) -> int | None:
    """As many as end on the last frame, if there are several. Cached, to spare a warm run numpy."""
    path = Path(options.input or "")
    facts = (source.sha256 or source.name, options.signature, digest(data), path.name)
    key = digest_of_values("frames", *facts, installation.fingerprint())
    if not (body := cache.fetch("outlines", key)):
        from kbench.model.feed import read_feed
        from kbench.model.strides import calls_per_inference
        from kbench.model.validation import check_runnable

        try:
            check_runnable(model := source.read(options.signature), options.extends_tflm)
            count = len(read_feed(model, data, path).frames) // calls_per_inference(model)
        except InputError:  # which the build reports, in its turn
            return None
        cache.keep("outlines", key, body := b"%d" % count)
    return min(max(int(body) - untimed(options), 1), MAX_INFERENCES) if int(body) > 1 else None
