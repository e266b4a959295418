#include "put.h"

TEST(operators) {
    int a = in[0], b = (in[1] & 0xfff) - 0x800 | 1;
    ulong wide = upsample(in[2], in[3]);
    float x = REAL(4), y = REAL(5);
    PUT(a / b); PUT(a % b); PUT((uint)a / b); PUT(wide % b); PUT(a >> b); PUT(wide << b);
    PUT(~a ^ -b); PUT((char)a); PUT((ushort)wide); PUT(a < b || x >= y); PUT(!(x < y));
    PUT(x / y - 1); PUT(-x); PUT(x * y + x); PUT((double)x); PUT((half)x); PUT((float)wide);
    PUT((int)(x * 100)); PUT(as_uchar4(x)); PUT(as_ulong((float2)(x, y)));
    int4 lanes = as_int4(vload4(0, in));
    PUT(lanes.wzxx > a); PUT(lanes < 0 ? lanes : b); PUT(lanes[b & 3]); PUT(any(lanes));
    lanes[a & 3] = 5;
    PUT(((int3)(lanes.xy, b) * a).zyxx);
    PUT((float8)((float4)(x, y, 1, 2) * x, (float2)y, 3, x));
}

static int collatz(uint n) {
    int steps = 0;
    for (; n > 1 && steps < 50; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}

TEST(control) {
    PUT(collatz(in[0] & 63));
    long sum = 1;
    for (int at = 0; at < 16; at++) {
        switch ((long)(in[at] & 7) << 32) {
        case 0: continue;
        case 1L << 32:
        case 2L << 32: sum += at;
        case 5L << 32: sum *= 3; break;
        case 6L << 32: if (at > 8) goto done;
        default: sum ^= in[at];
        }
    }
done:
    PUT(sum);
}

typedef struct { char tag; float3 place; short counts[3]; bool is_set; } Record;
typedef struct __attribute__((packed)) { char tag; long number; } Packed;
constant Record records[2] = {{1, {2, 3, 4}, {5, 6, 7}, true}, {8}};
constant short *constant last_count = &records[0].counts[2];

static __attribute__((noinline)) Record changed(Record record, int by) {
    record.counts[by % 3] += by;
    record.is_set = !record.is_set;
    return record;
}

TEST(aggregates) {
    Record first = records[id & 1], second = changed(first, id);
    PUT(first.counts[id % 3]); PUT(second.counts[id % 3]); PUT(second.place.z);
    PUT((int)second.is_set); PUT(*last_count);
    PUT(((const global Packed *)in)[1].number);
    int zeros[40] = {0}, table[5] = {9, 8, 7, 6, 5};
    zeros[in[0] % 40] = 3;
    PUT(zeros[in[1] % 40] + table[in[2] % 5]);
}

global uint counters[64] = {4, 3};
global uint *global second_counter = &counters[1];

static __attribute__((noinline)) uint describe(uint *pointer) {
    return *pointer * 8 + !to_global(pointer) * 4 + !to_local(pointer) * 2 + !to_private(pointer);
}

TEST(spaces) {
    uint own = in[0];
    shared[get_local_id(0)] = in[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint *pointers[] = {&own, shared + 31 - get_local_id(0), counters + id, second_counter};
    PUT(describe(pointers[id & 3]));
    PUT(get_fence(pointers[1 + id % 2]));
    PUT(pointers[2] - pointers[3]);
}

TEST(work_items) {
    for (uint axis = 0; axis < 2; axis++) {
        PUT(get_global_id(axis)); PUT(get_global_size(axis)); PUT(get_global_offset(axis));
        PUT(get_local_id(axis)); PUT(get_local_size(axis)); PUT(get_enqueued_local_size(axis));
        PUT(get_group_id(axis)); PUT(get_num_groups(axis));
    }
    PUT(get_work_dim()); PUT(get_global_linear_id()); PUT(get_local_linear_id());
}
