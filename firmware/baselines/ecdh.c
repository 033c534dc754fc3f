#include "mbedtls/ecdh.h"
#include "p256.h"

typedef struct {
    mbedtls_mpi private_key, secret;
    mbedtls_ecp_point public_key;
} party;

static int agree(party parties[2], unsigned char secrets[2][P256_BYTES]) {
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
int baseline_ecdh_agree(unsigned char secrets[2][P256_BYTES]) {
    party parties[2];
    for (party *own = parties; own < parties + 2; own++) {
        mbedtls_mpi_init(&own->private_key);
        mbedtls_mpi_init(&own->secret);
        mbedtls_ecp_point_init(&own->public_key);
    }
    const int error = agree(parties, secrets);
    for (party *own = parties; own < parties + 2; own++) {
        mbedtls_mpi_free(&own->private_key);
        mbedtls_mpi_free(&own->secret);
        mbedtls_ecp_point_free(&own->public_key);
    }
    return error;
}
