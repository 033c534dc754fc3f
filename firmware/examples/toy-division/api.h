/* A toy with the shape of a KEM, for the test of timing leaks. It keeps nothing secret. */
#include <stdint.h>

#define CRYPTO_ALGNAME "Toy-KEM"
#define CRYPTO_PUBLICKEYBYTES 512
#define CRYPTO_SECRETKEYBYTES 513
#define CRYPTO_CIPHERTEXTBYTES 512
#define CRYPTO_BYTES 32

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
