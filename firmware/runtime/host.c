/*
 * Times a folder on the machine that compiled it, and prints the portable log. pqstat writes
 * calls.h, which lists the series and every call of the schedule.
 */
#define _POSIX_C_SOURCE 199309L

#include <string.h>
#include <time.h>

static unsigned long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

#define PQSTAT_NOW() now_ns()
#define PQSTAT_UNIT "time_ns"
#define PQSTAT_TIMER_BITS 64
#include "pqstat_api.h"
#include "pool.h"
#include "pqstat_log.h"

enum step { KEYGEN, SEND, RECEIVE };
enum buffer { PUBLIC, PRIVATE, SENT, INPUT, OUTPUT, LENGTHS };

struct call {
    const struct pqstat_api *api;
    int is_signature;
    enum step step;
    /* NULL where the call is not timed. */
    pqstat_series *series;
    /* Seeds its message, and then its `randombytes`. */
    uint64_t seed;
};

#include "calls.h"

uint32_t SIGNING_COUNTS[5];

static uint64_t state;

/* A congruential generator's top byte. The keys are for benchmarks only. */
static void draw(uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        bytes[i] = (uint8_t)(state >> 56);
    }
}

void pqstat_refill(void) {
    draw(pqstat_pool.bytes, sizeof pqstat_pool.bytes);
    pqstat_pool.used = 0;
}

/* Whether the call gave the right result. */
static int run(const struct call *call) {
    const struct pqstat_buffer *buffers = call->api->pqstat_buffers;
    const struct pqstat_buffer input = buffers[INPUT], output = buffers[OUTPUT];
    state = call->seed;
    if (call->step == SEND) {
        draw(input.pqstat_address, input.pqstat_bytes);
        memset(output.pqstat_address, 0xFF, output.pqstat_bytes);
        memset(buffers[LENGTHS].pqstat_address, 0, buffers[LENGTHS].pqstat_bytes);
    }
    pqstat_refill();

    const uint64_t start = now_ns();
    const int status = call->api->pqstat_functions[1 + call->step]();
    const uint64_t duration = now_ns() - start;

    const int carries_input = call->step == RECEIVE && output.pqstat_bytes > 0;
    if (status != 0 ||
        (carries_input && memcmp(input.pqstat_address, output.pqstat_address, input.pqstat_bytes))) {
        return 0;
    }
    if (call->series) {
        pqstat_row(call->series, duration);
    }
    return 1;
}

/* After a scheme's last call: whether its verifier refuses a changed signature or message. */
static int refuses_a_change(const struct call *call) {
    const struct pqstat_buffer *buffers = call->api->pqstat_buffers;
    *(uint8_t *)buffers[buffers[OUTPUT].pqstat_bytes > 0 ? SENT : INPUT].pqstat_address ^= 1;
    return call->api->pqstat_functions[1 + RECEIVE]() != 0;
}

int main(void) {
    pqstat_begin(IMPLEMENTATION, "host", 0, series, sizeof series / sizeof *series);
    PQSTAT_WRITE(NOTES);
    int passed = 1;
    for (const struct call *call = calls; call->api && passed; call++) {
        passed = run(call);
        if (passed && call->is_signature && call[1].api != call->api) {
            passed = refuses_a_change(call);
        }
    }
    pqstat_end(passed);
    return !passed;
}
