use heddle_abi::{Failure, Target, Variant};
use heddle_compiler::Generation;

use crate::{build, program};

fn generate<T>(source: &str, options: &str, variant: Variant, stage: fn(Generation) -> T) -> T {
    let portable = &program(build(source, options)).portable;
    stage(Generation::new(portable, "k", &variant, Target::Avx2))
}

/// The body of the kernel `k`, as LLVM leaves it for the vectorizer.
fn optimized(source: &str, variant: Variant) -> String {
    let text = generate(source, "", variant, |generation| generation.scalar_llvm().unwrap());
    let (_, body) = text.split_once("define void @k(").unwrap();
    body.split_once("\n}").unwrap().0.to_owned()
}

fn disjoint() -> Variant {
    Variant { disjoint_buffers: true, ..Variant::default() }
}

#[test]
fn a_variants_facts_become_constants() {
    let source = "kernel void k(global ulong *o) {
        *o = get_local_size(1) + get_local_id(2) + get_global_offset(0) + (get_global_id(0) >> 31);
    }";
    let variant = Variant {
        local_size: Some([4, 7, 1]),
        zero_offset: true,
        narrow_ids: true,
        ..Variant::default()
    };
    assert!(optimized(source, variant).contains("store i64 7,"));
    assert!(!optimized(source, Variant::default()).contains("store i64 7,"));
}

#[test]
fn a_known_format_and_sampler_leave_no_choices() {
    let source = "kernel void k(global float4 *o, image2d_t image, sampler_t sampler) {
        *o = read_imagef(image, sampler, (int2)(get_global_id(0), 0));
    }";
    let (rgba_float, clamp_to_edge_nearest) = (0x10b5_10de, 0x12);
    let constants = vec![(1, rgba_float), (2, clamp_to_edge_nearest)];
    let body = optimized(source, Variant { constants, ..Variant::default() });
    assert!(!body.contains("br "), "{body}");
}

#[test]
fn buffers_are_told_apart_only_when_disjoint() {
    let source = "kernel void k(global int *a, global int *b) { *a = 1; *b = 2; a[1] = *a; }";
    assert!(!optimized(source, disjoint()).contains("load"));
    assert!(optimized(source, Variant::default()).contains("load"));
}

#[test]
fn a_row_that_each_round_rereads_is_loaded_before_the_loop() {
    let loads_before_the_loop = |row: &str| {
        let source = format!(
            "kernel void k(global float *o, global const float *a, global const float *b) {{
                for (int c = 0; c < 1000; c++) {{
                    float sum = 0;
                    for (int d = 0; d < 32; d++) sum += a[({row}) * 32 + d] * b[c * 32 + d];
                    o[get_global_id(0) * 1000 + c] = sum;
                }}
            }}"
        );
        let body = optimized(&source, disjoint());
        body.split_once(" = phi ").unwrap().0.matches("load float").count()
    };
    assert_eq!(loads_before_the_loop("get_global_id(0)"), 32);
    assert_eq!(loads_before_the_loop("get_global_id(0) + c"), 0);
}

#[test]
fn a_loop_is_not_unrolled_for_an_array_that_its_own_values_index() {
    let source = "kernel void k(global float *o) {
        float a[3] = {o[0], o[1], o[2]};
        for (int turn = 0; turn < 100; turn++) {
            int largest = fabs(a[1]) > fabs(a[0]);
            if (fabs(a[2]) > fabs(a[largest])) largest = 2;
            a[largest] /= 3;
        }
        *o = a[0] + a[1] + a[2];
    }";
    assert_eq!(optimized(source, disjoint()).matches("fdiv").count(), 1);
}

#[test]
fn only_a_pointer_from_elsewhere_voids_what_is_known_of_buffers() {
    let stays_small = |pointer: &str, small_reach| {
        let source = format!(
            "kernel void k(global int *a, global int *b, ulong n, int i) {{
                global int *both[] = {{a, b}};
                union {{ ulong number[2]; global int *pointer[2]; }} pun = {{{{n, n}}}};
                *({pointer}) = 1;
            }}"
        );
        let variant = Variant { small_buffers: true, small_reach, ..Variant::default() };
        generate(&source, "", variant, |generation| generation.scalar().unwrap().small_objects)
    };
    for own in ["a + n", "both[i]", "(global int *)(((ulong)a + i) & ~3UL)"] {
        assert!(stays_small(own, false), "{own}");
    }
    let number = ["(global int *)n", "(global int *)4096 + i", "pun.pointer[i]"];
    for foreign in number.into_iter().chain(["*(global int *global *)a"]) {
        assert!(!stays_small(foreign, false) && stays_small(foreign, true), "{foreign}");
    }
}

#[test]
fn only_an_atomic_read_in_a_loop_may_poll() {
    let may_poll = |body: &str| {
        let source = format!("kernel void k(global int *a) {{ {body} }}");
        generate(&source, "", disjoint(), |it| it.lowered().unwrap().needs.may_poll)
    };
    assert!(may_poll("while (!atomic_or(a, 0)) {}"));
    assert!(!may_poll("atomic_inc(a); while (*++a) *a = 0;"));
}

