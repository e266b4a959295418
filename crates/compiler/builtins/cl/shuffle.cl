// Shuffles. A constant mask folds to a choice of lanes.

#define PICK(s, places) x[places.s]

#for T in types, U = unsigned(T), M in 2 4 8 16, N in 2 4 8 16
BUILTIN $T$N shuffle($T$M x, $U$N mask) {
    // With the places in one vector, LLVM finds the instructions that permute a register.
    $U$N places = mask & ($U)($M - 1);
    return ($T$N)(LANES_$N(PICK, places));
}

BUILTIN $T$N shuffle2($T$M x, $T$M y, $U$N mask) {
    return (mask & ($U)$M) == ($U)0 ? shuffle(x, mask) : shuffle(y, mask);
}
#endfor
