/*
 * Counts the signing loop's exits with no change to PQClean: the linker's --wrap routes the loop's
 * tests through here. Compiled once a level, with PREFIX set to that level's symbol prefix.
 */
#include <stdint.h>

#include "params.h"
#include "polyvec.h"

#define PASTE(role, prefix, name) role##prefix##name
#define SYMBOL(role, prefix, name) PASTE(role, prefix, name)
#define WRAPPER(name) SYMBOL(__wrap_, PREFIX, name)
#define ORIGINAL(name) SYMBOL(__real_, PREFIX, name)

/* The harness prints these beside each signature's time. */
extern struct {
    uint32_t iterations, z, w0, ct0, hint;
} SIGNING_COUNTS;

int ORIGINAL(polyvecl_chknorm)(const polyvecl *vector, int32_t bound);
int ORIGINAL(polyveck_chknorm)(const polyveck *vector, int32_t bound);
unsigned int ORIGINAL(polyveck_make_hint)(polyveck *hint, const polyveck *low,
                                          const polyveck *high);

/*
 * Every iteration reaches the test of z. The bound is checked because at -Os, where both vectors
 * have one length, gcc turns polyveck_chknorm into a call of this function.
 */
int WRAPPER(polyvecl_chknorm)(const polyvecl *vector, int32_t bound) {
    const int rejected = ORIGINAL(polyvecl_chknorm)(vector, bound);
    if (bound == GAMMA1 - BETA) {
        SIGNING_COUNTS.iterations++;
        SIGNING_COUNTS.z += rejected != 0;
    }
    return rejected;
}

int WRAPPER(polyveck_chknorm)(const polyveck *vector, int32_t bound) {
    const int rejected = ORIGINAL(polyveck_chknorm)(vector, bound);
    if (bound == GAMMA2) {
        SIGNING_COUNTS.ct0 += rejected != 0;
    } else {
        SIGNING_COUNTS.w0 += rejected != 0;
    }
    return rejected;
}

unsigned int WRAPPER(polyveck_make_hint)(polyveck *hint, const polyveck *low,
                                         const polyveck *high) {
    const unsigned int ones = ORIGINAL(polyveck_make_hint)(hint, low, high);
    SIGNING_COUNTS.hint += ones > OMEGA;
    return ones;
}
