/* Further cases for the host process, the compiler's process and the cache. */
#include "hazard.h"
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/time.h>

static atomic_int heard, stop;
static void hear(int sig) { (void)sig; heard++; }

/* Without SA_RESTART, so that system calls are interrupted. */
static void listen_for(int sig) { CHECK(sigaction(sig, &(struct sigaction){.sa_handler = hear}, NULL)); }

static pthread_t start(void *(*fn)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fn, NULL));
    return thread;
}

/* Runs work that is long enough to start the workers, and checks it. */
static void use_workers(void) {
    uint got[BUSY_ITEMS];
    cl_mem m;
    launch(busy_kernel(&m), BUSY_ITEMS, 1);
    fetch(m, got, sizeof got);
    EACH(got, BUSY_ITEMS, churn(i));
}

/* ---- Signals and the floating-point mode ---- */

/* The caller's rounding, flushing and traps do not reach a kernel, nor the kernel's the caller. */
static void foreign_float_mode(void) {
    const char *source = "kernel void k(global float *f) { f[0] *= 0.5f; f[1] += 0x1p-30f; f[2] /= f[3]; }";
    const char *options[] = {"", "-cl-denorms-are-zero", ""};
    setup();
    for (uint o = 0; o < COUNT(options); o++) {
        cl_kernel k = kernel_from(program_of(source), options[o]);
        for (int round = 0; round < 20; round++) {
            uint got[] = {0x00800000, 0x3f800000, 0x3f800000, 0};
            uint usual = _mm_getcsr(), odd = (usual | 0x8040 | _MM_ROUND_UP) & ~_MM_MASK_DIV_ZERO & ~0x3fu;
            _mm_setcsr(odd);
            apply(k, got, sizeof got, 1, 1);
            EQUAL(float_mode(), odd);
            _mm_setcsr(usual);
            if (!*options[o]) EQUAL(got[0], 0x00400000);
            EQUAL(got[1], 0x3f800000);
            EQUAL(got[2], 0x7f800000);
        }
    }
}

/* A signal that the host blocks after the workers have started waits for the host. */
static void signals_skip_workers(void) {
    setup();
    use_workers();
    int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGALRM, SIGPIPE};
    for (uint i = 0; i < COUNT(signals); i++) {
        sigset_t set, before;
        sigemptyset(&set);
        sigaddset(&set, signals[i]);
        CHECK(pthread_sigmask(SIG_BLOCK, &set, &before));
        EXPECT(!sigismember(&before, signals[i]), "signal %d was left blocked", signals[i]);
        CHECK(kill(getpid(), signals[i]));
        usleep(10000);
        EQUAL(sigtimedwait(&set, NULL, &(struct timespec){0}), signals[i]);
    }
}

/* A fast timer interrupts builds, waits and kernels, and nothing fails. */
static void timer_storm(void) {
    listen_for(SIGALRM);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL));
    setup();
    use_workers();
    EXPECT(heard > 0, "the timer never fired");
}

/* A Ctrl-C that the host handles, sent to the whole of its own process group, fails no build. */
static void *interrupt_group(void *unused) {
    while (!stop) kill(-getpid(), SIGINT), usleep(1000);
    return unused;
}
static void interrupted_in_own_group(void) {
    CHECK(setpgid(0, 0));
    listen_for(SIGINT);
    pthread_t thread = start(interrupt_group);
    works();
    stop = 1;
    CHECK(pthread_join(thread, NULL));
    EXPECT(heard > 0, "no interrupt arrived");
}
static void interrupt_during_build(void) { IN_CHILD(interrupted_in_own_group); }

/* ---- Children and descriptors ---- */

/* Builds send no SIGCHLD, and a thread that reaps all the time finds nothing. */
static void *reap_all(void *unused) {
    while (!stop) { EQUAL(waitpid(-1, NULL, WNOHANG), -1); usleep(200); }
    return unused;
}
static void invisible_children(void) {
    listen_for(SIGCHLD);
    pthread_t thread = start(reap_all);
    works();
    stop = 1;
    CHECK(pthread_join(thread, NULL));
    EQUAL(heard, 0);
    EQUAL(waitpid(-1, NULL, WNOHANG | __WALL), -1);
}

