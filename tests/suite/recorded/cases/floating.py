"""Arithmetic on floating-point numbers of every size."""

from values import numbers

from . import Error, add, bits_of

ROUNDED = "<.rn|.rz|.rm|.rp>"

for t, flush, saturate in ("f32", "<|.ftz>", "<|.sat>"), ("f64", "", ""):
    add(f"<add|sub|mul><|.rn|.rz|.rm|.rp>{flush}{saturate}.{t} d, a, b", f"{t} {t} -> {t}")
    add(f"<fma|mad>{ROUNDED}{flush}{saturate}.{t} d, a, b, c", f"{t} {t} {t} -> {t}")
    add(f"div{ROUNDED}{flush}.{t} d, a, b", f"{t} {t} -> {t}")
    add(f"<rcp|sqrt>{ROUNDED}{flush}.{t} d, a", f"{t} -> {t}")
    add(f"<abs|neg>{flush}.{t} d, a", f"{t} -> {t}")
    add(f"<min|max>{flush}.{t} d, a, b", f"{t} {t} -> {t}")
    add(f"copysign.{t} d, a, b", f"{t} {t} -> {bits_of(t)}")
    add(f"testp.<finite|infinite|number|notanumber|normal|subnormal>.{t} d, a", f"{t} -> pred")

add("<min|max><|.ftz>.NaN.f32 d, a, b", "f32 f32 -> b32")
add("<add|mul|min|max>.f32 d, a, <0f80000000|0f00000000|1.5>", "f32 -> f32")
add(
    "mul.ftz.f32 t, a, b; <neg.f32 t, t|add.f32 t, t, 0f00000005|mov.b32 t, t>;"
    " <add|max>.ftz.f32 d, t, 0f80000009",
    "f32 f32 -> f32",
)
add(
    "cvt.sat.f32.f32 t, a; fma.rm.f32 d, t, <252.0, 12582913.0|-0.2, 1.0|1.5, 1.0|0.1, -1.0>",
    "f32 -> f32",
)
add("<add|sub|mul|div.rn>.ftz.f32 d, a, <0f80000000|1.0|-1.0|0.5|0f00000005>", "f32 -> f32")
add("fma.rn.ftz.f32 d, <a, 1.0|1.0, 0f00000005|0f80000000, 2.0>, <a|0f80000000>", "f32 -> f32")
add("add.f64 d, a, <0d3ff8000000000001|0.1|-2e3>", "f64 -> f64")

for t in "f16", "f16x2":
    add(f"<add|sub|mul><|.rn><|.ftz><|.sat>.{t} d, a, b", f"{t} {t} -> {t}")
    add(f"fma.rn<|.ftz><|.sat>.{t} d, a, b, c", f"{t} {t} {t} -> {t}")

for t in "f16", "f16x2", "bf16", "bf16x2":
    flush = "" if t.startswith("b") else "<|.ftz>"
    add(f"fma.rn{flush}.relu.{t} d, a, b, c", f"{t} {t} {t} -> {bits_of(t)}")
    add(f"<abs|neg>{flush}.{t} d, a", f"{t} -> {t}")
    add(f"<min|max>{flush}.{t} d, a, b", f"{t} {t} -> {t}")
    add(f"<min|max>{flush}.NaN.{t} d, a, b", f"{t} {t} -> {bits_of(t)}")

for t in "bf16", "bf16x2":
    add(f"fma.rn.{t} d, a, b, c", f"{t} {t} {t} -> {t}")


def ulps(count: float) -> Error:
    return Error(count * 2**-23, count * 2**-149)


def angles(low: float, high: float):
    return lambda a: not low < abs(numbers("f32", a)[0]) <= high


# The bounds are the manual's. Heddle's `rsqrt` rounds twice, and adds that error to the GPU's.
add("rcp.approx<|.ftz>.f32 d, a", "f32 -> f32", error=ulps(1))
add("sqrt.approx<|.ftz>.f32 d, a", "f32 -> f32", error=Error(2**-23))
add("rsqrt.approx<|.ftz>.f32 d, a", "f32 -> f32", error=Error(2**-22.9 + 2**-23))
add("ex2.approx<|.ftz>.f32 d, a", "f32 -> f32", error=ulps(2))
add("lg2.approx<|.ftz>.f32 d, a", "f32 -> f32", error=Error(2**-22, 2**-22))
add("tanh.approx.f32 d, a", "f32 -> f32", error=Error(2**-11))
add("div.<approx|full>.f32 d, a, b", "f32 f32 -> f32", error=ulps(2))
# A quotient that is all but the least normal number may be flushed or not.
add("div.<approx|full>.ftz.f32 d, a, b", "f32 f32 -> f32", error=Error(2**-22, 2**-126))
for limit, bound in (6.2832, 2**-20.5), (314.16, 2**-14.7):
    add(
        f"<sin|cos>.approx<|.ftz>.f32 d, a /* up to {limit} */",
        "f32 -> f32",
        error=Error(absolute=bound),
        where=angles(limit, 2.0**128),
    )
for t in "f16", "f16x2":
    add(f"ex2.approx.{t} d, a", f"{t} -> {t}", error=Error(2**-9.9, 2**-24))
    add(f"tanh.approx.{t} d, a", f"{t} -> {t}", error=Error(absolute=2**-10.987))

# The manual gives no bound for these. The first two have only 20 bits of fraction.
add("<rcp|rsqrt>.approx.ftz.f64 d, a", "f64 -> f64", error=Error(2**-19))
add("rsqrt.approx.f64 d, a", "f64 -> f64", error=Error(2**-51))
