/*
 * Captures for `pqstat leak`. It times two ways to check a tag, each on right and on wrong tags.
 * The one that stops at the first wrong byte leaks.
 */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <time.h>

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#define PQSTAT_NOW() nanoseconds()
#define PQSTAT_UNIT "time_ns"
#define PQSTAT_CLASSES
#include "pqstat_log.h"

#define TAG_BYTES 256

static volatile uint8_t expected[TAG_BYTES], given[TAG_BYTES];

static int differs_early_exit(void) {
    for (int i = 0; i < TAG_BYTES; i++) {
        if (expected[i] != given[i]) return 1;
    }
    return 0;
}

static int differs_whole(void) {
    int bits = 0;
    for (int i = 0; i < TAG_BYTES; i++) bits |= expected[i] ^ given[i];
    return bits != 0;
}

int main(void) {
    pqstat_series series[] = {{"Tag", "early-exit", 2000, 0}, {"Tag", "whole", 2000, 0}};
    int (*const differs[])(void) = {differs_early_exit, differs_whole};
    int passed = 1;
    pqstat_begin("example", "host", 0, series, 2);
    for (int way = 0; way < 2; way++) {
        pqstat_classes classes = pqstat_two_classes("right", "wrong", 1);
        for (uint32_t run = 0; run < series[way].runs; run++) {
            /* The same code prepares both classes, before the timer starts. */
            const int is_wrong = pqstat_draw(&classes);
            int result;
            given[TAG_BYTES / 2] = (uint8_t)is_wrong;
            PQSTAT_TIME_CLASS(&series[way], &classes, result = differs[way]());
            passed &= result == is_wrong;
        }
    }
    pqstat_end(passed);
    return !passed;
}
