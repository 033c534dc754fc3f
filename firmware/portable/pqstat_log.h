/*
 * Prints pqstat's log around your own timer, on any board or host. C99, with no heap.
 *
 * Before you include it, define:
 *
 *   PQSTAT_NOW()          reads your timer
 *   PQSTAT_UNIT           what it counts: "cycles", "time_ns", "time_us" or "time_ms"
 *   PQSTAT_TIMER_BITS     where it wraps, if not at 32 bits; one call must take less
 *   PQSTAT_WRITE(text)    sends a string, if not to stdout
 *   PQSTAT_CLASSES        adds the column `class`, for `pqstat leak`
 *
 * The timer must count up. For one that counts down, such as SysTick, negate it.
 * Names must hold no comma, and those of schemes and operations no space or colon.
 */
#ifndef PQSTAT_LOG_H
#define PQSTAT_LOG_H

#include <stdint.h>

#if !defined(PQSTAT_NOW) || !defined(PQSTAT_UNIT)
#error "define PQSTAT_NOW() and PQSTAT_UNIT before including pqstat_log.h"
#endif

#ifndef PQSTAT_TIMER_BITS
#define PQSTAT_TIMER_BITS 32
#endif

#ifndef PQSTAT_WRITE
#include <stdio.h>
#define PQSTAT_WRITE(text) fputs(text, stdout)
#endif

/* One operation of one scheme. Set the first three fields, and leave the last zero. */
typedef struct {
    const char *scheme, *operation;
    uint32_t runs, done;
} pqstat_series;

/* Times `statement`, then prints its row. Keep its result, or the compiler may drop it. */
#define PQSTAT_TIME(series, ...) PQSTAT_TIMED(pqstat_row(series, pqstat_duration), __VA_ARGS__)

#define PQSTAT_TIMED(print, ...)                                      \
    do {                                                              \
        const uint64_t pqstat_start = PQSTAT_NOW();                   \
        __VA_ARGS__;                                                  \
        const uint64_t pqstat_duration = PQSTAT_NOW() - pqstat_start; \
        print;                                                        \
    } while (0)

#ifdef PQSTAT_CLASSES
#define PQSTAT_IF_CLASSES(text) text
#else
#define PQSTAT_IF_CLASSES(text) ""
#endif

/* Small C libraries cannot print 64 bits. */
static inline void pqstat_number(uint64_t number) {
    char digits[21] = {0}, *first = digits + 20;
    do {
        *--first = (char)('0' + number % 10);
    } while (number /= 10);
    PQSTAT_WRITE(first);
}

static inline void pqstat_pair(const char *one, const char *other) {
    PQSTAT_WRITE(one);
    PQSTAT_WRITE(other);
}

/*
 * Starts a log, and announces every series so that lost rows show. `clock_hz` is the core's
 * measured clock, which turns cycles into time, or 0.
 */
static inline void pqstat_begin(const char *implementation, const char *board, uint64_t clock_hz,
                                const pqstat_series *series, unsigned count) {
    PQSTAT_WRITE("# pqstat-firmware 1\n# harness: pqstat_log.h");
    pqstat_pair("\n# implementation: ", implementation);
    pqstat_pair("\n# board: ", board);
    if (clock_hz != 0) {
        PQSTAT_WRITE("\n# clock_measured_hz: ");
        pqstat_number(clock_hz);
    }
    for (unsigned i = 0; i < count; i++) {
        pqstat_pair("\n# PLAN ", series[i].scheme);
        pqstat_pair(" ", series[i].operation);
        PQSTAT_WRITE(": ");
        pqstat_number(series[i].runs);
    }
    PQSTAT_WRITE("\nalgorithm,operation,security_level," PQSTAT_UNIT ",run_number");
    PQSTAT_WRITE(PQSTAT_IF_CLASSES(",class") "\n");
}

static inline void pqstat_cells(const pqstat_series *series, uint64_t duration, uint32_t run) {
    pqstat_pair(series->scheme, ",");
    pqstat_pair(series->operation, ",,");
    pqstat_number(duration & (UINT64_MAX >> (64 - PQSTAT_TIMER_BITS)));
    PQSTAT_WRITE(",");
    pqstat_number(run);
}

/* For a duration that you measured yourself. */
static inline void pqstat_row(pqstat_series *series, uint64_t duration) {
    pqstat_cells(series, duration, ++series->done);
    PQSTAT_WRITE(PQSTAT_IF_CLASSES(",") "\n");
}

#ifdef PQSTAT_CLASSES
/* The two classes of input of one series. */
typedef struct {
    const char *names[2];
    uint64_t state;
    uint32_t done[2];
    int drawn;
} pqstat_classes;

static inline pqstat_classes pqstat_two_classes(const char *first, const char *second,
                                                uint64_t seed) {
    const pqstat_classes classes = {{first, second}, seed, {0, 0}, 0};
    return classes;
}

/* Draws the next call's class, 0 or 1, from the top bit of a congruential generator. */
static inline int pqstat_draw(pqstat_classes *classes) {
    classes->state = classes->state * 6364136223846793005u + 1442695040888963407u;
    return classes->drawn = (int)(classes->state >> 63);
}

/* As PQSTAT_TIME, for a call of the class last drawn. */
#define PQSTAT_TIME_CLASS(series, classes, ...) \
    PQSTAT_TIMED(pqstat_class_row(series, classes, pqstat_duration), __VA_ARGS__)

static inline void pqstat_class_row(pqstat_series *series, pqstat_classes *classes,
                                    uint64_t duration) {
    series->done++;
    pqstat_cells(series, duration, ++classes->done[classes->drawn]);
    pqstat_pair(",", classes->names[classes->drawn]);
    PQSTAT_WRITE("\n");
}
#endif

/* Any other line of docs/formats.md, such as "build" or "origin". */
static inline void pqstat_note(const char *name, const char *value) {
    pqstat_pair("# ", name);
    pqstat_pair(": ", value);
    PQSTAT_WRITE("\n");
}

/* Ends the log. `passed` is whether every result was right. */
static inline void pqstat_end(int passed) {
    pqstat_note("CORRECTNESS", passed ? "results OK" : "results FAILED");
    PQSTAT_WRITE("# === benchmarks complete ===\n");
}

#endif
