"""What PTX allows, though compilers seldom or never write it."""

import ctypes as c
import unittest
from array import array

from driver import Device, Refused

THREADS = 128
DEVICE = Device()


def run(body, declarations="", a=0, b=0):
    """Runs one block. `t` is the thread, `a` and `b` are arguments, and the result is left in `r`."""
    module = DEVICE.load(f""".version 8.0 .target sm_80 .address_size 64 {declarations}
        .entry k(.param .u64 first, .param .u64 second, .param .u64 results) {{
            .reg .pred p; .reg .b16 h; .reg .b32 t, r, i, j; .reg .b64 a, b, u, v, out;
            ld.param.u64 a, [first]; ld.param.u64 b, [second]; ld.param.u64 out, [results];
            mov.u32 t, %tid.x; mad.wide.u32 out, t, 4, out; mov.u32 r, 0;
            {body}
            st.global.u32 [out], r;
        }}""")
    results = DEVICE.upload(bytes(4 * THREADS))
    arguments = [c.c_uint64(a), c.c_uint64(b), results]
    DEVICE.run(DEVICE.kernel(module, "k"), [1], [THREADS], arguments)
    return list(array("I", DEVICE.download(results, 4 * THREADS)))


def each(function):
    return [function(t) for t in range(THREADS)]


def squares():
    return DEVICE.upload(array("I", each(lambda t: t * t)).tobytes()).value


