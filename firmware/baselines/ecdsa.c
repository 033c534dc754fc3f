#include "mbedtls/ecdsa.h"
#include "p256.h"

/* The message is a hash already, and the signature is DER. */
#define PQSTAT_SENT_BYTES MBEDTLS_ECDSA_MAX_LEN
#define PQSTAT_INPUT_BYTES P256_BYTES
#define PQSTAT_OUTPUT_BYTES 0
#include "api_table.h"

static int baseline_ecdsa_keygen(void) {
    return mbedtls_ecp_gen_keypair(&p256.grp, &p256.d, &p256.Q, baseline_random, NULL);
}

static int baseline_ecdsa_sign(void) {
    return mbedtls_ecdsa_write_signature(&p256, MBEDTLS_MD_SHA256, PQSTAT_INPUT, P256_BYTES,
                                         PQSTAT_SENT, &PQSTAT_SENT_LENGTH, baseline_random, NULL);
}

static int baseline_ecdsa_verify(void) {
    return mbedtls_ecdsa_read_signature(&p256, PQSTAT_INPUT, P256_BYTES, PQSTAT_SENT,
                                        PQSTAT_SENT_LENGTH);
}

PQSTAT_TABLE(baseline_p256_open, baseline_ecdsa_keygen, baseline_ecdsa_sign, baseline_ecdsa_verify);
