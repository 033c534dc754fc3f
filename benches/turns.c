/* A benchmark for turns.py: it prints the times of 20 calls that each do WORK steps.
 *
 *     turns WORK [SLOW_ONE_IN]
 *
 * With SLOW_ONE_IN, that share of launches, at random, does twice the work. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **words) {
    long work = count > 1 ? atol(words[1]) : 1;
    srand((unsigned)now_ns());
    if (count > 2 && rand() % atoi(words[2]) == 0) {
        work *= 2;
    }
    puts("operation,time_ns");
    for (int call = 0; call < 20; call++) {
        const long long start = now_ns();
        uint64_t state = (uint64_t)start;
        for (long step = 0; step < work; step++) {
            state = (state ^ state >> 29) * 0x9E3779B97F4A7C15u;
        }
        volatile uint64_t kept = state;
        (void)kept;
        printf("mix,%lld\n", now_ns() - start);
    }
    return 0;
}
