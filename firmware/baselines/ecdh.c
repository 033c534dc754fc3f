#include "mbedtls/ecdh.h"
#include "p256.h"

/* The input and the output are the two sides' secrets. */
#define PQSTAT_SENT_BYTES 0
#define PQSTAT_INPUT_BYTES P256_BYTES
#define PQSTAT_OUTPUT_BYTES P256_BYTES
#include "api_table.h"

typedef struct {
    mbedtls_mpi private_key, secret;
    mbedtls_ecp_point public_key;
} party;

static int agree(party parties[2]) {
    unsigned char *const secrets[2] = {PQSTAT_INPUT, PQSTAT_OUTPUT};
    for (party *own = parties; own < parties + 2; own++) {
        TRY(mbedtls_ecdh_gen_public(&p256.grp, &own->private_key, &own->public_key, baseline_random,
                                    NULL));
    }
    for (int side = 0; side < 2; side++) {
        party *own = &parties[side], *peer = &parties[1 - side];
        TRY(mbedtls_ecdh_compute_shared(&p256.grp, &own->secret, &peer->public_key,
                                        &own->private_key, baseline_random, NULL));
        TRY(mbedtls_mpi_write_binary(&own->secret, secrets[side], P256_BYTES));
    }
    return 0;
}

/* Both sides of an exchange: two key pairs and two shared secrets. */
static int baseline_ecdh_agree(void) {
    party parties[2];
    for (party *own = parties; own < parties + 2; own++) {
        mbedtls_mpi_init(&own->private_key);
        mbedtls_mpi_init(&own->secret);
        mbedtls_ecp_point_init(&own->public_key);
    }
    const int error = agree(parties);
    for (party *own = parties; own < parties + 2; own++) {
        mbedtls_mpi_free(&own->private_key);
        mbedtls_mpi_free(&own->secret);
        mbedtls_ecp_point_free(&own->public_key);
    }
    return error;
}

PQSTAT_TABLE(baseline_p256_open, NULL, baseline_ecdh_agree, NULL);
