// The launches of overheads.c, through whichever libcuda.so.1 is found, as "figure value" lines.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ITEMS = 4096, BLOCK = 256, ROUNDS = 7, TIMES = 2000 };

static const char PTX[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                          ".visible .entry bump(.param .u64 counters) {\n"
                          "    .reg .b32 r<3>; .reg .b64 at;\n"
                          "    mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %tid.x;\n"
                          "    mad.lo.s32 r0, r0, r1, r2;\n"
                          "    ld.param.u64 at, [counters]; mad.wide.s32 at, r0, 4, at;\n"
                          "    ld.global.u32 r1, [at]; add.s32 r1, r1, 1; st.global.u32 [at], r1;\n"
                          "}\n";

static void *driver, *kernel, *counters;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

#define CALL(name, parameters, ...)                                                                \
    do {                                                                                           \
        static int(*function) parameters;                                                          \
        if (!function)                                                                             \
            function = dlsym(driver, #name);                                                       \
        require(function && function(__VA_ARGS__) == 0, #name);                                    \
    } while (0)

static double now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static void report(const char *name, int blocks, int threads) {
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_us();
        for (int time = 0; time < TIMES; time++) {
            CALL(cuLaunchKernel,
                 (void *, int, int, int, int, int, int, int, void *, void **, void **), kernel,
                 blocks, 1, 1, threads, 1, 1, 0, NULL, (void *[]){&counters}, NULL);
            CALL(cuStreamSynchronize, (void *), NULL);
        }
        double each = (now_us() - start) / TIMES;
        if (each < best)
            best = each;
    }
    printf("%s %.5f\n", name, best);
}

int main(void) {
    void *context, *module;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    require(driver != NULL, "opening libcuda.so.1");
    CALL(cuInit, (int), 0);
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    CALL(cuCtxSetCurrent, (void *), context);
    CALL(cuModuleLoadData, (void **, const char *), &module, PTX);
    CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "bump");
    CALL(cuMemAlloc_v2, (void **, size_t), &counters, ITEMS * sizeof(int));
    CALL(cuMemsetD32_v2, (void *, int, size_t), counters, 0, ITEMS);

    report("launch_and_finish_us", 1, 1);
    report("small_launch_and_finish_us", ITEMS / BLOCK, BLOCK);

    int seen;
    CALL(cuMemcpyDtoH_v2, (int *, void *, size_t), &seen, counters, sizeof seen);
    require(seen == 2 * ROUNDS * TIMES, "the counter shows every launch");
    return 0;
}