/* A daemon with no standard streams can build and print, and is left with no new descriptor. */
static void closed_streams(void) {
    CHECK(close_range(0, ~0u, 0));
    setup();
    EQUAL(answer(program_of("kernel void k(global int *o) { printf(\"lost\\n\"); *o = 4; }"), NULL), 4);
    for (int fd = 0; fd < 64; fd++) EQUAL(fcntl(fd, F_GETFD), -1);
}

/* A compiler that is missing, or ends without reading, is a failed build and no SIGPIPE. */
static void broken_compiler(void) {
    const char *compilers[] = {"/bin/false", "/bin/true", TEXT("%s/missing", scratch())};
    char *source = TEXT("%*s kernel void k(void) {}", 4 << 20, "");
    signal(SIGPIPE, SIG_DFL);
    setup();
    for (uint i = 0; i < COUNT(compilers); i++) {
        setenv("HEDDLE_COMPILER", compilers[i], 1);
        cl_program p = program_of(source);
        EQUAL(try_build(p, NULL), CL_BUILD_PROGRAM_FAILURE);
        EXPECT(strstr(build_log(p), compilers[i]), "the log is '%s'", build_log(p));
    }
}

/* If the compiler dies on its second request, the kernel's vector code, the kernel runs serially. */
static void compiler_dies_once(void) {
    Dl_info driver;
    char *dir = scratch(), *wrapper = TEXT("%s/compiler", dir);
    setup();
    EXPECT(dladdr((*(void ***)device)[1], &driver), "the dispatch table points into no library");
    setenv("HEDDLE_DRIVER_UNDER_TEST", driver.dli_fname, 1);
    put_file(dir, "compiler",
             "#!/bin/sh\n"
             "if [ -e \"$0.first\" ] && [ ! -e \"$0.second\" ]; then : >\"$0.second\"; exit 1; fi\n"
             ": >\"$0.first\"\n"
             "exec \"${HEDDLE_DRIVER_UNDER_TEST%/*}/../libexec/heddle-compiler\"\n");
    CHECK(chmod(wrapper, 0700));
    setenv("HEDDLE_COMPILER", wrapper, 1);
    works();
    CHECK(access(TEXT("%s.second", wrapper), F_OK));
}

/* ---- Fork and exit ---- */

/* In a forked child an idle queue works, and a busy one gives errors instead of hanging. */
static cl_command_queue busy_queue;
static cl_event stranded;
static void use_inherited(void) {
    deadline(60, "inherited queues");
    EXPECT(clWaitForEvents(1, &stranded) && status_of(stranded) < 0 && clFinish(busy_queue), "no error");
    use_workers();
    IN_CHILD(works);
}
static void fork_in_flight(void) {
    setup();
    use_workers();
    cl_mem m;
    cl_event gate = MAKE(clCreateUserEvent, context);
    busy_queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
    CHECK(clEnqueueNDRangeKernel(busy_queue, busy_kernel(&m), 1, NULL, &(size_t){BUSY_ITEMS}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueMarkerWithWaitList(busy_queue, 1, &gate, &stranded));
    IN_CHILD(use_inherited);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &stranded));
}

/* Children forked during a build hold copies of its descriptors, and do not hold it up. */
static void *build_and_stop(void *unused) { works(); stop = 1; return unused; }
static void linger(void) { pause(); }
static void fork_during_build(void) {
    first_cpu();
    deadline(60, "a build beside forks");
    pthread_t thread = start(build_and_stop);
    for (int i = 0; i < 30 && !stop; i++) spawn(linger), usleep(3000);
    CHECK(pthread_join(thread, NULL));
}

static void exit_now(cl_event e, cl_int status, void *unused) { (void)e, (void)unused; exit(status); }
static void leave_from_callback(void) {
    setup();
    cl_mem m;
    cl_event e;
    cl_kernel k = busy_kernel(&m);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){BUSY_ITEMS}, NULL, 0, NULL, &e));
    launch(k, BUSY_ITEMS, 1);
    CHECK(clSetEventCallback(e, CL_COMPLETE, exit_now, NULL));
    deadline(60, "exit from a callback");
    pause();
}
static void leave_during_build(void) { first_cpu(); start(build_and_stop); usleep(5000); exit(0); }
static void leave_working(void) { setup(); use_workers(); atexit(use_workers); atexit(works); exit(0); }