class Running(unittest.TestCase):
    def test_an_offset_may_lead_from_one_allocation_into_another(self):
        # The distance travels through memory as an index, as in a batch of strided matrices.
        first, second = squares(), squares()
        distance = DEVICE.upload(array("q", [(second - first) // 4]).tobytes()).value
        body = f"""mad.wide.u32 a, t, 4, a; mad.wide.u32 b, t, 4, b; ld.global.u32 i, [b];
            ld.global.u64 u, [{distance}]; mad.lo.s64 a, u, 4, a; st.global.u32 [a], 7;
            ld.global.u32 j, [b]; add.u32 r, i, j;"""
        self.assertEqual(run(body, a=first, b=second), each(lambda t: t * t + 7))

    def test_a_base_may_lie_far_from_the_memory_that_is_used(self):
        body = """mul.lo.u32 i, t, t; rem.u32 i, i, 101; add.u32 i, i, 0x7f000000;
            mad.wide.u32 a, i, 4, a; ld.global.u32 r, [a];"""
        self.assertEqual(
            run(body, a=squares() - 4 * 0x7F000000), each(lambda t: (t * t % 101) ** 2)
        )

    def test_an_address_may_be_taken_apart_and_put_together(self):
        body = """.local .u32 own[4]; st.local.u32 own[2], 1; cvta.local.u64 u, own;
            mov.b64 {i, j}, u; mov.b64 v, {i, j}; add.u64 v, a, v; st.u32 [v], t;
            ld.local.u32 r, own[2];"""
        self.assertEqual(run(body, a=8), each(lambda t: t))

    def test_32_bits_can_hold_a_local_or_constant_address(self):
        body = """.local .u32 own[5]; mov.u32 i, own; mov.u32 j, primes;
            again: ld.const.u32 r, [j]; mul.lo.u32 r, r, t; st.local.u32 [i], r;
            add.u32 i, i, 4; add.u32 j, j, 4; mov.u32 r, own+20; setp.ne.u32 p, i, r; @p bra again;
            rem.u32 i, t, 5; ld.local.u32 r, own[i];"""
        results = run(body, ".const .u32 primes[] = {2, 3, 5, 7, 11};")
        self.assertEqual(results, each(lambda t: t * [2, 3, 5, 7, 11][t % 5]))

    def test_a_shared_address_may_wrap_and_travel_through_memory(self):
        body = """.shared .u32 cells[128], kept[128]; mov.u32 i, cells; mad.lo.u32 i, t, 4, i;
            sub.u32 i, i, 4096; st.shared.u32 [i+4096], t; st.shared.u32 kept[t], i; bar.sync 0;
            xor.b32 j, t, 127; ld.shared.u32 i, kept[j]; ld.shared.u32 r, [i+4096];"""
        self.assertEqual(run(body), each(lambda t: 127 - t))

    def test_initializers_hold_addresses_even_byte_by_byte(self):
        masks = ", ".join(f"{0xFF << 8 * byte:#x}(generic(table)+4)" for byte in range(8))
        declarations = f""".const .u32 table[2][2] = {{{{1, 20}}, {{300}}}};
            .global .u64 whole = generic(table)+8; .global .u8 packed[9] = {{0, {masks}}};"""
        reads = "".join(
            f"ld.global.u8 v, [packed+{at}]; shl.b64 u, u, 8; or.b64 u, u, v;"
            for at in range(8, 0, -1)
        )
        body = f"""mov.u64 u, 0; {reads} ld.u32 i, [u]; ld.global.u64 v, [whole]; ld.u32 j, [v];
            add.u32 r, i, j; isspacep.const p, v; @p add.u32 r, r, 4000;
            isspacep.const p, out; @p mov.u32 r, 0;"""
        self.assertEqual(run(body, declarations), [4320] * THREADS)

    def test_threads_may_meet_at_different_barrier_instructions(self):
        body = """.shared .u32 cells[128]; xor.b32 j, t, 33; and.b32 i, t, 1; setp.eq.u32 p, i, 0;
            @p bra even;
            st.shared.u32 cells[t], t; barrier.sync 0; ld.shared.u32 r, cells[j]; bra done;
            even: add.u32 i, t, 1000; st.shared.u32 cells[t], i; barrier.sync 0;
            ld.shared.u32 r, cells[j]; add.u32 r, r, 1; done:"""
        self.assertEqual(run(body), each(lambda t: (t ^ 33) + (1000 if t % 2 else 1)))

    def test_threads_may_meet_at_one_shuffle_in_different_rounds(self):
        body = """cvt.u32.u64 j, a; mov.u32 i, 0; mul.lo.u32 r, t, t; .reg .b32 turn; and.b32 turn, t, 1;
            again: setp.ne.u32 p, i, turn; @p bra skip; shfl.sync.bfly.b32 r, r, 1, 31, -1;
            skip: add.u32 i, i, 1; setp.lt.u32 p, i, j; @p bra again;"""
        self.assertEqual(run(body, a=2), each(lambda t: (t ^ 1) ** 2))

    def test_a_warp_stays_in_step_on_volatile_shared_memory(self):
        steps = "".join(
            f"ld.volatile.shared.u32 j, [i+{4 * distance}]; add.u32 r, r, j;"
            "st.volatile.shared.u32 [i], r;"
            for distance in (32, 16, 8, 4, 2, 1)
        )
        body = f""".shared .u32 cells[128]; mov.u32 i, cells; mad.lo.u32 i, t, 4, i;
            st.shared.u32 [i], t; bar.sync 0; setp.ge.u32 p, t, 32; @p bra done;
            mov.u32 r, t; {steps} done: bar.sync 0; ld.shared.u32 r, [cells];"""
        self.assertEqual(run(body), [sum(range(64))] * THREADS)

    def test_a_fence_makes_a_plain_load_a_wait(self):
        body = """.shared .u32 flag; st.shared.u32 [flag], 0; bar.sync 0;
            setp.eq.u32 p, t, 127; @p bra raise;
            again: membar.cta; ld.shared.u32 r, [flag]; setp.eq.u32 p, r, 0; @p bra again; bra done;
            raise: mov.u32 r, 9; st.shared.u32 [flag], r; done:"""
        self.assertEqual(run(body), [9] * THREADS)

    def test_a_thread_may_exit_deep_in_a_recursion(self):
        declarations = """.func (.reg .b32 depth) descend(.reg .b32 n) {
            .reg .pred p; setp.eq.u32 p, n, 1; @p exit; mov.u32 depth, 0;
            setp.eq.u32 p, n, 0; @p ret;
            sub.u32 n, n, 2; call (depth), descend, (n); add.u32 depth, depth, 1; }"""
        body = "call (i), descend, (t); bar.red.popc.u32 j, 0, 1; mad.lo.u32 r, j, 1000, i;"
        self.assertEqual(run(body, declarations), each(lambda t: 0 if t % 2 else 64000 + t // 2))

    def test_a_recursive_function_may_use_volatile_memory(self):
        declarations = """.func count(.reg .b64 at, .reg .b32 n) {
            .reg .pred p; .reg .b32 x; setp.eq.u32 p, n, 0; @p ret;
            sub.u32 n, n, 1; call count, (at, n);
            ld.volatile.u32 x, [at]; add.u32 x, x, 2; st.volatile.u32 [at], x; }"""
        body = "call count, (out, t); ld.global.u32 r, [out];"
        self.assertEqual(run(body, declarations), each(lambda t: 2 * t))

    def test_a_barrier_that_counts_the_whole_block_skips_warps_that_have_ended(self):
        body = """.shared .u32 cells[64]; setp.ge.u32 p, t, 64; @p exit; st.shared.u32 cells[t], t;
            bar.sync 1, 128; xor.b32 j, t, 63; ld.shared.u32 r, cells[j];"""
        self.assertEqual(run(body), each(lambda t: max(63 - t, 0)))

    def test_a_thread_that_sleeps_reads_memory_anew(self):
        body = """setp.eq.u32 p, t, 40; @p st.global.cg.u32 [a], 5;
            again: nanosleep.u32 10; ld.global.cg.u32 r, [a]; setp.eq.u32 p, r, 0; @p bra again;"""
        self.assertEqual(run(body, a=squares()), [5] * THREADS)

    def test_a_table_may_list_the_targets_of_a_call(self):
        declarations = """.shared .u32 cells[128];
            .func (.reg .b32 y) twice(.reg .u32 x) { shl.b32 y, x, 1; }
            .func (.reg .f32 y) stored(.reg .s32 x) { ld.shared.f32 y, cells[x]; }
            .global .u64 table[2] = {twice, stored};"""
        body = """.shared .u32 own[128]; add.u32 i, t, 500; st.shared.u32 cells[t], i;
            st.shared.u32 own[t], 0; and.b32 i, t, 1; ld.global.u64 u, table[i];
            call (r), u, (t), table;"""
        self.assertEqual(run(body, declarations), each(lambda t: t + 500 if t % 2 else 2 * t))

    def test_sums_of_brain_floats_round_to_even(self):
        # 256 + 1 is a tie, and so stays 256. 258 + 1 goes on to 260.
        body = """.shared .b32 pairs[128]; st.shared.b32 pairs[t], 0x43814380;
            mov.b32 i, 0x3f803f80; red.shared.add.noftz.bf16x2 pairs[t], i;
            ld.shared.b32 r, pairs[t];"""
        self.assertEqual(run(body), [0x43824380] * THREADS)

    def test_a_thread_can_wait_for_the_clock(self):
        body = """mov.u64 u, %globaltimer; again: nanosleep.u32 100; mov.u64 v, %globaltimer;
            sub.u64 v, v, u; setp.lt.u64 p, v, 20000; @p bra again; cvt.u32.u64 r, v;"""
        self.assertGreaterEqual(min(run(body)), 20000)


class Trapping(unittest.TestCase):
    def test_alloca_has_a_limit(self):
        body = "alloca.u64 u, a; add.u64 u, u, a; st.local.u32 [u+-4], t; ld.local.u32 r, [u+-4];"
        self.assertEqual(run(body, a=8192), each(lambda t: t))
        with self.assertRaisesRegex(Refused, "LAUNCH_FAILED"):
            run(body, a=8196)
