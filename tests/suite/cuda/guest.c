// guest CASE: checks one way in which the CUDA driver must not disturb the process that loads it.
// With no argument, it lists the cases.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_INITIALIZED = 3, INVALID_HANDLE = 400, NOT_READY = 600 };
#define PER_THREAD ((void *)2)

static const char PTX[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".visible .global .attribute(.managed) .u32 both;\n"
    ".visible .entry spin(.param .u64 flag) { .reg .b32 %r; .reg .b64 %a; .reg .pred %p;\n"
    "  ld.param.u64 %a, [flag];\n"
    "again: ld.volatile.global.u32 %r, [%a]; setp.eq.u32 %p, %r, 0; @%p bra again; ret; }\n"
    ".visible .entry bump(.param .u64 count) { .reg .b32 %r; .reg .b64 %a;\n"
    "  ld.param.u64 %a, [count]; ld.global.u32 %r, [%a]; add.u32 %r, %r, 1;\n"
    "  st.global.u32 [%a], %r; ret; }\n";

static void *library, *context, *spin, *bump;
static volatile int *flag;

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))
#define CALL(name, ...) ((int (*)())dlsym(library, #name))(__VA_ARGS__)
#define MUST(...) EXPECT(CALL(__VA_ARGS__) == 0)

static void start(void) {
    void *module;
    EXPECT(library = dlopen("libcuda.so.1", RTLD_NOW));
    MUST(cuInit, 0);
    MUST(cuDevicePrimaryCtxRetain, &context, 0);
    MUST(cuCtxSetCurrent, context);
    MUST(cuModuleLoadData, &module, PTX);
    MUST(cuModuleGetFunction, &spin, module, "spin");
    MUST(cuModuleGetFunction, &bump, module, "bump");
    MUST(cuMemAllocHost_v2, &flag, sizeof *flag);
    *flag = 0;
}

static void launch(void *stream) {
    void *parameters[] = {&flag};
    MUST(cuLaunchKernel, spin, 1, 1, 1, 1, 1, 1, 0, stream, parameters, NULL);
}

static void release(void) {
    *flag = 1;
    MUST(cuCtxSynchronize);
}

static void sleep_for_ever(void *unused) {
    while (!unused)
        pause();
}

static void exit_with_work_in_flight(void) {
    start();
    launch(PER_THREAD);
    void *stream;
    MUST(cuStreamCreate, &stream, 1);
    MUST(cuLaunchHostFunc, stream, sleep_for_ever, NULL);
    usleep(20000);
}

static void clean_up(void) {
    launch(PER_THREAD);
    release();
    MUST(cuMemFreeHost, flag);
    MUST(cuCtxPopCurrent_v2, NULL);
    MUST(cuDevicePrimaryCtxRelease_v2, 0);
}

static void use_in_an_exit_handler(void) {
    atexit(clean_up);
    start();
    launch(PER_THREAD);
}

