"""Draws docs/speed.svg from what a whole run of `cargo xtask bench kernels` saved."""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
RUN_TIMES = ": run (ms)"

# A page's theme cannot reach into an image, so these colours have contrast on white and on black.
INK, FASTER, SLOWER = "#767d86", "#2f81f7", "#d9640d"
PANEL, LABELS, BARS, ROW, TOP = 300, 125, 130, 17, 68


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{content}</text>'


def panel(title: str, ratios: dict[str, float], low: float, high: float) -> Iterator[str]:
    """One bar a kernel, from the line where Heddle and the peer are level."""

    def place(ratio: float) -> float:
        return LABELS + BARS * math.log(ratio / low) / math.log(high / low)

    heading = f"{title.replace('_', ' ')}: {geometric_mean(ratios.values()):.1f}× (geometric mean)"
    yield text(8, TOP - 14, heading, 'font-weight="bold"')
    for index, name in enumerate(sorted(ratios, key=ratios.__getitem__, reverse=True)):
        ratio, y = ratios[name], TOP + index * ROW
        left, right = sorted((place(1), place(ratio)))
        colour = FASTER if ratio >= 1 else SLOWER
        yield text(LABELS - 6, y + 11, name, 'text-anchor="end"')
        yield f'<path d="M{left:.1f} {y + 1}H{right:.1f}v12H{left:.1f}z" fill="{colour}"/>'
        yield text(right + 4, y + 11, f"{ratio:.{1 if ratio >= 1 else 2}f}×")
    yield f'<path d="M{place(1):.1f} {TOP - 3}v{len(ratios) * ROW + 3}" stroke="{INK}"/>'


def chart(sets: dict[str, dict[str, float]]) -> Iterator[str]:
    ratios = [ratio for kernels in sets.values() for ratio in kernels.values()]
    width, height = max(len(sets), 2) * PANEL, TOP + max(map(len, sets.values())) * ROW + 8
    title = "Kernel speed-up over the faster of PoCL and Intel's CPU runtime (log scale)"
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    yield f"<title>{title}</title>"
    yield text(8, 22, title, 'font-size="15"')
    for index, (name, kernels) in enumerate(sets.items()):
        yield f'<g transform="translate({index * PANEL})">'
        yield from panel(name, kernels, min(*ratios, 1), max(*ratios, 2))
        yield "</g>"
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "target/bench/kernels.json")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/speed.svg")
    options = parser.parse_args()
    if not options.results.is_file():
        parser.error(f"there is no {options.results}; run `cargo xtask bench kernels` first")
    sets = {}
    for table in json.loads(options.results.read_text()):
        if table["title"].endswith(RUN_TIMES):
            ratios = {row["name"]: row["ratio"] for row in table["rows"]}
            if missing := [name for name, ratio in ratios.items() if ratio is None]:
                parser.error(f"there is no speed-up to draw for {', '.join(missing)}")
            sets[table["title"].removesuffix(RUN_TIMES)] = ratios
    if not sets:
        parser.error(f"{options.results} has no kernels' run times")
    options.output.write_text("\n".join(chart(sets)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
