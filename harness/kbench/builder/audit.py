"""What an image does, outside the timed span, to show that its later inferences did their work."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.config.options import Options
from kbench.model.graph import Model, Operator, Tensor
from kbench.runtimes.sources import RuntimeSources
from kbench.target.spec import Target


@dataclass(frozen=True)
class Audit:
    poisoned_bytes: int  # from the start of the arena, where the runtime's plan is known
    poisoned_tensors: tuple[Tensor, ...]  # where it is not
    fences: tuple[tuple[int, int, int], ...]
    repeats_digests: bool  # each operator must give again what it gave in the first inference
    keeps_outputs: bool  # the closing inference moves the state on, and is not the one reported

    @property
    def has_closing_inference(self) -> bool:
        return self.repeats_digests or bool(self.fences)


def plan_audit(
    model: Model,
    target: Target,
    options: Options,
    runtime: RuntimeSources,
    watches: Sequence[tuple[Operator, Tensor]],
) -> Audit:
    # kbench's own kernels are spared another inference, and the cache that a full poison leaves.
    has_others_kernels = bool(options.tflm_lib or runtime.user_kernels)
    is_outputs_only = target.core_traits.has_data_cache and not has_others_kernels
    # A custom operator may keep its state in its output, as CIRCULAR_BUFFER does.
    written = [t for op, t in watches if not (op.is_custom or t.is_variable or t.data is not None)]
    if is_outputs_only:
        written = [tensor for tensor in written if tensor in model.main.outputs]
    is_by_tensor = is_outputs_only or runtime.transient_bytes is None
    return Audit(
        poisoned_bytes=0 if is_by_tensor else runtime.transient_bytes or 0,
        poisoned_tensors=tuple(written) if is_by_tensor else (),
        fences=runtime.fences,
        repeats_digests=has_others_kernels and bool(watches) and not model.outputs_vary,
        keeps_outputs=model.outputs_vary,
    )
