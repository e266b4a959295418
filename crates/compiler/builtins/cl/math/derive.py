"""Derives the constants and polynomials of the math library, and writes `coefficients.h`.

Run it with no arguments; it needs mpmath. Each polynomial is the one with the least worst weighted
error on its interval, found by Remez's exchange algorithm.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import fill

from mpmath import mp, mpf

mp.prec = 256

Function = Callable[[mpf], mpf]

GRID_POINTS = 600
EXCHANGES = 12


@dataclass(frozen=True)
class Format:
    name: str
    digits: int
    exponent_bits: int
    suffix: str

    def round(self, value: mpf) -> mpf:
        with mp.workprec(self.digits):
            return +value

    def literal(self, value: mpf) -> str:
        significand, exponent = float(self.round(value)).hex().split("p")
        return f"{significand.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Format("float", 24, 8, "f")
DOUBLE = Format("double", 53, 11, "")


@dataclass(frozen=True)
class Fit:
    """Asks for a polynomial, or a quotient of two, that is near `target` on an interval."""

    name: str
    meaning: str
    target: Function
    interval: tuple[mpf, mpf]
    # What an error in `target` does to the result of the builtin, relative to that result.
    weight: Function
    terms: int
    # Those of the denominator, after its leading 1.
    lower_terms: int = 0


def evaluate(coefficients: Sequence[mpf], x: mpf) -> mpf:
    return mp.polyval(coefficients[::-1], x)


def remez(fit: Fit, form: Format) -> tuple[list[mpf], list[mpf], mpf]:
    """Gives the numerator and denominator, rounded and lowest power first, and the worst error."""
    low, high = fit.interval
    angles = ((i + mpf(0.5)) / GRID_POINTS for i in range(GRID_POINTS))
    grid = [low + (high - low) * (1 - mp.cospi(angle)) / 2 for angle in angles]
    samples = [(x, fit.target(x), abs(fit.weight(x))) for x in grid]

    def errors(upper: Sequence[mpf], lower: Sequence[mpf]) -> list[mpf]:
        return [w * (evaluate(upper, x) / evaluate(lower, x) - y) for x, y, w in samples]

    count = fit.terms + fit.lower_terms + 1
    nodes = [(2 * i + 1) * GRID_POINTS // (2 * count) for i in range(count)]
    upper, lower = [mpf(0)], [mpf(1)]
    for _ in range(EXCHANGES):
        # Make the error equal in size and alternating in sign at the nodes.
        rows = [
            [x**k for k in range(fit.terms)]
            + [-y * x ** (k + 1) for k in range(fit.lower_terms)]
            + [(-1) ** i * evaluate(lower, x) / w]
            for i, (x, y, w) in enumerate(samples[node] for node in nodes)
        ]
        solution = list(mp.lu_solve(rows, [samples[node][1] for node in nodes]))
        upper, lower = solution[: fit.terms], [mpf(1), *solution[fit.terms : -1]]
        nodes = peaks(errors(upper, lower), count)

    # The second coefficient and those after it make up for most of the rounding of the first.
    lost = upper[0] - form.round(upper[0])
    near = [samples[node] for node in nodes]
    rows = [[w * x**k for k in range(1, fit.terms)] for x, _, w in near]
    amends = [0, *mp.qr_solve(rows, [w * lost for _, _, w in near])[0]]
    upper = [form.round(c + change) for c, change in zip(upper, amends, strict=True)]
    lower = [form.round(c) for c in lower]
    return upper, lower, max(abs(error) for error in errors(upper, lower))


def peaks(errors: Sequence[mpf], count: int) -> list[int]:
    """Gives the places of `count` neighbouring extremes, which alternate in sign."""
    runs = groupby(range(len(errors)), key=lambda i: errors[i] > 0)
    places = [max(run, key=lambda i: abs(errors[i])) for _, run in runs]
    while len(places) > count:
        places.pop(0 if abs(errors[places[0]]) < abs(errors[places[-1]]) else -1)
    return places


def odd_fit(name: str, meaning: str, function: Function, reach: mpf, terms: int) -> Fit:
    """Fits P in `function(x) = slope x + x^3 P(x^2)`."""
    slope = mp.nint(mp.diff(function, 0))

    def ratio(z: mpf) -> mpf:
        return function(mp.sqrt(z)) / mp.sqrt(z)

    interval = (mpf(0), reach**2)
    return Fit(
        name, meaning, lambda z: (ratio(z) - slope) / z, interval, lambda z: z / ratio(z), terms
    )


def exponential_fit(name: str, base: mpf, terms: int) -> Fit:
    reach = mp.log(2, base) * mpf(0.5005)
    return Fit(
        name.upper(),
        f"{name}(r) = 1 + r P(r)",
        lambda r: (base**r - 1) / r,
        (-reach, reach),
        # A unit in the last place is twice as large above 1 as below.
        lambda r: r if r < 0 else r / 2,
        terms,
    )


def exponential_fits(single: bool) -> Iterator[Fit]:
    for name, base in (("exp", mp.e), ("exp2", mpf(2))):
        yield exponential_fit(name, base, 5 if single else 11)
    # Programs write its arguments in decimal, so their rounding already takes up most of the bound.
    yield exponential_fit("exp10", mpf(10), 6 if single else 11)
    reach = mp.ln2 * mpf(0.5005)
    yield Fit(
        "EXPM1",
        "expm1(r) = r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        (-reach, reach),
        lambda r: r**2 / mp.expm1(r),
        5 if single else 11,
    )


def logarithm_fits(single: bool) -> Iterator[Fit]:
    reach = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)
    meaning = "log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)"
    odd = odd_fit("LOG_ODD", meaning, lambda s: 2 * mp.atanh(s), reach, 3 if single else 7)
    yield odd
    if single:
        yield Fit(
            "LOG",
            "log(1 + f) = f + f^2 P(f)",
            lambda f: (mp.log1p(f) - f) / f**2,
            (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
            lambda f: f**2 / mp.log1p(f),
            8,
        )
    else:
        yield Fit(
            "LOG_FIFTH",
            "log((1 + s) / (1 - s)) = 2 s + 2/3 s^3 + s^5 P(s^2)",
            lambda z: (odd.target(z) - mpf(2) / 3) / z,
            odd.interval,
            lambda z: z**2 / 2,
            7,
        )


def trigonometric_fits(single: bool) -> Iterator[Fit]:
    # Rounding can make the multiple of pi that is taken off an angle not quite the nearest.
    slack = mpf(0.018 if single else 1e-5)
    sine = "sin(r) = r + r^3 P(r^2)"
    yield odd_fit("SINE_WIDE", sine, mp.sin, mp.pi / 2 + slack, 4 if single else 8)
    yield odd_fit("SINE", sine, mp.sin, mp.pi / 4 + slack, 3 if single else 6)
    yield Fit(
        "COSINE",
        "cos(r) = 1 + r^2 P(r^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        (mpf(0), (mp.pi / 4 + slack) ** 2),
        lambda z: z / mp.cos(mp.sqrt(z)),
        3 if single else 6,
    )
    yield odd_fit("ASIN", "asin(x) = x + x^3 P(x^2)", mp.asin, mpf(0.5), 5 if single else 12)
    yield odd_fit("ATAN", "atan(x) = x + x^3 P(x^2)", mp.atan, mpf(1), 7 if single else 20)


def error_function_fits(single: bool) -> Iterator[Fit]:
    def ratio(z: mpf) -> mpf:
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z)

    def scaled(t: mpf) -> mpf:
        x = 3 * t / (1 - t)
        return mp.erfc(x) * mp.exp(x**2) * (1 + 2 * x)

    if single:
        meaning = "erf(x) = x P(x^2) / Q(x^2)"
        yield Fit("ERF", meaning, ratio, (mpf(0), mpf(16)), lambda z: 1 / ratio(z), 6, 5)
    else:
        yield Fit("ERF", "erf(x) = x P(x^2)", ratio, (mpf(0), mpf(1)), lambda z: 1 / ratio(z), 12)
    underflow = mpf(10.1 if single else 27.3)
    yield Fit(
        "ERFC",
        "erfc(x) = exp(-x^2) (1 + t P(t - 1/2)) / (1 + 2 x), where t = x / (x + 3)",
        lambda u: (scaled(u + 0.5) - 1) / (u + 0.5),
        (mpf(-0.5), underflow / (underflow + 3) - 0.5),
        lambda u: (u + 0.5) / scaled(u + 0.5),
        8 if single else 21,
    )


def gamma_fits(single: bool) -> Iterator[Fit]:
    def correction(z: mpf) -> mpf:
        x = 1 / mp.sqrt(z)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    yield Fit(
        "GAMMA",
        "1 / gamma(1 + f) = 1 + f P(f)",
        lambda f: (mp.rgamma(1 + f) - 1) / f,
        (mpf(-0.5), mpf(0.5)),
        lambda _: mpf(1),
        8 if single else 16,
    )
    yield Fit(
        "STIRLING",
        "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        correction,
        (mpf(0), mpf(1) / 64),
        mp.sqrt,
        2 if single else 6,
    )


def parts(value: mpf, widths: Sequence[int]) -> list[mpf]:
    """Cuts a positive number into positive parts of so many bits each, and the rest."""
    if not widths:
        return [value]
    head = mp.fadd(value, 0, prec=widths[0], rounding="d")
    return [head, *parts(value - head, widths[1:])]


def array(kind: str, name: str, literals: Sequence[str]) -> str:
    indent = " " * 4
    body = fill(", ".join(literals) + ",", 100, initial_indent=indent, subsequent_indent=indent)
    return f"TABLE {kind} {name}[] = {{\n{body}\n}};"


def table(form: Format, name: str, values: Sequence[mpf]) -> str:
    return array(form.name, f"{name}_{form.name}", [form.literal(value) for value in values])


def constants(form: Format) -> Iterator[str]:
    whole = {
        "PI": mp.pi,
        "INVERSE_PI": 1 / mp.pi,
        "LN_2": mp.ln2,
        "LOG2_E": 1 / mp.ln2,
        "LOG2_10": mp.log(10, 2),
        "LOG10_E": 1 / mp.ln10,
        "SQRT_HALF": mp.sqrt(0.5),
        "SQRT_TWO_PI": mp.sqrt(2 * mp.pi),
        "LOG_SQRT_TWO_PI": mp.log(2 * mp.pi) / 2,
    }
    yield "\n".join(f"#define {n}_{form.name} {form.literal(v)}" for n, v in whole.items())

    short = [form.digits - form.exponent_bits - 1]
    yield "// The first part is short, so that its product with any exponent is exact."
    yield table(form, "LN_2_PARTS", parts(mp.ln2, short))
    yield table(form, "LOG10_2_PARTS", parts(mp.log10(2), short))
    yield "// Every part is positive, so that taking off zero times each keeps the sign of a zero."
    yield table(form, "PI_PARTS", parts(mp.pi, [form.digits] * 2))
    if form is DOUBLE:
        yield table(form, "PI_SHORT_PARTS", parts(mp.pi, [33] * 3))
        yield table(form, "TWO_THIRDS_PARTS", parts(mpf(2) / 3, [form.digits]))


def polynomials(form: Format) -> Iterator[str]:
    families = (
        exponential_fits,
        logarithm_fits,
        trigonometric_fits,
        error_function_fits,
        gamma_fits,
    )
    for fit in (fit for family in families for fit in family(form is FLOAT)):
        upper, lower, error = remez(fit, form)
        low, high = (float(end) for end in fit.interval)
        accuracy = f"For [{low:.4g}, {high:.4g}]; the error is 2^{float(mp.log(error, 2)):.1f}."
        yield f"\n// {fit.meaning}\n// {accuracy}"
        yield table(form, fit.name, upper)
        if fit.lower_terms:
            yield table(form, f"{fit.name}_DENOMINATOR", lower)


def turns_per_radian() -> Iterator[str]:
    # A zero word for each 32 bits that a double's significand has below the point, then enough
    # to reach 192 bits past the last place of the largest double.
    leading, count = 2, 40
    with mp.workprec(32 * (count + 2)):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 32 * (count - leading)))
    words = [f"0x{bits >> 32 * i & 0xFFFFFFFF:08x}" for i in reversed(range(count))]
    yield f"// The bits of 1 / (2 pi), from {32 * leading} places before the point."
    yield array("uint", "TURNS_PER_RADIAN", words)


def main() -> None:
    lines = ["// Written by derive.py; do not edit. Polynomials start with their lowest power.", ""]
    lines += ["#define TABLE static constant __attribute__((unused))", ""]
    for form in (FLOAT, DOUBLE):
        lines += [*constants(form), *polynomials(form), ""]
    lines += turns_per_radian()
    Path(__file__).with_name("coefficients.h").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
