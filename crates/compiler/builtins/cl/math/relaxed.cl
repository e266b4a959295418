// The half_ and native_ forms. Programs expect of them nearly full accuracy on ordinary arguments,
// as GPUs give, so they differ from the full functions only where that saves much.
#include "real.h"
#include "angle.h"

#for P in half native
#for F in exp exp2 exp10 log log2 log10 sqrt rsqrt tan
BUILTIN float $P_$F(float x) { return $F(x); }
#endfor

// Huge angles are outside the range of these forms, and give some value from -1 to 1.
BUILTIN float $P_sin(float x) { return near_sin(x); }
BUILTIN float $P_cos(float x) { return near_cos(x); }

BUILTIN float $P_recip(float x) { return 1 / x; }
BUILTIN float $P_divide(float x, float y) { return x / y; }

// This has the special cases of powr, and an error that grows with the result's exponent.
BUILTIN float $P_powr(float x, float y) { return exp2(y * log2(x)); }

#for F in exp exp2 exp10 log log2 log10 sqrt rsqrt sin cos tan recip
VECTORIZE_1(float, $P_$F, float)
#endfor
VECTORIZE_2(float, $P_divide, float, float)
VECTORIZE_2(float, $P_powr, float, float)
#endfor
