/* The permutation under pqm4's names. */
#ifndef KECCAKF1600_H
#define KECCAKF1600_H

#include <stdint.h>

void KeccakF1600_StatePermute(uint64_t *state);
void KeccakF1600_StateXORBytes(uint64_t *state, const uint8_t *in, unsigned place, unsigned size);
void KeccakF1600_StateExtractBytes(uint64_t *state, uint8_t *out, unsigned place, unsigned size);

#endif
