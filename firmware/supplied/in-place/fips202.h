/* SHA-3 under pqm4's and PQClean's names. A context holds its state, so none needs releasing. */
#ifndef FIPS202_H
#define FIPS202_H

#include <stddef.h>
#include <stdint.h>

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

/* The last word of an incremental context is its place in the block. */
#define FIPS202_INCREMENTAL(name)                                                \
    typedef struct {                                                             \
        uint64_t ctx[26];                                                        \
    } name##incctx;                                                              \
    void name##_inc_init(name##incctx *state);                                   \
    void name##_inc_absorb(name##incctx *state, const uint8_t *in, size_t size); \
    void name##_inc_ctx_clone(name##incctx *to, const name##incctx *from);       \
    void name##_inc_ctx_release(name##incctx *state);

#define FIPS202_SHAKE(name)                                                   \
    FIPS202_INCREMENTAL(name)                                                 \
    void name##_inc_finalize(name##incctx *state);                            \
    void name##_inc_squeeze(uint8_t *out, size_t size, name##incctx *state);  \
    typedef struct {                                                          \
        uint64_t ctx[25];                                                     \
    } name##ctx;                                                              \
    void name##_absorb(name##ctx *state, const uint8_t *in, size_t size);     \
    void name##_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state); \
    void name##_ctx_clone(name##ctx *to, const name##ctx *from);              \
    void name##_ctx_release(name##ctx *state);                                \
    void name(uint8_t *out, size_t out_size, const uint8_t *in, size_t size);

#define FIPS202_SHA3(name)                                       \
    FIPS202_INCREMENTAL(name)                                    \
    void name##_inc_finalize(uint8_t *out, name##incctx *state); \
    void name(uint8_t *out, const uint8_t *in, size_t size);

FIPS202_SHAKE(shake128)
FIPS202_SHAKE(shake256)
FIPS202_SHA3(sha3_256)
FIPS202_SHA3(sha3_384)
FIPS202_SHA3(sha3_512)

#endif
