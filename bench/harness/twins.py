"""One piece of work in two forms, both on Heddle. The second form is the yardstick."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from .launch import Launch, Sample
from .platforms import Bench, Failure
from .report import Figure, Row, Table

ROUNDS = 7

T = TypeVar("T")


def checked_times(
    bench: Bench, launch: Launch, works: Mapping[str, Callable[[], Sample]]
) -> dict[str, Figure]:
    """The first form's results count as right if they agree with the second's."""
    results = in_turns(bench, launch.name, works)
    (form, ours), (_, twins) = results.items()
    if not isinstance(ours, Failure):
        if isinstance(twins, Failure):
            results[form] = Failure("unchecked")
        elif not all(map(launch.agree, ours, twins)):
            results[form] = Failure("wrong")
    return least(results, lambda sample: sample.run_ms)


def in_turns(
    bench: Bench, name: str, works: Mapping[str, Callable[[], T]]
) -> dict[str, list[T] | Failure]:
    results: dict[str, list[T] | Failure] = {form: [] for form in works}
    for _ in range(ROUNDS):
        for form, work in works.items():
            if isinstance(earlier := results[form], list):
                result = bench.platforms[0].call(bench.scratch / name / form, work)
                results[form] = result if isinstance(result, Failure) else [*earlier, result]
    return results


def least(results: Mapping[str, list[T] | Failure], of: Callable[[T], float]) -> dict[str, Figure]:
    return {form: r if isinstance(r, Failure) else min(map(of, r)) for form, r in results.items()}


def add(table: Table, name: str, figures: Mapping[str, Figure]) -> None:
    ours, twin = figures.values()
    ratio = None if isinstance(ours, Failure) or isinstance(twin, Failure) else ours / twin
    table.add(Row(name, figures, ratio, heddle_failed=ratio is None))
