/*
 * Times a toy with a rejection loop. Each attempt takes the same 200 microseconds, and one in four
 * is accepted. The true counts go to stderr, to hold `pqstat recover` to.
 */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* This thread's own time, which stands still while a busy host runs something else. */
static uint64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000u + (uint64_t)now.tv_nsec / 1000u;
}

#define PQSTAT_NOW() microseconds()
#define PQSTAT_UNIT "time_us"
#include "pqstat_log.h"

static void work(uint64_t duration) {
    const uint64_t end = microseconds() + duration;
    while (microseconds() < end) {
    }
}

static unsigned toy_sign(void) {
    static uint64_t state = 1;
    unsigned attempts = 0;
    do {
        attempts++;
        state = state * 6364136223846793005u + 1442695040888963407u;
    } while (state >> 62 != 0);
    /* Real code scatters too. A host's small delays are lost in this. */
    const uint64_t scatter = (state >> 32 & 15) + (state >> 40 & 15) + (state >> 48 & 15);
    work(100 + 200 * attempts + scatter);
    return attempts;
}

int main(void) {
    pqstat_series series[] = {{"Toy", "keygen", 30, 0}, {"Toy", "sign", 500, 0}};
    pqstat_begin("example", "host", 0, series, 2);
    pqstat_note("build", __VERSION__);
    for (uint32_t run = 0; run < series[0].runs; run++) {
        PQSTAT_TIME(&series[0], work(100));
    }
    int passed = 1;
    for (uint32_t run = 0; run < series[1].runs; run++) {
        unsigned attempts;
        PQSTAT_TIME(&series[1], attempts = toy_sign());
        passed &= attempts > 0;
        fprintf(stderr, "%u\n", attempts);
    }
    pqstat_end(passed);
    return !passed;
}
