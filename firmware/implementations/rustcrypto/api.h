/* The functions of src/lib.rs under the NIST names, with the sizes of FIPS 203 and FIPS 204. */
#include <stddef.h>
#include <stdint.h>

#if defined(ML_KEM_512)
#define NAME(function) ml_kem_512_##function
#define CRYPTO_PUBLICKEYBYTES 800
#define CRYPTO_SECRETKEYBYTES 1632
#define CRYPTO_CIPHERTEXTBYTES 768
#elif defined(ML_KEM_768)
#define NAME(function) ml_kem_768_##function
#define CRYPTO_PUBLICKEYBYTES 1184
#define CRYPTO_SECRETKEYBYTES 2400
#define CRYPTO_CIPHERTEXTBYTES 1088
#elif defined(ML_KEM_1024)
#define NAME(function) ml_kem_1024_##function
#define CRYPTO_PUBLICKEYBYTES 1568
#define CRYPTO_SECRETKEYBYTES 3168
#define CRYPTO_CIPHERTEXTBYTES 1568
#elif defined(ML_DSA_44)
#define NAME(function) ml_dsa_44_##function
#define CRYPTO_PUBLICKEYBYTES 1312
#define CRYPTO_SECRETKEYBYTES 2560
#define CRYPTO_BYTES 2420
#elif defined(ML_DSA_65)
#define NAME(function) ml_dsa_65_##function
#define CRYPTO_PUBLICKEYBYTES 1952
#define CRYPTO_SECRETKEYBYTES 4032
#define CRYPTO_BYTES 3309
#elif defined(ML_DSA_87)
#define NAME(function) ml_dsa_87_##function
#define CRYPTO_PUBLICKEYBYTES 2592
#define CRYPTO_SECRETKEYBYTES 4896
#define CRYPTO_BYTES 4627
#endif

#ifdef CRYPTO_CIPHERTEXTBYTES
#define CRYPTO_BYTES 32
#define crypto_kem_keypair NAME(keypair)
#define crypto_kem_enc NAME(enc)
#define crypto_kem_dec NAME(dec)
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
#else
#define crypto_sign_keypair NAME(keypair)
#define crypto_sign_signature NAME(signature)
#define crypto_sign_verify NAME(verify)
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);
#endif
