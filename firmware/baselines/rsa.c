#include "mbedtls/rsa.h"
#include "baselines.h"

#define MODULUS_BITS 2048
#define PLAINTEXT_BYTES 128
#define PUBLIC_EXPONENT 65537

static mbedtls_rsa_context key;
static unsigned char ciphertext[MODULUS_BITS / 8];

/* Also safe before the first key: a zeroed context owns nothing. */
void baseline_rsa_forget(void) {
    mbedtls_rsa_free(&key);
    mbedtls_rsa_init(&key, MBEDTLS_RSA_PKCS_V15, 0);
}

int baseline_rsa_keygen(void) {
    return mbedtls_rsa_gen_key(&key, baseline_random, NULL, MODULUS_BITS, PUBLIC_EXPONENT);
}

int baseline_rsa_encrypt(const unsigned char plaintext[PLAINTEXT_BYTES]) {
    return mbedtls_rsa_rsaes_pkcs1_v15_encrypt(&key, baseline_random, NULL, MBEDTLS_RSA_PUBLIC,
                                               PLAINTEXT_BYTES, plaintext, ciphertext);
}

int baseline_rsa_decrypt(unsigned char plaintext[PLAINTEXT_BYTES]) {
    size_t written;
    TRY(mbedtls_rsa_rsaes_pkcs1_v15_decrypt(&key, baseline_random, NULL, MBEDTLS_RSA_PRIVATE,
                                            &written, ciphertext, plaintext, PLAINTEXT_BYTES));
    return written == PLAINTEXT_BYTES ? 0 : MBEDTLS_ERR_RSA_INVALID_PADDING;
}
