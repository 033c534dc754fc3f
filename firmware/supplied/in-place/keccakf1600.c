/* Takes PQClean's permutation, which is private to its file. Compiled with -fwhole-program. */
#include <string.h>

#define KeccakF1600_StatePermute permute
#include "common/fips202.c"
#undef KeccakF1600_StatePermute

#include "keccakf1600.h"

#define PUBLIC __attribute__((externally_visible))

PUBLIC void KeccakF1600_StatePermute(uint64_t *state) {
    permute(state);
}

PUBLIC void KeccakF1600_StateXORBytes(uint64_t *state, const uint8_t *in, unsigned place,
                                      unsigned size) {
    for (unsigned i = 0; i < size; i++) {
        ((uint8_t *)state)[place + i] ^= in[i];
    }
}

PUBLIC void KeccakF1600_StateExtractBytes(uint64_t *state, uint8_t *out, unsigned place,
                                          unsigned size) {
    memcpy(out, (uint8_t *)state + place, size);
}