#[test]
fn atomics_allow_rivals_unless_groups_share_a_loop_or_count_on_lock_step() {
    let has_rivals = |body: &str| {
        let source = format!("kernel void k(volatile global int *a, int n) {{ {body} }}");
        generate(&source, "", disjoint(), |it| !it.lowered().unwrap().rivals.arguments.is_empty())
    };
    assert!(has_rivals("for (int i = 0; i < n; i++) atomic_min(a + i, get_global_id(0));"));
    assert!(has_rivals("int old; do old = *a; while (atomic_cmpxchg(a, old, old * n) != old);"));
    assert!(has_rivals(
        "volatile local int sum; int old; do old = sum; while (atomic_cmpxchg(&sum, old, old * n) != old); atomic_add(a, old);"
    ));
    assert!(!has_rivals("while (atomic_inc(a) < n) {}"));
    assert!(!has_rivals("a[get_global_id(0)] += a[get_global_id(0) + n];"));
    assert!(!has_rivals(
        "local int job; do { barrier(1); if (!get_local_id(0)) job = atomic_inc(a); barrier(1); } while (job < n);"
    ));
}

fn has_waiting_loop(source: &str, variant: Variant) -> bool {
    let remarks = generate(source, "", variant, |it| it.lowered().unwrap().remarks);
    remarks.iter().any(|remark| remark.text.contains("may wait for another"))
}

#[test]
fn a_search_for_an_empty_slot_waits_only_if_a_slot_can_be_freed() {
    let is_serial = |before: &str, after: &str, variant| {
        let source = format!(
            "kernel void k(global uint *slots, global uint *values) {{
                uint key = get_global_id(0) + 1, at = key * 7 % 64, seen; {before}
                while ((seen = atomic_cmpxchg(slots + at, 0, key)) != 0 && seen != key) at = (at + 1) % 64;
                {after} }}"
        );
        has_waiting_loop(&source, variant)
    };
    assert!(!is_serial("", "values[at] = key;", disjoint()));
    assert!(!is_serial("slots[key] = 0; barrier(CLK_GLOBAL_MEM_FENCE);", "", disjoint()));
    assert!(is_serial("", "values[at] = key;", Variant::default()));
    assert!(is_serial("", "slots[at] = 0;", disjoint()));
    assert!(is_serial("", "atomic_cmpxchg(slots + at, key, 0);", disjoint()));
}

fn may_wait(body: &str) -> bool {
    let source = format!(
        "kernel void k(volatile global int *a, volatile global int *b, global int *out, int n) {{
            int id = get_global_id(0); {body} }}"
    );
    has_waiting_loop(&source, disjoint())
}

#[test]
fn a_search_may_look_at_a_slot_before_it_claims_it() {
    let search = |look: &str, goes_on: &str| {
        may_wait(&format!(
            "for (int at = id;; at = (at + 1) % 64) {{
                int seen = {look};
                if (seen == 0) seen = atomic_cmpxchg(a + at, 0, n);
                if (!({goes_on})) break;
            }}"
        ))
    };
    assert!(!search("a[at]", "seen != 0 && seen != n"));
    assert!(!search("((global int *)a)[at]", "seen != 0"));
    assert!(search("a[at + 1]", "seen != 0"));
    assert!(search("a[at]", "seen != n"));
    assert!(search("a[at]", "seen != 0 && !*b"));
    assert!(may_wait("while (!a[id]) {} atomic_cmpxchg(a + id + 1, 0, 1);"));
}

#[test]
fn a_loop_may_keep_what_it_watches_in_memory() {
    let copy = "do seen[i & 7] = b[i & 7], i++;";
    assert!(may_wait(&format!("int i = 0, seen[8] = {{0}}; {copy} while (!seen[n]);")));
    assert!(may_wait(&format!(
        "int i = 0; global int *seen = out; {copy} while (atomic_cmpxchg(a, 0, 1) && !seen[n]);"
    )));
}

#[test]
fn a_loop_that_draws_tickets_waits_only_if_its_end_need_not_come() {
    assert!(!may_wait("for (int job; (job = atomic_inc(a)) < n;) out[job] = job;"));
    assert!(!may_wait("for (long job; 99 > (job = atomic_add(a, 4));) atomic_inc(b + job);"));
    assert!(!may_wait("for (int job; (job = atomic_add(a, n)) < 99;) out[job] = job;"));
    assert!(may_wait("atomic_inc(a); while (atomic_add(a, n) < 99) {}"));
    assert!(may_wait("if (id) while (atomic_inc(a) < 0) {} else atomic_xchg(a, 0);"));
    assert!(may_wait("while (atomic_inc(a) < n) atomic_dec(a);"));
    assert!(may_wait("while (atomic_inc(a) > n) {}"));
    assert!(may_wait("while (atomic_add(a, id) < n) {}"));
    assert!(may_wait("while (atomic_inc(a) < *b) {}"));
    assert!(may_wait("while (atomic_inc(a) < n || !*b) {}"));
    assert!(may_wait("for (int i = 0; atomic_inc(a + i % 2) < n + i; i++) {}"));
}

