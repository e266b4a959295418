"""Branches and the stack. The CUDA C kernels cover calls."""

from . import add

add(
    "mov.b32 d, a; @<c|!c> bra over; mov.b32 d, b; over: bra.uni end; end: not.b32 d, d",
    "b32 b32 pred -> b32",
)
add(
    "mov.b32 t, a; again: mad.lo.u32 d, d, 3, row; sub.s32 t, t, 1; setp.ge.s32 p, t, 0;"
    " @p bra again",
    "few -> b32",
)
add(
    "targets: .branchtargets one, two, end, one; brx.idx a, targets; one: add.u32 d, d, 1;"
    " two: add.u32 d, d, 2; end: add.u32 d, d, 4",
    "few -> b32",
)
add(
    ".reg .b64 top, size; stacksave.u64 top; mad.wide.u32 size, a, 4, 4; alloca.u64 u, size, 16;"
    " mad.wide.u32 size, a, 4, u; st.local.u32 [size], row; alloca.u64 u, 8; st.local.u64 [u], 0;"
    " ld.local.u32 d, [size]; stackrestore.u64 top",
    "few -> b32",
)
