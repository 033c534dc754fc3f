#include "api.h"
#include "fips202.h"
#include "randombytes.h"

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    sha3_256(pk, sk, CRYPTO_SECRETKEYBYTES);
    return 0;
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    randombytes(ss, CRYPTO_BYTES);
    for (int i = 0; i < CRYPTO_BYTES; i++) {
        ct[i] = ss[i] ^ pk[i];
    }
    return 0;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    sha3_256(ss, sk, CRYPTO_SECRETKEYBYTES);
    for (int i = 0; i < CRYPTO_BYTES; i++) {
        ss[i] ^= ct[i];
    }
    return 0;
}