#[test]
fn equal_builtin_calls_are_made_once() {
    let size = |value: &str| {
        let source = format!("kernel void k(global float *o, float x) {{ *o = {value}; }}");
        optimized(&source, disjoint()).lines().count()
    };
    assert_eq!(size("exp(-x) / exp(-x)"), size("exp(-x) / 3"));
}

#[test]
fn no_access_crosses_a_barrier() {
    let source = "void exchange(global int *restrict g, local int *restrict l, local int *own) {
            *g = *l = *own = 1;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            *g = *l = *own = *g + *l + *own;
        }
        kernel void k(global int *restrict g, local int *l) { local int own; exchange(g, l, &own); }";
    let body = optimized(source, disjoint());
    let (before, after) = body.split_once("__heddle_barrier").unwrap();
    assert_eq!((before.matches("store").count(), after.matches("load").count()), (3, 3), "{body}");
}

#[test]
fn no_load_leaves_a_loop_with_a_barrier() {
    let source = "kernel void k(global int *restrict g, local int *restrict l, global int *o, int n) {
        int sum = 0;
        do { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); sum = sum * *g + *l; } while (--n);
        *o = sum;
    }";
    let body = optimized(source, disjoint());
    assert!(!body.split_once("__heddle_barrier").unwrap().0.contains("load"), "{body}");
}

#[test]
fn filling_a_large_private_table_stays_a_loop() {
    let source = "kernel void k(global uint *io) {
        uint table[256];
        for (int i = 0; i < 256; i++) table[i] = io[i];
        *io = table[table[*io & 255] & 255];
    }";
    assert_eq!(optimized(source, disjoint()).matches("store").count(), 2);
}

#[test]
fn private_arrays_and_struct_arguments_need_no_memory() {
    let source = "typedef struct { uint key[8]; } keys;
        inline uint mix(uint a, uint b) { return rotate(a, 5u) ^ b; }
        kernel void k(global uint *io, keys given) {
            uint w[64];
            for (int i = 0; i < 64; i++) w[i] = i < 2 ? io[i] : mix(w[i - 1], w[i - 2]);
            *io = w[63] + given.key[io[2]];
        }";
    let body = optimized(source, Variant::default());
    assert!(!body.contains("alloca"), "{body}");
}

#[test]
fn calls_that_double_at_each_level_do_not_explode() {
    let mut source = "uint f0(uint x) { return x * x + 1; }\n".to_owned();
    for level in 1..=24 {
        source += &format!("uint f{level}(uint x) {{ return f{0}(f{0}(x)); }}\n", level - 1);
    }
    source += "kernel void k(global uint *io) { *io = f24(*io); }";
    assert!(optimized(&source, Variant::default()).contains("call"));
}

#[test]
fn every_target_gets_code_that_uses_its_instructions() {
    let source = "kernel void k(global float *x) { size_t i = get_global_id(0); x[i] = fma(x[i], x[i], 1); }";
    let portable = &program(build(source, "")).portable;
    let variant = disjoint();
    for target in Target::ALL {
        let generation = Generation::new(portable, "k", &variant, target);
        let lowered = generation.lowered().unwrap();
        let assembly = generation.assembly_of(&lowered).unwrap();
        assert_eq!(assembly.contains("vfmadd"), target != Target::Sse42, "{assembly}");
        let image = generation.image_of(&lowered).unwrap();
        assert!((image.entry as usize) < image.bytes.len());
    }
}

#[test]
fn denormals_are_flushed_only_on_request() {
    let flushes = |options| {
        let image = generate("kernel void k() {}", options, disjoint(), |g| g.image());
        image.unwrap().needs.flush_denormals
    };
    assert!(flushes("-cl-denorms-are-zero"));
    assert!(!flushes(""));
}

#[test]
fn frames_beyond_the_stack_are_refused() {
    let source = "int deep(int n) { volatile int big[3 << 20]; big[n] = n; return n ? deep(n - 1) + big[1] : 0; }
        kernel void k(global int *io) { *io = deep(*io); }";
    let error = generate(source, "", disjoint(), |generation| generation.image()).unwrap_err();
    assert_eq!(error.failure, Failure::OutOfResources, "{error}");
}

#[test]
fn generic_pointers_of_evident_origin_leave_no_trace() {
    let source = "static int sum(const int *a, volatile int *b) {
        return to_local(a) ? -1 : *a + *b + (to_private((int *)b) != 0);
    }
    kernel void k(global int *o, local float *l) {
        int own = o[1], *both[2] = {o, o + 2};
        for (int i = 0; i < 2; i++) vstore2((int2)(fract(l[1], l)), 1, both[i]);
        *o = sum(o, &own);
    }";
    let text = generate(source, "-cl-std=CL2.0", disjoint(), |it| it.scalar().unwrap().module);
    let text = text.to_string();
    assert!(!text.contains("generic*") && !text.contains("launch"), "{text}");
}
