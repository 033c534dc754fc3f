#include "mbedtls/rsa.h"
#include "baselines.h"

#define MODULUS_BITS 2048
#define PLAINTEXT_BYTES 128
#define PUBLIC_EXPONENT 65537

#define PQSTAT_SENT_BYTES (MODULUS_BITS / 8)
#define PQSTAT_INPUT_BYTES PLAINTEXT_BYTES
#define PQSTAT_OUTPUT_BYTES PLAINTEXT_BYTES
#include "api_table.h"

static mbedtls_rsa_context key;

/* Also safe before the first key: a zeroed context owns nothing. */
static int baseline_rsa_forget(void) {
    mbedtls_rsa_free(&key);
    mbedtls_rsa_init(&key, MBEDTLS_RSA_PKCS_V15, 0);
    return 0;
}

static int baseline_rsa_keygen(void) {
    return mbedtls_rsa_gen_key(&key, baseline_random, NULL, MODULUS_BITS, PUBLIC_EXPONENT);
}

static int baseline_rsa_encrypt(void) {
    return mbedtls_rsa_rsaes_pkcs1_v15_encrypt(&key, baseline_random, NULL, MBEDTLS_RSA_PUBLIC,
                                               PLAINTEXT_BYTES, PQSTAT_INPUT, PQSTAT_SENT);
}

static int baseline_rsa_decrypt(void) {
    size_t written;
    TRY(mbedtls_rsa_rsaes_pkcs1_v15_decrypt(&key, baseline_random, NULL, MBEDTLS_RSA_PRIVATE,
                                            &written, PQSTAT_SENT, PQSTAT_OUTPUT, PLAINTEXT_BYTES));
    return written == PLAINTEXT_BYTES ? 0 : MBEDTLS_ERR_RSA_INVALID_PADDING;
}

PQSTAT_TABLE(baseline_rsa_forget, baseline_rsa_keygen, baseline_rsa_encrypt, baseline_rsa_decrypt);
