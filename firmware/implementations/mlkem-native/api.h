/* mlkem-native under the NIST names. */
#include "mlkem_native.h"

#define CRYPTO_PUBLICKEYBYTES MLKEM_PUBLICKEYBYTES(MLK_CONFIG_PARAMETER_SET)
#define CRYPTO_SECRETKEYBYTES MLKEM_SECRETKEYBYTES(MLK_CONFIG_PARAMETER_SET)
#define CRYPTO_CIPHERTEXTBYTES MLKEM_CIPHERTEXTBYTES(MLK_CONFIG_PARAMETER_SET)
#define CRYPTO_BYTES MLKEM_BYTES

#define crypto_kem_keypair mlkem_keypair
#define crypto_kem_enc mlkem_enc
#define crypto_kem_dec mlkem_dec
