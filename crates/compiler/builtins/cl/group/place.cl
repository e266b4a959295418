// Where a work-item stands among the sub-groups of its work-group.

#include "lanes.h"

#define ITEMS(size) ((uint)(size(0) * size(1) * size(2)))

BUILTIN uint get_max_sub_group_size(void) { return CAPACITY; }
BUILTIN uint get_sub_group_local_id(void) { return LANE; }
BUILTIN uint get_sub_group_id(void) { return SUB_GROUP; }

BUILTIN uint get_num_sub_groups(void) { return (ITEMS(get_local_size) + CAPACITY - 1) / CAPACITY; }

BUILTIN uint get_enqueued_num_sub_groups(void) {
    return (ITEMS(get_enqueued_local_size) + CAPACITY - 1) / CAPACITY;
}

// In this form it becomes a constant when the group is known to divide evenly.
BUILTIN uint get_sub_group_size(void) {
    uint full = ITEMS(get_local_size) / CAPACITY, rest = ITEMS(get_local_size) % CAPACITY;
    return rest != 0 && SUB_GROUP == full ? rest : CAPACITY;
}
