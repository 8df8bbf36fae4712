"""The runtimes, and the choice between them."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kbench.base.errors import InputError
from kbench.config.kernel_stack import REFERENCE_KERNELS, names
from kbench.config.kinds import check_choice
from kbench.config.options import Options, chosen, table
from kbench.config.settings import Settings
from kbench.runtimes.sources import RuntimeSources
from kbench.target.spec import Target

if TYPE_CHECKING:
    from kbench.model.graph import Model


@dataclass(frozen=True, kw_only=True)
class Runtime:
    module: str  # loaded only when an image must be built
    exporter: str | None = None  # the module in exports/ that gives its files
    # Its own options, each with the cure for giving it to another.
    takes: Mapping[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # those that it cannot do without, and which ask for it
    when_lacking: str = ""
    is_library: bool = False  # its own kernels, not the reference ones, take what a stack leaves
    keeps_unwritten: bool = False  # the parts of outputs that operators skip, as the oracle does
    searches_arena: bool = False  # only running its set-up shows how large the arena must be
    rounds_by_version: tuple[str, ...] = ()  # operators that its versions round differently

    def render(
        self, model: "Model", target: Target, options: Options, user_files: Mapping[str, bytes]
    ) -> RuntimeSources:
        render = importlib.import_module(f"kbench.runtimes.{self.module}").render
        sources: RuntimeSources = render(model, target, options, user_files)
        return sources

    def stack(self, options: Options) -> tuple[str, ...]:
        """The names of --kernels, or none if a library runs every operator."""
        is_plain = self.is_library and options.kernels == REFERENCE_KERNELS
        return () if is_plain else names(options.kernels)


RUNTIMES = {
    "builtin": Runtime(
        module="builtin.emitter",
        exporter="standalone.contents",
        keeps_unwritten=True,
    ),
    "tflm": Runtime(
        module="tflm.resolver",
        exporter="tflm_registrations",
        takes={
            "source": "name it with --runtime tflm, or for the builtin one use --kernels DIR",
            "register": "give your library with --tflm-lib and --tflm-include, or --runtime tflm",
            "heap": "the builtin one's kernels have no C library to allocate with",
        },
        needs=("tflm_lib", "tflm_include"),
        when_lacking="the tflm runtime needs your build of TFLM; give both --tflm-lib and "
        "--tflm-include, or set KBENCH_TFLM_LIB and KBENCH_TFLM_INCLUDE",
        is_library=True,
        searches_arena=True,
        rounds_by_version=("SUB", "RELU", "LEAKY_RELU", "FULLY_CONNECTED"),
    ),
}


def runtime_of(options: Options) -> Runtime:
    check_choice("runtime", options.runtime, RUNTIMES)
    return RUNTIMES[options.runtime]


def with_runtime(settings: Settings, links: bool = True) -> Settings:
    """Names the runtime, and leaves out the libraries and defaults that are for another."""
    is_projects_choice = "runtime" in settings.inherited
    if not settings.has("runtime"):
        settings = settings.with_given(runtime=_implied(settings))
    runtime = runtime_of(settings.build)
    if runtime.is_library and not is_projects_choice:  # the project's kernels are for its runtime
        settings = settings.without_inherited(["kernels"])
    for name, other in RUNTIMES.items():
        if other is runtime:
            continue
        settings = settings.without_inherited(other.takes)
        settings = settings.with_given(**{key: table()[key].default for key in other.needs})
        for key in other.takes.keys() & chosen(settings.build).keys():
            raise InputError(f"--{table()[key].flag} is for the {name} runtime; {other.takes[key]}")
    if links and not all(getattr(settings.build, key) for key in runtime.needs):
        raise InputError(runtime.when_lacking)
    return settings


def _implied(settings: Settings) -> str:
    """A library asks for its runtime, but a project's gives way to a choice of kernels."""
    default = Options().runtime
    has_kernels = "kernels" in chosen(settings.build)
    for name, runtime in RUNTIMES.items():
        is_inherited = runtime.needs and settings.has(runtime.needs[0]) and not has_kernels
        if is_inherited or not settings.given.keys().isdisjoint(runtime.needs):
            return name
    return default
