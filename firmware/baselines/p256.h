#ifndef P256_H
#define P256_H

#include "baselines.h"
#include "mbedtls/ecp.h"

#define P256_BYTES 32

/* The curve, and a key pair on it. */
extern mbedtls_ecp_keypair p256;

/* Loads the curve, unless that has been done. */
int baseline_p256_open(void);

#endif
