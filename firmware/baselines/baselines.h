/* Shared by the classical baselines. Each of their steps returns 0 or an Mbed TLS error. */
#ifndef BASELINES_H
#define BASELINES_H

#include <stddef.h>

/* The firmware's generator, in the shape Mbed TLS calls. */
int baseline_random(void *unused, unsigned char *output, size_t length);

/* Returns a call's error to the caller. */
#define TRY(call)                 \
    do {                          \
        const int error = (call); \
        if (error != 0) {         \
            return error;         \
        }                         \
    } while (0)

#endif
