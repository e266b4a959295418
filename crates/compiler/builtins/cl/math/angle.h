// Sines and cosines of angles that a few parts of pi can reduce.

// The angles below these are reduced accurately.
#define NEAR_ANGLE_float 0x1p17f
#define NEAR_ANGLE_double (__heddle_has_fma() ? 0x1p32 : 0x1p20)

#for T in float double, U = unsigned(T)
// x - n * unit * pi, where `unit` is a power of two. The first product cancels without error.
INLINE $T take_off_pi($T x, $T n, $T unit) {
    if (__heddle_has_fma()) {
#pragma unroll
        for (int i = 0; i < 3; i++)
            x = mul_add(n, -unit * PI_PARTS_$T[i], x);
        return x;
    }
    double rest = x;
#pragma unroll
    for (int i = 0; i < 4; i++)
        rest -= n * (unit * PI_SHORT_PARTS_double[i]);
    return rest;
}

// sin(r + n pi) for |r| up to pi / 2, where only the last bit of `n` counts. One polynomial over
// half a turn is cheaper than choosing between two, but its rounding errors could pass 1.
INLINE $T sine_of_half_turns($T r, $U n) {
    $T z = r * r;
    return negate_if_odd(within(r * mul_add(z, POLYNOMIAL(SINE_WIDE_$T, z), ($T)1), ($T)1), n);
}

INLINE $T near_sin($T x) {
    $T rounded = mul_add(x, INVERSE_PI_$T, ROUNDER_$T);
    return sine_of_half_turns(take_off_pi(x, rounded - ROUNDER_$T, ($T)1), as_$U(rounded));
}

// cos(x) is sin(x + pi / 2).
INLINE $T near_cos($T x) {
    $T rounded = mul_add(x, INVERSE_PI_$T, ($T)0.5) + ROUNDER_$T;
    $T r = take_off_pi(x, rounded - ROUNDER_$T - ($T)0.5, ($T)1);
    return sine_of_half_turns(r, as_$U(rounded));
}

// rest + quarters * pi / 2, with |rest| up to pi / 4. Only the last two bits of `quarters` count.
typedef struct {
    $T rest;
    $U quarters;
} Angle_$T;

INLINE Angle_$T near_angle($T x) {
    $T rounded = mul_add(x, 2 * INVERSE_PI_$T, ROUNDER_$T);
    return (Angle_$T){take_off_pi(x, rounded - ROUNDER_$T, ($T)0.5), as_$U(rounded)};
}

typedef struct {
    $T cosine, sine;
} Direction_$T;

INLINE Direction_$T direction_of(Angle_$T angle) {
    $T z = angle.rest * angle.rest;
    $T sine = angle.rest * mul_add(z, POLYNOMIAL(SINE_$T, z), ($T)1);
    $T cosine = mul_add(z, POLYNOMIAL(COSINE_$T, z), ($T)1);
    bool is_turned = angle.quarters & 1;
    $U halves = angle.quarters >> 1;
    return (Direction_$T){negate_if_odd(is_turned ? -sine : cosine, halves),
                          negate_if_odd(is_turned ? cosine : sine, halves)};
}

INLINE $T tangent_of(Angle_$T angle) {
    Direction_$T direction = direction_of((Angle_$T){angle.rest, angle.quarters & 1});
    return direction.sine / direction.cosine;
}
#endfor
