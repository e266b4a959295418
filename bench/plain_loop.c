// plain_loop THREADS: prints the milliseconds that a fixed amount of arithmetic takes on one or two
// threads that share nothing, which is the most that a second thread can gain on this machine.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// There are enough independent chains to fill the vector units, as a compute-bound kernel does.
enum { CHAINS = 64, STEPS = 20000000, ROUNDS = 7 };

static int threads;

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void *work(void *unused) {
    float chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i] = i;
    for (int step = 0; step < STEPS / threads; step++)
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * 0.999f + 1;
    volatile float sum = 0;
    for (int i = 0; i < CHAINS; i++)
        sum += chains[i];
    return unused;
}

int main(int argc, char **argv) {
    threads = argc == 2 ? atoi(argv[1]) : 0;
    if (threads != 1 && threads != 2) {
        fputs("usage: plain_loop 1|2\n", stderr);
        return 2;
    }
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ms();
        pthread_t second;
        if (threads == 2 && pthread_create(&second, NULL, work, NULL) != 0)
            return 1;
        work(NULL);
        if (threads == 2)
            pthread_join(second, NULL);
        double taken = now_ms() - start;
        if (taken < best)
            best = taken;
    }
    printf("%f\n", best);
    return 0;
}
