// Shuffles. A constant mask folds to a choice of lanes.

#define PICK(s, lanes) x[mask.s % lanes]

#for T in types, U = unsigned(T), M in 2 4 8 16, N in 2 4 8 16
BUILTIN $T$N shuffle($T$M x, $U$N mask) { return ($T$N)(LANES_$N(PICK, $Mu)); }

BUILTIN $T$N shuffle2($T$M x, $T$M y, $U$N mask) {
    return (mask & ($U)$M) == ($U)0 ? shuffle(x, mask) : shuffle(y, mask);
}
#endfor
