// Atomic functions. Every scope is served by the widest.
//
// `volatile` is cast away: it adds nothing to an atomic access, and would keep the vectorizer from
// combining the updates of many work-items.

// The functions of OpenCL 1.x promise no order. Exchanges keep one all the same, because programs
// build locks from them.
#define OLD_UPDATE(prefix, A, T, operation)                                                        \
    BUILTIN T prefix##_##operation(volatile A T *at, T x) {                                        \
        return __atomic_fetch_##operation((A T *)at, x, __ATOMIC_RELAXED);                         \
    }

#define OLD_ATOMICS(prefix, A, T)                                                                  \
    OLD_UPDATE(prefix, A, T, add)                                                                  \
    OLD_UPDATE(prefix, A, T, sub)                                                                  \
    OLD_UPDATE(prefix, A, T, min)                                                                  \
    OLD_UPDATE(prefix, A, T, max)                                                                  \
    OLD_UPDATE(prefix, A, T, and)                                                                  \
    OLD_UPDATE(prefix, A, T, or)                                                                   \
    OLD_UPDATE(prefix, A, T, xor)                                                                  \
    BUILTIN T prefix##_inc(volatile A T *at) { return prefix##_add(at, (T)1); }                    \
    BUILTIN T prefix##_dec(volatile A T *at) { return prefix##_sub(at, (T)1); }                    \
    BUILTIN T prefix##_xchg(volatile A T *at, T x) {                                               \
        return __atomic_exchange_n((A T *)at, x, __ATOMIC_SEQ_CST);                                \
    }                                                                                              \
    BUILTIN T prefix##_cmpxchg(volatile A T *at, T expected, T x) {                                \
        return __sync_val_compare_and_swap((A T *)at, expected, x);                                \
    }

#for A in global local
#for T in int uint
OLD_ATOMICS(atomic, $A, $T)
#endfor

#for T in int uint long ulong
OLD_ATOMICS(atom, $A, $T)
#endfor

BUILTIN float atomic_xchg(volatile $A float *at, float x) {
    return as_float(atomic_xchg((volatile $A uint *)at, as_uint(x)));
}
#endfor

// Defines the three forms of a C11-style function. The body sees `order`.
#define ORDERED(R, name, parameters, arguments, ...)                                               \
    BUILTIN R name##_explicit(LIST parameters, memory_order order) { __VA_ARGS__; }                \
    BUILTIN R name##_explicit(LIST parameters, memory_order order, memory_scope scope) {           \
        return name##_explicit(LIST arguments, order);                                             \
    }                                                                                              \
    BUILTIN R name parameters { return name##_explicit(LIST arguments, memory_order_seq_cst); }
#define LIST(...) __VA_ARGS__

#define FETCH_AND(A, T, operation)                                                                 \
    ORDERED(T, atomic_fetch_##operation, (volatile A atomic_##T *at, T x), (at, x),                \
            return __atomic_fetch_##operation((A T *)at, x, order))

#for A in global local generic
#for T in int uint long ulong floats, F in add sub min max
FETCH_AND($A, $T, $F)
#endfor

#for T in int uint long ulong, F in and or xor
FETCH_AND($A, $T, $F)
#endfor

// An address-sized integer also takes an operand of the other sign.
#for F in add sub min max and or xor
ORDERED(ulong, atomic_fetch_$F, (volatile $A atomic_ulong *at, long x), (at, x),
        return atomic_fetch_$F_explicit(at, (ulong)x, order))
#endfor

#for F in min max and or xor
ORDERED(long, atomic_fetch_$F, (volatile $A atomic_long *at, ulong x), (at, x),
        return atomic_fetch_$F_explicit(at, (long)x, order))
#endfor

#for T in int uint long ulong floats, U = unsigned(T)
BUILTIN void atomic_init(volatile $A atomic_$T *at, $T x) { *($A $T *)at = x; }

ORDERED($T, atomic_load, (volatile $A atomic_$T *at), (at),
        return as_$T(__atomic_load_n(($A $U *)at, order)))
ORDERED(void, atomic_store, (volatile $A atomic_$T *at, $T x), (at, x),
        __atomic_store_n(($A $U *)at, as_$U(x), order))
ORDERED($T, atomic_exchange, (volatile $A atomic_$T *at, $T x), (at, x),
        return as_$T(__atomic_exchange_n(($A $U *)at, as_$U(x), order)))
#endfor

ORDERED(bool, atomic_flag_test_and_set, (volatile $A atomic_flag *at), (at),
        return __atomic_exchange_n(($A int *)at, 1, order))
ORDERED(void, atomic_flag_clear, (volatile $A atomic_flag *at), (at),
        __atomic_store_n(($A int *)at, 0, order))
#endfor

// The strongest order costs the processor no more than any other, and never fails falsely. So all
// forms are the plain one.
#define COMPARE_EXCHANGE(A, E, T, U)                                                               \
    BUILTIN bool atomic_compare_exchange_strong(volatile A atomic_##T *at, E T *expected, T x) {   \
        U wanted = as_##U(*expected);                                                              \
        U found = __sync_val_compare_and_swap((A U *)at, wanted, as_##U(x));                       \
        if (found != wanted) *expected = as_##T(found);                                            \
        return found == wanted;                                                                    \
    }                                                                                              \
    AS_PLAIN(weak, A, E, T, )                                                                      \
    AS_PLAIN(weak_explicit, A, E, T, ORDERS)                                                       \
    AS_PLAIN(weak_explicit, A, E, T, ORDERS, memory_scope scope)                                   \
    AS_PLAIN(strong_explicit, A, E, T, ORDERS)                                                     \
    AS_PLAIN(strong_explicit, A, E, T, ORDERS, memory_scope scope)
#define ORDERS , memory_order success, memory_order failure
#define AS_PLAIN(form, A, E, T, ...)                                                               \
    BUILTIN bool atomic_compare_exchange_##form(volatile A atomic_##T *at, E T *expected,          \
                                                T x __VA_ARGS__) {                                 \
        return atomic_compare_exchange_strong(at, expected, x);                                    \
    }

#for T in int uint long ulong float double, U = unsigned(T)
#for A in global local, E in global local private
COMPARE_EXCHANGE($A, $E, $T, $U)
#endfor
COMPARE_EXCHANGE(generic, generic, $T, $U)
#endfor

// Clang's table of builtins gives a stored half an atomic type. These come last, because a call
// could not choose between them and the overloads above.
#define STORE_HALF(name, A, order, ...)                                                            \
    BUILTIN void name(volatile A atomic_half *at, atomic_half x __VA_OPT__(, ) __VA_ARGS__) {      \
        __atomic_store_n((A ushort *)at, *(private ushort *)&x, order);                            \
    }

#for A in global local generic
STORE_HALF(atomic_store, $A, memory_order_seq_cst)
STORE_HALF(atomic_store_explicit, $A, order, memory_order order)
STORE_HALF(atomic_store_explicit, $A, order, memory_order order, memory_scope scope)
#endfor
