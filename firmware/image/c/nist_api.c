/*
 * Puts one scheme's NIST API into the shape of src/schemes/nist.rs. The tool includes the scheme's
 * header first, and defines:
 *
 *   PQSTAT_SYMBOL            the name of this scheme's table
 *   PQSTAT_SIZES             the prefix of CRYPTO_BYTES and its like
 *   PQSTAT_KEYGEN, _SEND and _RECEIVE    the three functions
 *   PQSTAT_KEM, _DETACHED or _ATTACHED   their form
 *   PQSTAT_CONTEXT           if signing takes a context
 *   PQSTAT_LENGTH            the type of a signature's length
 *
 * Every name here has a prefix, since the header may define any other.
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

struct pqstat_buffers {
    uint8_t *pqstat_public, *pqstat_private, *pqstat_sent, *pqstat_input, *pqstat_output;
    /* Zeroed before each use, so a narrower length fills them. */
    union {
        uint64_t pqstat_whole;
        PQSTAT_LENGTH pqstat_length;
    } pqstat_lengths[2];
};

#define PQSTAT_PUBLIC pqstat->pqstat_public
#define PQSTAT_PRIVATE pqstat->pqstat_private
#define PQSTAT_SENT pqstat->pqstat_sent
#define PQSTAT_INPUT pqstat->pqstat_input
#define PQSTAT_OUTPUT pqstat->pqstat_output
#define PQSTAT_SENT_LENGTH pqstat->pqstat_lengths[0].pqstat_length
#define PQSTAT_OUTPUT_LENGTH pqstat->pqstat_lengths[1].pqstat_length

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
#define PQSTAT_RECEIVE_ARGUMENTS                                             \
    PQSTAT_OUTPUT, &PQSTAT_OUTPUT_LENGTH, PQSTAT_SENT, PQSTAT_SENT_LENGTH, \
        PQSTAT_LAST(PQSTAT_PUBLIC)
#endif

/* Common, so that all schemes of an image share the largest. The rest is for guards. */
__attribute__((common, aligned(8))) uint8_t
    pqstat_arena[PQSTAT_SIZE(PUBLICKEYBYTES) + PQSTAT_SIZE(SECRETKEYBYTES) + PQSTAT_SENT_BYTES +
                 PQSTAT_INPUT_BYTES + PQSTAT_OUTPUT_BYTES + 256];

static int pqstat_keygen(struct pqstat_buffers *pqstat) {
    return PQSTAT_CALL(PQSTAT_KEYGEN, PQSTAT_PUBLIC, PQSTAT_PRIVATE);
}

static int pqstat_send(struct pqstat_buffers *pqstat) {
    return PQSTAT_CALL(PQSTAT_SEND, PQSTAT_SEND_ARGUMENTS);
}

static int pqstat_receive(struct pqstat_buffers *pqstat) {
    return PQSTAT_CALL(PQSTAT_RECEIVE, PQSTAT_RECEIVE_ARGUMENTS);
}

const struct {
    int (*pqstat_steps[3])(struct pqstat_buffers *);
    size_t pqstat_bytes[5];
    uint8_t *pqstat_memory;
    size_t pqstat_memory_bytes;
} PQSTAT_SYMBOL = {
    {pqstat_keygen, pqstat_send, pqstat_receive},
    {PQSTAT_SIZE(PUBLICKEYBYTES), PQSTAT_SIZE(SECRETKEYBYTES), PQSTAT_SENT_BYTES,
     PQSTAT_INPUT_BYTES, PQSTAT_OUTPUT_BYTES},
    pqstat_arena,
    sizeof pqstat_arena,
};
