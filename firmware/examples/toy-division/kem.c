/*
 * Each bit travels as a number near 0 or near Q/2, masked by the key. Rounding it back divides a
 * secret by Q, which is the fault that KyberSlash found. A Cortex-M0+ divides in software, in a
 * time that depends on the dividend.
 */
#include <string.h>

#include "api.h"
#include "randombytes.h"

#define Q 3329u
#define BITS (8 * CRYPTO_BYTES)

static uint32_t round_to_bit(uint32_t t) {
#ifdef NO_DIVISION
    /* 161271 is 2^29 / Q, rounded up. The product fits 32 bits. */
    return ((2 * t + Q / 2) * 161271u >> 29) & 1;
#else
    return ((2 * t + Q / 2) / Q) & 1;
#endif
}

/* The secret key is the public one under a random byte, which follows it. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    randombytes(pk, CRYPTO_PUBLICKEYBYTES);
    randombytes(sk + CRYPTO_PUBLICKEYBYTES, 1);
    for (int i = 0; i < CRYPTO_PUBLICKEYBYTES; i++) sk[i] = pk[i] ^ sk[CRYPTO_PUBLICKEYBYTES];
    return 0;
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    uint8_t noise[BITS];
    randombytes(ss, CRYPTO_BYTES);
    randombytes(noise, sizeof noise);
    for (int i = 0; i < BITS; i++) {
        const uint32_t bit = ss[i / 8] >> i % 8 & 1;
        const uint32_t t = (bit * (Q / 2) + Q - 128 + noise[i]) % Q;
        ct[2 * i] = (uint8_t)t ^ pk[2 * i];
        ct[2 * i + 1] = (uint8_t)(t >> 8) ^ pk[2 * i + 1];
    }
    return 0;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    const uint8_t pad = sk[CRYPTO_PUBLICKEYBYTES];
    memset(ss, 0, CRYPTO_BYTES);
    for (int i = 0; i < BITS; i++) {
        const uint32_t low = ct[2 * i] ^ sk[2 * i] ^ pad;
        const uint32_t high = ct[2 * i + 1] ^ sk[2 * i + 1] ^ pad;
        ss[i / 8] |= (uint8_t)(round_to_bit((high << 8 | low) & 0xFFF) << i % 8);
    }
    return 0;
}
