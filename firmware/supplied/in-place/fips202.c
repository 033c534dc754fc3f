/* The sponge of FIPS 202, section 4. The state's bytes are its lanes in little-endian order. */
#include "fips202.h"

#include <string.h>

#include "keccakf1600.h"

#define STATE_BYTES 200
#define PLACE 25
#define SHAKE_SUFFIX 0x1F
#define SHA3_SUFFIX 0x06

/* Gives the place in the block after `in`. */
static size_t absorb(uint64_t *state, size_t rate, size_t place, const uint8_t *in, size_t size) {
    while (place + size >= rate) {
        const size_t piece = rate - place;
        KeccakF1600_StateXORBytes(state, in, place, piece);
        KeccakF1600_StatePermute(state);
        in += piece;
        size -= piece;
        place = 0;
    }
    KeccakF1600_StateXORBytes(state, in, place, size);
    return place + size;
}

static void pad(uint64_t *state, size_t rate, size_t place, uint8_t suffix) {
    ((uint8_t *)state)[place] ^= suffix;
    ((uint8_t *)state)[rate - 1] ^= 0x80;
}

/* A place at the end of the block calls for a new one. Gives the place after `out`. */
static size_t squeeze(uint64_t *state, size_t rate, size_t place, uint8_t *out, size_t size) {
    while (size > 0) {
        if (place == rate) {
            KeccakF1600_StatePermute(state);
            place = 0;
        }
        const size_t piece = size < rate - place ? size : rate - place;
        KeccakF1600_StateExtractBytes(state, out, place, piece);
        out += piece;
        size -= piece;
        place += piece;
    }
    return place;
}

static void start(uint64_t *state, size_t rate, uint8_t suffix, const uint8_t *in, size_t size) {
    memset(state, 0, STATE_BYTES);
    pad(state, rate, absorb(state, rate, 0, in, size), suffix);
}

#define INCREMENTAL(name, rate)                                                            \
    void name##_inc_init(name##incctx *state) { memset(state, 0, sizeof *state); }         \
    void name##_inc_absorb(name##incctx *state, const uint8_t *in, size_t size) {          \
        state->ctx[PLACE] = absorb(state->ctx, rate, state->ctx[PLACE], in, size);         \
    }                                                                                      \
    void name##_inc_ctx_clone(name##incctx *to, const name##incctx *from) { *to = *from; } \
    void name##_inc_ctx_release(name##incctx *state) { (void)state; }

#define SHAKE(name, rate)                                                            \
    INCREMENTAL(name, rate)                                                          \
    void name##_inc_finalize(name##incctx *state) {                                  \
        pad(state->ctx, rate, state->ctx[PLACE], SHAKE_SUFFIX);                      \
        state->ctx[PLACE] = rate;                                                    \
    }                                                                                \
    void name##_inc_squeeze(uint8_t *out, size_t size, name##incctx *state) {        \
        state->ctx[PLACE] = squeeze(state->ctx, rate, state->ctx[PLACE], out, size); \
    }                                                                                \
    void name##_absorb(name##ctx *state, const uint8_t *in, size_t size) {           \
        start(state->ctx, rate, SHAKE_SUFFIX, in, size);                             \
    }                                                                                \
    void name##_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state) {       \
        squeeze(state->ctx, rate, rate, out, blocks * rate);                         \
    }                                                                                \
    void name##_ctx_clone(name##ctx *to, const name##ctx *from) { *to = *from; }     \
    void name##_ctx_release(name##ctx *state) { (void)state; }                       \
    void name(uint8_t *out, size_t out_size, const uint8_t *in, size_t size) {       \
        name##ctx state;                                                             \
        start(state.ctx, rate, SHAKE_SUFFIX, in, size);                              \
        squeeze(state.ctx, rate, rate, out, out_size);                               \
    }

/* The digest is half as long as the part of the state that input does not reach. */
#define SHA3(name, rate)                                                \
    INCREMENTAL(name, rate)                                             \
    void name##_inc_finalize(uint8_t *out, name##incctx *state) {       \
        pad(state->ctx, rate, state->ctx[PLACE], SHA3_SUFFIX);          \
        squeeze(state->ctx, rate, rate, out, (STATE_BYTES - rate) / 2); \
    }                                                                   \
    void name(uint8_t *out, const uint8_t *in, size_t size) {           \
        uint64_t state[PLACE];                                          \
        start(state, rate, SHA3_SUFFIX, in, size);                      \
        squeeze(state, rate, rate, out, (STATE_BYTES - rate) / 2);      \
    }

SHAKE(shake128, SHAKE128_RATE)
SHAKE(shake256, SHAKE256_RATE)
SHA3(sha3_256, SHA3_256_RATE)
SHA3(sha3_384, SHA3_384_RATE)
SHA3(sha3_512, SHA3_512_RATE)
