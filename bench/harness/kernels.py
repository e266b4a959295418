"""The kernels in `bench/kernels`: their run times, and their build times cold and warm."""

from collections.abc import Callable, Sequence

from .launch import Launch, Sample
from .platforms import SOURCES, Bench, Failure
from .report import Table

# The first round finds the caches empty, and the rest find them filled.
ROUNDS = 2

FIGURES: dict[str, Callable[[Sequence[Sample]], float]] = {
    "run": lambda samples: min(sample.run_ms for sample in samples),
    "cold": lambda samples: samples[0].ready_ms,
    "warm": lambda samples: min(sample.ready_ms for sample in samples[1:]),
}


def run(bench: Bench) -> list[Table]:
    tables: list[Table] = []
    for folder in sorted((SOURCES / "kernels").iterdir()):
        by_figure = {figure: Table(f"{folder.name}: {figure} (ms)") for figure in FIGURES}
        tables += by_figure.values()
        for path in bench.kernel_files(f"{folder.name}/*.cl"):
            results = checked_samples(bench, Launch.read(path))
            for figure, table in by_figure.items():
                figures = {
                    platform: result if isinstance(result, Failure) else FIGURES[figure](result)
                    for platform, result in results.items()
                }
                table.compare(path.stem, figures)
    return tables


def checked_samples(bench: Bench, launch: Launch) -> dict[str, list[Sample] | Failure]:
    """A platform's results count as right if another platform's agree with each of them."""
    taken: dict[str, list[Sample]] = {platform.name: [] for platform in bench.platforms}
    failures: dict[str, Failure] = {}
    for _ in range(ROUNDS):
        for platform in bench.platforms:
            if platform.name in failures:
                continue
            sample = platform.call(bench.scratch / launch.name / platform.name, launch.sample)
            if isinstance(sample, Failure):
                failures[platform.name] = sample
            else:
                taken[platform.name].append(sample)

    def checked(name: str) -> list[Sample] | Failure:
        witnesses = [samples[0] for other, samples in taken.items() if other != name and samples]
        if not witnesses:
            return Failure("unchecked")
        right = all(any(launch.agree(own, other) for other in witnesses) for own in taken[name])
        return taken[name] if right else Failure("wrong")

    return {name: failures.get(name) or checked(name) for name in taken}
