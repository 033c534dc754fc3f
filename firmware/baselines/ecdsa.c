#include "mbedtls/ecdsa.h"
#include "p256.h"

static unsigned char signature[MBEDTLS_ECDSA_MAX_LEN];
static size_t signature_length;

int baseline_ecdsa_keygen(void) {
    return mbedtls_ecp_gen_keypair(&p256.grp, &p256.d, &p256.Q, baseline_random, NULL);
}

int baseline_ecdsa_sign(const unsigned char hash[P256_BYTES]) {
    return mbedtls_ecdsa_write_signature(&p256, MBEDTLS_MD_SHA256, hash, P256_BYTES, signature,
                                         &signature_length, baseline_random, NULL);
}

int baseline_ecdsa_verify(const unsigned char hash[P256_BYTES]) {
    return mbedtls_ecdsa_read_signature(&p256, hash, P256_BYTES, signature, signature_length);
}
