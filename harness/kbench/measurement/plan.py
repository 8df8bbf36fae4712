"""A build before it is made: its set-up, and the contents of the files that this has hashes of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kbench.base import installation
from kbench.base.digests import digest, digest_of_file, digest_of_values
from kbench.base.files import read_limited
from kbench.base.text import slug
from kbench.builder.toolchain import Toolchain, find_toolchain
from kbench.config.options import Options
from kbench.config.settings import SCHEDULE, Settings
from kbench.measurement.frames import timed_for_frames
from kbench.model.source import MAX_MODEL_BYTES, ModelLike, ModelSource, find_model
from kbench.result.setup import Setup
from kbench.runners.catalog import Choice, tool_identity
from kbench.runtimes.catalog import runtime_of, with_runtime
from kbench.runtimes.user_sources import read_user_files
from kbench.target.loader import load_target, with_isa
from kbench.target.spec import Target

_OUTPUT_ROOT = "kbench-out"
_FOLDER_DIGITS = 6  # enough to keep one project's configurations apart


@dataclass(frozen=True)
class Plan:
    source: ModelSource
    target: Target
    options: Options
    toolchain: Toolchain
    input_data: bytes | None
    user_files: Mapping[str, bytes]  # by path in the build folder
    output: Path | None = None

    @cached_property
    def setup(self) -> Setup:
        options, board = self.options, self.target.board
        tools = {**installation.package_versions(), "compiler": self.toolchain.identity}
        if runtime_of(options).searches_arena:
            tools |= tool_identity("spike")
        return Setup(
            target=self.target.without_board_text,
            board=digest_of_values(board.files) if board else None,
            options=options,
            model_name=self.source.name,
            model=self.source.sha256,
            input=None if self.input_data is None else digest(self.input_data),
            sources=source_digests(options, self.user_files),
            tools=tools,
            kbench=installation.fingerprint(),
        )

    @cached_property
    def folder(self) -> Path:
        """By default one for each configuration, so that builds do not replace each other."""
        if self.output:
            return self.output.absolute()
        words = [slug(self.source.name), slug(self.target.name)]
        if self.options.profile:
            words.append("profile")
        model, target = self.source.path or self.source.sha256, self.target.without_board_text
        words.append(digest_of_values(model, target, self.options)[:_FOLDER_DIGITS])
        return Path(_OUTPUT_ROOT, "-".join(words)).absolute()


def source_digests(options: Options, user_files: Mapping[str, bytes]) -> dict[str, str]:
    archives = {path: digest_of_file(Path(path)) for path in options.tflm_lib}
    return {
        **{name: digest(data) for name, data in user_files.items()},
        **{f"library{n}/{Path(path).name}": sha for n, (path, sha) in enumerate(archives.items())},
    }


def read_input(options: Options) -> bytes | None:
    if options.input is None:
        return None
    return read_limited(Path(options.input), "input file", MAX_MODEL_BYTES)


def target_of(options: Options) -> Target:
    target = load_target(options.target)
    return target if options.isa is None else with_isa(target, options.isa)


def plan_build(model: ModelLike, settings: Settings, links: bool = True) -> Plan:
    """A plan that `links` nothing can do without its runtime's library."""
    settings = with_runtime(settings, links)
    target, inferences = target_of(settings.build), settings.timed_inferences()
    source, output = find_model(model), settings.handling.output
    input_data = read_input(settings.build)
    if input_data and not (settings.build.profile or any(map(settings.has, SCHEDULE))):
        inferences = timed_for_frames(source, settings.build, input_data) or inferences
    options = replace(settings.build, iterations=inferences, repeat=inferences)
    if settings.run.tolerance:  # which a checksum cannot be held to
        options = replace(options, prints_all=True)
    return Plan(
        source,
        target,
        options,
        input_data=input_data,
        user_files=read_user_files(options),
        toolchain=find_toolchain(target, options),
        output=None if output is None else Path(output),
    )


def with_run(setup: Setup, choice: Choice, loaded: dict[str, str] | None = None) -> Setup:
    """`loaded` are the models of custom hardware as a run had them, before any later edit."""
    runner = choice.runner
    return replace(
        setup,
        run=choice.settings.run,
        runner=runner.name,
        runner_tools=tool_identity(runner.tool),
        custom_models=runner.custom_models(setup.target) if loaded is None else loaded,
    )
