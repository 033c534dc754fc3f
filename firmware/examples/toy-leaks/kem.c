/*
 * Decapsulation makes five mistakes with the secret key. With -DINPUT=ct or -DINPUT=pk it does the
 * same with public bytes, which is no mistake.
 */
#include <string.h>

#include "api.h"
#include "fips202.h"
#include "randombytes.h"

#ifndef INPUT
#define INPUT sk
#endif

static volatile uint32_t sink;
static volatile uint32_t modulus = 3329, length = 8;
static volatile uint8_t table[256];

/* A call, so that the compiler cannot do without the branch before it. */
__attribute__((noinline)) static void work(void) { sink = sink + 1; }

static void mistakes(const uint8_t *x) {
    uint32_t word;
    memcpy(&word, x, sizeof word);
    if (x[4] & 1) work();                           /* branch */
    if (word == 0x12345678) work();                 /* never taken */
    sink = table[x[5]];                             /* index */
    sink = (word >> (x[6] & 31)) / modulus;         /* division */
    for (int i = 0; i < 256; i++) {
        const uint8_t guess[8] = {(uint8_t)i};
        sink = (uint32_t)memcmp(x, guess, length);  /* comparison */
    }
}

/* The secret key is 32 random bytes, and then the public key, which is their hash. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    randombytes(sk, 32);
    sha3_256(pk, sk, 32);
    memcpy(sk + 32, pk, 32);
    return 0;
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    randombytes(ss, 32);
    for (int i = 0; i < 32; i++) ct[i] = ss[i] ^ pk[i];
    return 0;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    const uint8_t *pk = sk + 32;
    for (int i = 0; i < 32; i++) ss[i] = ct[i] ^ pk[i];
    mistakes(INPUT);
    return 0;
}