static void no_signal_handler(void) {
    start();
    launch(NULL);
    release();
    for (int signal = 1; signal < 32; signal++) {
        struct sigaction action;
        EXPECT(sigaction(signal, NULL, &action) == 0);
        EXPECT(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

static void note_blocked_signals(void *is_blocked) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    *(int *)is_blocked = sigismember(&blocked, SIGINT);
}

static void host_functions_get_no_signal(void) {
    int is_blocked = 0;
    start();
    MUST(cuLaunchHostFunc, NULL, note_blocked_signals, &is_blocked);
    release();
    EXPECT(is_blocked);
}

static void await_child(void) {
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
}

static void fork_before_init(void) {
    EXPECT(dlopen("libcuda.so.1", RTLD_NOW));
    pid_t child = fork();
    start();
    launch(NULL);
    release();
    if (child)
        await_child();
}

static void fork_with_work_in_flight(void) {
    start();
    launch(NULL);
    if (fork() == 0) {
        EXPECT(CALL(cuCtxSynchronize) == NOT_INITIALIZED);
        exit(0);
    }
    await_child();
    release();
}

static void close_with_work_in_flight(void) {
    start();
    launch(NULL);
    EXPECT(dlclose(library) == 0);
    *flag = 1;
    usleep(300000);
}

static void *launch_and_end(void *unused) {
    MUST(cuCtxSetCurrent, context);
    launch(PER_THREAD);
    return unused;
}

static void work_outlives_its_thread(void) {
    pthread_t thread;
    start();
    EXPECT(pthread_create(&thread, NULL, launch_and_end, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
    EXPECT(CALL(cuStreamQuery, NULL) == NOT_READY);
    release();
}

static void await_flag(void *unused) {
    while (!unused && !*flag)
        usleep(1000);
}

static void host_functions_leave_the_workers_free(void) {
    void *held, *other;
    uint64_t memory;
    setenv("HEDDLE_THREADS", "1", 1);
    start();
    MUST(cuStreamCreate, &held, 1);
    MUST(cuStreamCreate, &other, 1);
    MUST(cuMemAlloc_v2, &memory, (size_t)8 << 20);
    MUST(cuLaunchHostFunc, held, await_flag, NULL);
    MUST(cuMemsetD8Async, memory, 0, (size_t)8 << 20, other);
    while (CALL(cuStreamQuery, other) == NOT_READY)
        usleep(1000);
    release();
}

static void nap(void *unused) {
    usleep(unused ? 0 : 100000);
}

static void a_managed_variable_is_set_on_return(void) {
    void *module;
    int *both;
    start();
    MUST(cuFuncGetModule, &module, spin);
    MUST(cuModuleGetGlobal_v2, &both, NULL, module, "both");
    MUST(cuLaunchHostFunc, NULL, nap, NULL);
    MUST(cuMemsetD32_v2, both, 7, (size_t)1);
    EXPECT(*both == 7);
}

enum { BUMPS = 20000 };

static void bump_on_host(void *count) {
    ++*(volatile int *)count;
}

static void *bump_often(void *stream) {
    void *parameters[] = {&flag};
    MUST(cuCtxSetCurrent, context);
    for (int i = 0; i < BUMPS; i++) {
        if (i % 500 == 499)
            MUST(cuLaunchHostFunc, stream, bump_on_host, flag);
        else
            MUST(cuLaunchKernel, bump, 1, 1, 1, 1, 1, 1, 0, stream, parameters, NULL);
    }
    MUST(cuStreamSynchronize, stream);
    return NULL;
}

// Nothing but the null stream's rule keeps these additions apart.
static void racing_threads_take_turns(void) {
    void *streams[] = {NULL, NULL, PER_THREAD};
    pthread_t threads[3];
    start();
    for (int i = 0; i < 3; i++)
        EXPECT(pthread_create(&threads[i], NULL, bump_often, streams[i]) == 0);
    for (int i = 0; i < 3; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
    EXPECT(*flag == 3 * BUMPS);
}

// On a GPU these are undefined, and often crash.
static void stale_handles_are_refused(void) {
    void *stream, *event, *module;
    start();
    MUST(cuStreamCreate, &stream, 0);
    MUST(cuEventCreate, &event, 0);
    EXPECT(CALL(cuEventRecord, stream, event) == INVALID_HANDLE);
    MUST(cuStreamDestroy_v2, stream);
    EXPECT(CALL(cuStreamQuery, stream) == INVALID_HANDLE);
    EXPECT(CALL(cuStreamQuery, &stream) == INVALID_HANDLE);
    MUST(cuFuncGetModule, &module, spin);
    MUST(cuDevicePrimaryCtxReset_v2, 0);
    MUST(cuDevicePrimaryCtxRetain, &context, 0);
    EXPECT(CALL(cuEventQuery, event) == INVALID_HANDLE);
    EXPECT(CALL(cuModuleUnload, module) == INVALID_HANDLE);
    EXPECT(CALL(cuFuncLoad, spin) == INVALID_HANDLE);
}

static const struct {
    const char *name;
    void (*run)(void);
} CASES[] = {
#define CASE(name) {#name, name}
    CASE(exit_with_work_in_flight),
    CASE(use_in_an_exit_handler),
    CASE(no_signal_handler),
    CASE(host_functions_get_no_signal),
    CASE(fork_before_init),
    CASE(fork_with_work_in_flight),
    CASE(close_with_work_in_flight),
    CASE(work_outlives_its_thread),
    CASE(host_functions_leave_the_workers_free),
    CASE(a_managed_variable_is_set_on_return),
    CASE(racing_threads_take_turns),
    CASE(stale_handles_are_refused),
};

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        if (argc == 1)
            puts(CASES[i].name);
        else if (strcmp(argv[1], CASES[i].name) == 0)
            CASES[i].run();
    }
    return 0;
}
