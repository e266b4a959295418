// Where a work-item stands in its launch.

#include "machine.h"

#for R in tid ntid ctaid
#for X in x y z
uint read_$R_$X(void) NVVM("read.ptx.sreg.$R.$X");
#endfor

INLINE uint read_$R(uint axis) {
    return axis == 0 ? read_$R_x() : axis == 1 ? read_$R_y() : read_$R_z();
}
#endfor

// `first + count * size + rest`. It stays in 32 bits if it can, which is all that a register has.
INLINE ulong position(ulong first, uint count, uint size, uint rest) {
    if (!__heddle_has_narrow_ids()) return first + (ulong)count * size + rest;
    int narrow = (int)first + (int)count * (int)size + (int)rest;
    __builtin_assume(narrow >= 0);
    return narrow;
}

ulong __heddle_local_id(uint axis) { return read_tid(axis); }
ulong __heddle_local_size(uint axis) { return read_ntid(axis); }

ulong __heddle_group_id(uint axis) {
    return position(__heddle_starts_at_zero() ? 0 : LAUNCH.first_group[axis], read_ctaid(axis), 1, 0);
}

ulong __heddle_global_id(uint axis) {
    ulong first = __heddle_starts_at_zero() ? 0 : LAUNCH.first_item[axis];
    return position(first, read_ctaid(axis), read_ntid(axis), read_tid(axis));
}

#for Q in global_offset global_size group_count enqueued_local_size
ulong __heddle_$Q(uint axis) { return position(LAUNCH.$Q[axis], 0, 0, 0); }
#endfor

ulong __heddle_dimensions(uint axis) { return LAUNCH.dimensions; }
ulong __heddle_variables(void) { return LAUNCH.variables; }

// `private` is what the GPU's generic space is called until the spaces are renumbered.
#for A in global shared local
bool is_in_$A(const private void *pointer) NVVM("isspacep.$A");
#endfor

bool __heddle_is_global(const generic void *at) { return is_in_global((const private void *)at); }
bool __heddle_is_local(const generic void *at) { return is_in_shared((const private void *)at); }
bool __heddle_is_private(const generic void *at) { return is_in_local((const private void *)at); }
