/* The defaults, but for a SHA-3 that hashes one stream at a time. */
#define MLK_CONFIG_NAMESPACE_PREFIX mlkem
#define MLK_CONFIG_FIPS202_CUSTOM_HEADER "sha3_names.h"
#define MLK_CONFIG_SERIAL_FIPS202_ONLY
