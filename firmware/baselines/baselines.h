/* Shared by the classical baselines. Each of their steps returns 0 or an Mbed TLS error. */
#ifndef BASELINES_H
#define BASELINES_H

#include <stddef.h>

/* The keys stay in Mbed TLS's own structures. */
#define PQSTAT_PUBLIC_BYTES 0
#define PQSTAT_PRIVATE_BYTES 0

int pqstat_randombytes(unsigned char *output, size_t length);

/* `randombytes`, in the shape that Mbed TLS calls. */
static inline int baseline_random(void *unused, unsigned char *output, size_t length) {
    (void)unused;
    return pqstat_randombytes(output, length);
}

/* Returns a call's error to the caller. */
#define TRY(call)                 \
    do {                          \
        const int error = (call); \
        if (error != 0) {         \
            return error;         \
        }                         \
    } while (0)

#endif
