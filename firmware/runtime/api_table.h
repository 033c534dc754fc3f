/*
 * A scheme's buffers, and the table by which suite/scheme.rs finds them and its functions. Define
 * PQSTAT_PUBLIC_BYTES, _PRIVATE_BYTES, _SENT_BYTES, _INPUT_BYTES and _OUTPUT_BYTES first.
 *
 * Every name here has a prefix, since the scheme's header may define any other.
 */
#include <stdint.h>

#include "pqstat_api.h"

/* A buffer, the 16 bytes of its guard, and padding. */
#define PQSTAT_ROOM(part) ((PQSTAT_##part##_BYTES + 16 + 7) / 8 * 8)

/* Common, so that all schemes of an image share the largest. */
__attribute__((common, aligned(8))) uint8_t
    pqstat_arena[PQSTAT_ROOM(PUBLIC) + PQSTAT_ROOM(PRIVATE) + PQSTAT_ROOM(SENT) +
                 PQSTAT_ROOM(INPUT) + PQSTAT_ROOM(OUTPUT)];

#define PQSTAT_PUBLIC pqstat_arena
#define PQSTAT_PRIVATE (PQSTAT_PUBLIC + PQSTAT_ROOM(PUBLIC))
#define PQSTAT_SENT (PQSTAT_PRIVATE + PQSTAT_ROOM(PRIVATE))
#define PQSTAT_INPUT (PQSTAT_SENT + PQSTAT_ROOM(SENT))
#define PQSTAT_OUTPUT (PQSTAT_INPUT + PQSTAT_ROOM(INPUT))

#ifndef PQSTAT_LENGTH
#define PQSTAT_LENGTH size_t
#endif

/* Zeroed before each use, so a narrower length fills them. */
static union {
    uint64_t pqstat_whole;
    PQSTAT_LENGTH pqstat_length;
} pqstat_lengths[2];

#define PQSTAT_SENT_LENGTH pqstat_lengths[0].pqstat_length
#define PQSTAT_OUTPUT_LENGTH pqstat_lengths[1].pqstat_length

extern uint32_t SIGNING_COUNTS[5];

/* Takes the setup, then the three steps. Each returns 0 on success, and any may be NULL. */
#define PQSTAT_TABLE(...)                            \
    const struct pqstat_api PQSTAT_SYMBOL = {        \
        {__VA_ARGS__},                               \
        {{PQSTAT_PUBLIC, PQSTAT_PUBLIC_BYTES},       \
         {PQSTAT_PRIVATE, PQSTAT_PRIVATE_BYTES},     \
         {PQSTAT_SENT, PQSTAT_SENT_BYTES},           \
         {PQSTAT_INPUT, PQSTAT_INPUT_BYTES},         \
         {PQSTAT_OUTPUT, PQSTAT_OUTPUT_BYTES},       \
         {pqstat_lengths, sizeof pqstat_lengths},    \
         {SIGNING_COUNTS, sizeof SIGNING_COUNTS}}}
