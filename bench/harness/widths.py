"""Each kernel at each width: that its result is the same, and how near the best the choice is."""

from functools import partial

from .launch import Launch
from .platforms import Bench, Failure, Platform
from .report import Figure, Row, Table

WIDTHS = ("1", "4", "8", "16", "32", "64")


def run(bench: Bench) -> list[Table]:
    table = Table("Widths: run (ms)", "Best over chosen")
    for path in bench.kernel_files("*/*.cl"):
        figures = checked_times(bench, Launch.read(path))
        times = [figure for figure in figures.values() if not isinstance(figure, Failure)]
        has_failed = len(times) < len(figures)
        ratio = None if has_failed else min(times) / times[0]
        table.add(Row(path.stem, figures, ratio, has_failed))
    return [table]


def checked_times(bench: Bench, launch: Launch) -> dict[str, Figure]:
    """The serial lowering is the witness: it shares the least code with the others."""
    home = bench.scratch / launch.name
    serial = Platform("serial", {"HEDDLE_WIDTH": "serial"})
    witness = serial.call(home / serial.name, partial(launch.sample, is_slow=True))

    def checked(platform: Platform) -> Figure:
        sample = platform.call(home / platform.name, launch.sample)
        if isinstance(sample, Failure):
            return sample
        if isinstance(witness, Failure):
            return Failure("unchecked")
        return sample.run_ms if launch.agree(sample, witness) else Failure("wrong")

    forced = (Platform(width, {"HEDDLE_WIDTH": width}) for width in WIDTHS)
    return {platform.name: checked(platform) for platform in (Platform("Chosen", {}), *forced)}
