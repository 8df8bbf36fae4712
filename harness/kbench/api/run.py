"""`run`: an image is built if need be, run, parsed and checked."""

import math
from pathlib import Path
from typing import Unpack

from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.units import Quantity, parse_clock
from kbench.builder.image import Image, open_image
from kbench.config.options import Options
from kbench.measurement.builds import built, save_model
from kbench.measurement.mismatch import with_element
from kbench.measurement.plan import BuildArguments, names_a_folder, normalised, resolve
from kbench.measurement.runs import ProfilerFull, measure
from kbench.result.record import Result
from kbench.runners.choice import Runner, choose_runner
from kbench.runners.cyclesim.timing import Overrides
from kbench.target.spec import Target


def run(
    model: PathLike | Image,
    *,
    runner: str | None = None,
    timeout: float | None = None,
    port: str | None = None,
    load: str | None = None,
    timing: Overrides = (),
    explain: bool = False,
    save: PathLike | None = None,
    clock: Quantity | None = None,
    **arguments: Unpack[BuildArguments],
) -> Result:
    """Measures a model, a built folder or an `Image`.

    Wrong outputs do not raise: see `Result.outputs`. `timeout` is in seconds, and by default
    grows with the model. `clock` is in hertz, or text such as `50MHz`. `timing` overrides
    parameters of the cycle simulator, as a mapping or as KEY=VALUE words. `explain` gives each
    operator of a profile its `explanation`.
    """
    clock_hz = None if clock is None else parse_clock(clock)
    if timeout is not None and not 0 < timeout < math.inf:
        raise InputError(f"--timeout is {timeout:g}; give a number of seconds above 0")

    def choose(target: Target, options: Options) -> Runner:
        if explain and not options.profile:
            raise InputError("--explain needs each operator's count; run or build with --profile")
        return choose_runner(runner, target, port, load, timing, explain)

    def finish(image: Image, chosen: Runner) -> Result:
        save_model(image, save)
        result = measure(image, chosen, timeout, clock_hz)
        return with_element(result, image, lambda part: measure(part, plain(part), timeout, None))

    def plain(image: Image) -> Runner:
        return choose_runner(runner, image.manifest.target)

    if isinstance(model, Image) or names_a_folder(model):
        image = model if isinstance(model, Image) else open_image(Path(model))
        _refuse_build_options(image, arguments)
        return finish(image, choose(image.manifest.target, image.manifest.options))
    settings = resolve(model, arguments)
    chosen = choose(settings.target, settings.options)
    try:
        with built(settings) as image:
            return finish(image, chosen)
    except ProfilerFull as full:  # only a run shows how often a WHILE turns, or a region is entered
        arguments["max_events"] = full.events
    with built(resolve(model, arguments)) as image:
        return finish(image, chosen)


def _refuse_build_options(image: Image, arguments: BuildArguments) -> None:
    """An option that a built folder cannot honour must not be passed over in silence."""
    manifest = image.manifest
    for name, value in normalised(arguments).items():
        built_with = (
            manifest.target.name if name == "target" else getattr(manifest.options, name, None)
        )
        if value != built_with:
            raise InputError(
                f"{image.folder} is already built, and not with this --{name.replace('_', '-')}; "
                "leave the option out, or give the model instead of the folder"
            )
