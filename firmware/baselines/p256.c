/*
 * Mbed TLS 3, which the paper used, has the multiples of the base point as
 * constants. 2.28 computes them on first use, so that is done here once, before any timing.
 */
#include "p256.h"

mbedtls_ecp_keypair p256;

int baseline_p256_open(void) {
    if (p256.grp.id == MBEDTLS_ECP_DP_SECP256R1) {
        return 0;
    }
    mbedtls_ecp_keypair_init(&p256);
    return mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, &p256, baseline_random, NULL);
}
