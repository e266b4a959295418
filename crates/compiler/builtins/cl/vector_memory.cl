// Vector loads and stores. None counts on more than the alignment of one element.

#include "generic.h"

#for T in types
#for N in 2 4 8 16
typedef $T$N __attribute__((aligned(sizeof($T)))) Loose_$T$N;

#for A in readable
BUILTIN $T$N vload$N(size_t index, const $A $T *from) {
    return ((const $A Loose_$T$N *)from)[index];
}
#endfor

#for A in writable
BUILTIN void vstore$N($T$N x, size_t index, $A $T *to) { (($A Loose_$T$N *)to)[index] = x; }
#endfor
#endfor

// Clang would touch a fourth element.
#for A in readable
BUILTIN $T3 vload3(size_t index, const $A $T *from) {
    from += 3 * index;
    return ($T3)(from[0], from[1], from[2]);
}
#endfor

#for A in writable
BUILTIN void vstore3($T3 x, size_t index, $A $T *to) {
    to += 3 * index;
    to[0] = x.x;
    to[1] = x.y;
    to[2] = x.z;
}
#endfor
#endfor

// The `a` forms step over three halves as if they were four.
#for A in readable
BUILTIN float vload_half(size_t index, const $A half *from) { return from[index]; }

#for N in vectors
BUILTIN float$N vload_half$N(size_t index, const $A half *from) {
    return CAST$N(float, vload$N(index, from));
}

BUILTIN float$N vloada_half$N(size_t index, const $A half *from) {
    return CAST$N(float, vload$N(0, from + index * vec_step(half$N)));
}
#endfor
#endfor

#for T in float double, A in writable, R in roundings
BUILTIN void vstore_half$R($T x, size_t index, $A half *to) { to[index] = convert_half$R(x); }

#for N in vectors
BUILTIN void vstore_half$N$R($T$N x, size_t index, $A half *to) {
    vstore$N(convert_half$N$R(x), index, to);
}

BUILTIN void vstorea_half$N$R($T$N x, size_t index, $A half *to) {
    vstore$N(convert_half$N$R(x), 0, to + index * vec_step(half$N));
}
#endfor
#endfor
