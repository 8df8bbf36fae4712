"""How to call Kelvin's own simulators, and how to read what they print."""

from msgspec.structs import asdict, replace

from kbench.target.spec import Command

PRESETS = {
    "kelvin_sim": Command(
        preset="kelvin_sim",
        arguments=("kelvin_sim", "{elf}"),
        measure="instructions",
        failure_lines=(
            "Program exits with fault",
            "Illegal instruction at",
            "access fault at",
            "incorrect format",
        ),
        success_line="Program exits properly",
    ),
    "core_sim": Command(
        preset="core_sim",
        arguments=("core_sim", f"--cycles={2**31 - 1}", "{bin}"),  # the most that an int holds
        measure="cycles",
        failure_lines=("***ERROR[", "Info: loop limit"),
        note="core_sim has no L1 caches and stalls each bus at random half of the time, "
        "so these cycles are not the chip's.",
    ),
}


def with_preset(command: Command) -> Command:
    """`command`, with its preset's value for each key that it leaves out."""
    if command.preset is None:
        return command
    given = {key: value for key, value in asdict(command).items() if value}
    return replace(PRESETS[command.preset], **given)
