// Needs none of NVIDIA's headers.

#define DEVICE __attribute__((device))
#define APART DEVICE __attribute__((noinline))

extern "C" DEVICE int printf(const char *, ...);

struct Recipe {
    char step;
    short weights[5];
    unsigned *out;
};

struct Pair {
    unsigned low;
    double high;
};

struct Shape {
    DEVICE virtual unsigned corners(unsigned sides) const = 0;
};
struct Polygon : Shape {
    DEVICE unsigned corners(unsigned sides) const override { return sides; }
};
struct Prism : Shape {
    DEVICE unsigned corners(unsigned sides) const override { return 2 * sides; }
};

__attribute__((constant)) unsigned primes[] = {2, 3, 5, 7};
DEVICE unsigned arrivals;
DEVICE const char *names[] = {"warp", "weft"};

APART unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
APART Pair split(Pair pair) { return {pair.low % 10, pair.high / 2}; }
APART unsigned read(const unsigned *anywhere) { return *anywhere; }

extern "C" __attribute__((global, launch_bounds(64))) void mixture(char odd, Recipe recipe) {
    __attribute__((shared)) unsigned cells[64];
    unsigned t = __nvvm_read_ptx_sreg_tid_x(), own[8], *out = recipe.out + 8 * t;
    for (unsigned i = 0; i < 8; i++) own[(i + t) % 8] = i * recipe.step;
    cells[t] = t * t;
    __nvvm_atom_add_gen_i((int *)&arrivals, 1);
    __syncthreads();

    Polygon polygon;
    Prism prism;
    const Shape *shape = t % 2 ? (const Shape *)&prism : &polygon;
    const unsigned *places[] = {own, cells + 63 - t, primes + t % 4};
    Pair pair = split({t, 8.0 * t});
    out[0] = fibonacci(t % 12);
    out[1] = shape->corners(t);
    out[2] = read(places[t % 3]);
    out[3] = pair.low + unsigned(pair.high);
    out[4] = recipe.weights[t % 5] + odd;
    out[5] = __nvvm_shfl_sync_bfly_i32(~0u, t, 5, 31);
    out[6] = arrivals;
    out[7] = own[t % 5] + primes[t % 4];
    if (t == 9) printf("%s %u %.1f\n", names[t % 2], t, pair.high);
}