static void leave_main_thread(void) { setup(); use_workers(); pthread_exit(NULL); }

/* The host may exit from a callback, during a build or by ending its last thread, and may run kernels
   in its exit handlers. */
static void exit_anywhere(void) {
    IN_CHILD(leave_main_thread);
    IN_CHILD(leave_during_build);
    IN_CHILD(leave_from_callback);
    IN_CHILD(leave_working);
}

/* ---- The size of the pool ---- */

static int units_wanted;
static void has_units(void) { setup(); EQUAL(DEVICE_INFO(cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS), units_wanted); use_workers(); }
static void has_no_device(void) {
    cl_platform_id platform;
    EXPECT(clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "a device");
}

/* The affinity mask sizes the pool, unless HEDDLE_THREADS does. A bad value is not guessed at. */
static void pool_size(void) {
    setenv("HEDDLE_THREADS", "many", 1);
    IN_CHILD(has_no_device);
    setenv("HEDDLE_THREADS", TEXT("%d", units_wanted = 37), 1);
    IN_CHILD(has_units);
    unsetenv("HEDDLE_THREADS");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one));
    units_wanted = 1;
    IN_CHILD(has_units);
}

/* ---- The cache ---- */

static long faults_of_children(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_CHILDREN, &usage));
    return usage.ru_minflt;
}

/* A second process builds and launches without starting the compiler. */
static void cache_hit(void) {
    private_cache();
    IN_CHILD(works);
    long before = faults_of_children();
    EXPECT(before > 0, "children are not accounted for");
    works();
    EQUAL(faults_of_children(), before);
}

static int scribble(const char *path, const struct stat *s, int kind) {
    if (kind != FTW_F) return 0;
    int fd = open(path, O_WRONLY);
    return pwrite(fd, "\xcc\xcc\xcc\xcc", 4, s->st_size * 3 / 4) != 4 || close(fd);
}
static void works_with_no_room(void) { CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100})); works(); }

/* Builds work with a cache that is full, scribbled on, under a file, or nowhere. */
static void cache_unusable(void) {
    char *cache = private_cache();
    IN_CHILD(works_with_no_room);
    IN_CHILD(works);
    CHECK(ftw(cache, scribble, 16));
    IN_CHILD(works);
    put_file(cache, "file", "");
    setenv("XDG_CACHE_HOME", TEXT("%s/file", cache), 1);
    IN_CHILD(works);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    IN_CHILD(works);
}

/* The same source and options are rebuilt when the search for a header would end elsewhere. */
static void cache_search_paths(void) {
    const char *source = "#include \"h.h\"\nkernel void k(global int *o) { *o = H; }", *options = "-I first -I second";
    setup();
    CHECK(chdir(scratch()));
    EQUAL(try_build(program_of(source), options), CL_BUILD_PROGRAM_FAILURE);
    put_file("second", "h.h", "#define H 1\n");
    EQUAL(answer(program_of(source), options), 1);
    put_file("first", "h.h", "#include \"inner.h\"\n");
    put_file("second", "inner.h", "#define H 2\n");
    EQUAL(answer(program_of(source), options), 2);
    put_file("first", "inner.h", "#define H 3\n");
    EQUAL(answer(program_of(source), options), 3);
    CHECK(chdir(scratch()));
    put_file("first", "h.h", "#define H 4\n");
    EQUAL(answer(program_of(source), options), 4);
}

int main(int argc, char **argv) {
    static const struct hazard cases[] = {
        CASE(foreign_float_mode), CASE(signals_skip_workers), CASE(timer_storm), CASE(interrupt_during_build),
        CASE(invisible_children), CASE(closed_streams), CASE(broken_compiler), CASE(fork_in_flight),
        CASE(fork_during_build), CASE(exit_anywhere), CASE(pool_size), CASE(cache_hit),
        CASE(cache_unusable), CASE(cache_search_paths), CASE(compiler_dies_once),
    };
    return dispatch(cases, COUNT(cases), argc > 1 ? argv[1] : NULL);
}
