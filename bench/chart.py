"""Draws docs/speed.svg from what a whole run of `cargo xtask bench kernels` saved."""

import argparse
import itertools
import json
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
RUN_TIMES = ": run (ms)"

# A page's theme cannot reach into an image, so these colours have contrast on white and on black.
INK, FASTER, SLOWER = "#767d86", "#2f81f7", "#d9640d"
WIDTH, LEFT, RIGHT, TOP, BAND, RADIUS = 860, 190, 830, 44, 78, 3
LOWEST, HIGHEST = 0.5, 200


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{content}</text>'


def place(ratio: float) -> float:
    ratio = min(max(ratio, LOWEST), HIGHEST)
    return LEFT + (RIGHT - LEFT) * math.log(ratio / LOWEST, HIGHEST / LOWEST)


def dots(ratios: dict[str, float], middle: float) -> Iterator[str]:
    """One a kernel, each as near the middle line as it fits."""
    taken: list[tuple[float, float]] = []
    for name in sorted(ratios, key=ratios.__getitem__):
        x, colour = place(ratios[name]), FASTER if ratios[name] >= 1 else SLOWER
        heights = (middle + side * step for step in itertools.count() for side in (-1, 1))
        y = next(y for y in heights if all(math.dist((x, y), it) > 2 * RADIUS for it in taken))
        taken.append((x, y))
        label = f"<title>{name}: {ratios[name]:.2f}×</title>"
        yield f'<circle cx="{x:.1f}" cy="{y:.0f}" r="{RADIUS}" fill="{colour}">{label}</circle>'


def band(title: str, ratios: dict[str, float], middle: float) -> Iterator[str]:
    mean = geometric_mean(ratios.values())
    yield text(8, middle - 3, f"{title.replace('_', ' ')}: {mean:.1f}×", 'font-weight="bold"')
    yield text(8, middle + 13, f"geometric mean of {len(ratios)}")
    yield f'<path d="M{place(mean):.1f} {middle - 26}v52" stroke="{INK}" stroke-width="2"/>'
    yield from dots(ratios, middle)


def chart(sets: dict[str, dict[str, float]]) -> Iterator[str]:
    bottom = TOP + len(sets) * BAND
    title = "Each kernel's speed-up over the faster of PoCL and Intel's CPU runtime"
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 26}" '
        f'viewBox="0 0 {WIDTH} {bottom + 26}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    yield f"<title>{title}</title>"
    yield text(8, 22, title, 'font-size="15"')
    for power in range(int(math.log2(LOWEST)), int(math.log2(HIGHEST)) + 1):
        x, opacity = place(2**power), 0.2 if power else 1
        yield f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{INK}" opacity="{opacity}"/>'
        yield text(x, bottom + 16, f"{2**power}×", 'text-anchor="middle"')
    for index, (name, kernels) in enumerate(sets.items()):
        yield from band(name, kernels, TOP + (index + 0.5) * BAND)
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
