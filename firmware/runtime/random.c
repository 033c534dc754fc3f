/*
 * The `randombytes` of the code under test. It copies from a pool that is filled before each call,
 * so it costs the same on a board and in the model, and the generator itself is not timed unless
 * a call on a board draws more than the pool holds.
 */
#include <stddef.h>

#include "pool.h"

struct pqstat_pool pqstat_pool;

int pqstat_randombytes(uint8_t *output, size_t length) {
    size_t used = pqstat_pool.used;
    for (size_t i = 0; i < length; i++) {
        if (used == sizeof pqstat_pool.bytes) {
            pqstat_refill();
            used = 0;
        }
        output[i] = pqstat_pool.bytes[used++];
    }
    pqstat_pool.used = used;
    return 0;
}

/* NIST's own prototype, whose length arrives in other registers. */
int pqstat_randombytes_64(uint8_t *output, uint64_t length) {
    return pqstat_randombytes(output, (size_t)length);
}

int pqstat_PQCLEAN_randombytes(uint8_t *, size_t) __attribute__((alias("pqstat_randombytes")));
int pqstat_PQCLEAN_randombytes_64(uint8_t *, uint64_t)
    __attribute__((alias("pqstat_randombytes_64")));
