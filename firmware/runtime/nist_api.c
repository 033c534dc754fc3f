/*
 * Adapts one scheme's NIST API to api_table.h. pqstat includes the scheme's header first, and
 * defines:
 *
 *   PQSTAT_SYMBOL            the name of this scheme's table
 *   PQSTAT_SIZES             the prefix of CRYPTO_BYTES and its like
 *   PQSTAT_CALL_KEYGEN, _SEND and _RECEIVE    the three functions
 *   PQSTAT_KEM, _DETACHED or _ATTACHED        their form
 *   PQSTAT_CONTEXT           if signing takes a context
 *   PQSTAT_LENGTH            the type of a signature's length
 *   PQSTAT_MESSAGE_BYTES     the length of a signed message
 */
#define PQSTAT_PASTE(prefix, name) prefix##name
#define PQSTAT_JOIN(prefix, name) PQSTAT_PASTE(prefix, name)
#define PQSTAT_SIZE(name) (PQSTAT_JOIN(PQSTAT_SIZES, CRYPTO_##name))
#define PQSTAT_CALL(function, ...) function(__VA_ARGS__)

#ifdef PQSTAT_CONTEXT
#define PQSTAT_LAST(key) (const uint8_t *)"", 0, key
#else
#define PQSTAT_LAST(key) key
#endif

#define PQSTAT_PUBLIC_BYTES PQSTAT_SIZE(PUBLICKEYBYTES)
#define PQSTAT_PRIVATE_BYTES PQSTAT_SIZE(SECRETKEYBYTES)

#if defined(PQSTAT_KEM)
#define PQSTAT_SENT_BYTES PQSTAT_SIZE(CIPHERTEXTBYTES)
#define PQSTAT_INPUT_BYTES PQSTAT_SIZE(BYTES)
#define PQSTAT_OUTPUT_BYTES PQSTAT_SIZE(BYTES)
#define PQSTAT_SEND_ARGUMENTS PQSTAT_SENT, PQSTAT_INPUT, PQSTAT_PUBLIC
#define PQSTAT_RECEIVE_ARGUMENTS PQSTAT_OUTPUT, PQSTAT_SENT, PQSTAT_PRIVATE
#else
#define PQSTAT_INPUT_BYTES PQSTAT_MESSAGE_BYTES
#define PQSTAT_SEND_ARGUMENTS \
    PQSTAT_SENT, &PQSTAT_SENT_LENGTH, PQSTAT_INPUT, PQSTAT_INPUT_BYTES, PQSTAT_LAST(PQSTAT_PRIVATE)
#endif

#if defined(PQSTAT_DETACHED)
#define PQSTAT_SENT_BYTES PQSTAT_SIZE(BYTES)
#define PQSTAT_OUTPUT_BYTES 0
#define PQSTAT_RECEIVE_ARGUMENTS \
    PQSTAT_SENT, PQSTAT_SENT_LENGTH, PQSTAT_INPUT, PQSTAT_INPUT_BYTES, PQSTAT_LAST(PQSTAT_PUBLIC)
#elif defined(PQSTAT_ATTACHED)
#define PQSTAT_SENT_BYTES (PQSTAT_SIZE(BYTES) + PQSTAT_INPUT_BYTES)
#define PQSTAT_OUTPUT_BYTES PQSTAT_SENT_BYTES
#define PQSTAT_RECEIVE_ARGUMENTS                                           \
    PQSTAT_OUTPUT, &PQSTAT_OUTPUT_LENGTH, PQSTAT_SENT, PQSTAT_SENT_LENGTH, \
        PQSTAT_LAST(PQSTAT_PUBLIC)
#endif

#include "api_table.h"

static int pqstat_keygen(void) {
    return PQSTAT_CALL(PQSTAT_CALL_KEYGEN, PQSTAT_PUBLIC, PQSTAT_PRIVATE);
}

static int pqstat_send(void) {
    return PQSTAT_CALL(PQSTAT_CALL_SEND, PQSTAT_SEND_ARGUMENTS);
}

static int pqstat_receive(void) {
    return PQSTAT_CALL(PQSTAT_CALL_RECEIVE, PQSTAT_RECEIVE_ARGUMENTS);
}

PQSTAT_TABLE(NULL, pqstat_keygen, pqstat_send, pqstat_receive);
