/* mldsa-native under the NIST names. */
#include "mldsa_native.h"

#define CRYPTO_PUBLICKEYBYTES MLDSA_PUBLICKEYBYTES(MLD_CONFIG_PARAMETER_SET)
#define CRYPTO_SECRETKEYBYTES MLDSA_SECRETKEYBYTES(MLD_CONFIG_PARAMETER_SET)
#define CRYPTO_BYTES MLDSA_BYTES(MLD_CONFIG_PARAMETER_SET)

#define NAME(function) MLD_API_CONCAT_UNDERSCORE(MLD_CONFIG_NAMESPACE_PREFIX, function)
#define crypto_sign_keypair NAME(keypair)
#define crypto_sign_signature_ctx NAME(signature)
#define crypto_sign_verify_ctx NAME(verify)
