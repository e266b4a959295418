"""Tables of figures, as Markdown and as JSON."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean

from .platforms import Failure

Figure = float | Failure
HEADINGS = {
    "heddle": "Heddle",
    "pocl": "PoCL",
    "intel": "Intel",
    "nvidia": "NVIDIA",
    "oclgrind": "Oclgrind",
    "cuda": "CUDA",
    "opencl": "OpenCL",
}


@dataclass
class Row:
    name: str
    figures: Mapping[str, Figure]
    ratio: float | None
    heddle_failed: bool


@dataclass
class Table:
    title: str
    ratio_name: str = "Speed-up"
    high_ratio_is_good: bool = True
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print(f"{self.title}: {line(cells(row))}", file=sys.stderr)

    def compare(self, name: str, figures: Mapping[str, Figure], *, is_rate: bool = False) -> None:
        """Adds a row whose ratio sets the first figure, Heddle's, against the best of the rest."""
        ours, *others = figures.values()
        theirs = [figure for figure in others if not isinstance(figure, Failure)]
        ratio = None
        if theirs and not isinstance(ours, Failure):
            ratio = ours / max(theirs) if is_rate else min(theirs) / ours
        self.add(Row(name, figures, ratio, isinstance(ours, Failure)))

    def summary(self) -> str:
        ratios = {row.name: row.ratio for row in self.rows if row.ratio is not None}
        if not ratios:
            return "no row has a ratio."
        worst = (min if self.high_ratio_is_good else max)(ratios, key=ratios.__getitem__)
        return (
            f"geometric mean {geometric_mean(ratios.values()):.2f} over {len(ratios)} of "
            f"{len(self.rows)} rows; worst {ratios[worst]:.2f} (`{worst}`)."
        )

    def markdown(self) -> str:
        columns = [HEADINGS.get(name, name) for name in self.rows[0].figures] + [self.ratio_name]
        lines = [line(["", *columns]), line(["---"] + ["---:"] * len(columns))]
        lines += (line(cells(row)) for row in self.rows)
        summary = f"{self.ratio_name}: {self.summary()}"
        return "\n\n".join([f"### {self.title}", "\n".join(lines), summary]) + "\n"


def cells(row: Row) -> list[str]:
    ratio = "none" if row.ratio is None else f"{row.ratio:.2f}"
    return [f"`{row.name}`", *map(show, row.figures.values()), ratio]


def show(figure: Figure) -> str:
    if isinstance(figure, Failure):
        return str(figure)
    return f"{figure:.0f}" if figure >= 99.95 else f"{figure:#.3g}"


def line(texts: Iterable[str]) -> str:
    return f"| {' | '.join(texts)} |"


def publish(tables: Sequence[Table], path: Path) -> None:
    """Prints the tables, and saves them at `path` with the endings .md and .json."""
    text = "\n".join(table.markdown() for table in tables)
    print(text, flush=True)
    path.with_suffix(".md").write_text(text)
    path.with_suffix(".json").write_text(json.dumps([*map(asdict, tables)], indent=1, default=str))
    for table in tables:
        print(f"{table.title}: {table.summary()}", file=sys.stderr)
    print(f"Saved as {path}.md and .json", file=sys.stderr)
