/* Calls of every shape, whose profile can be worked out by hand. See profile.rs. */
#include "api.h"

#define CALLED __attribute__((noipa))

void spin(int turns);
void jumps_to_spin(int turns);

static volatile int sink;

CALLED static int recurse(int depth) {
    volatile char frame[400];
    frame[0] = 1;
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

CALLED static void pointed_to(void) {
    spin(100);
    sink = 0;
}

static void (*volatile pointer)(void) = pointed_to;

__attribute__((always_inline)) static inline void inlined_loop(void) {
    for (int i = 0; i < 1000; i++) sink = i;
}

CALLED static void branch_on(int value) {
    switch (value) {
    case 0: sink += 3; break;
    case 1: sink ^= 5; break;
    case 2: sink *= 7; break;
    case 3: sink |= 9; break;
    case 4: sink <<= 1; break;
    case 5: sink -= 11; break;
    }
}

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    for (int i = 0; i < 6; i++) branch_on(i);
    sink = recurse(5);
    jumps_to_spin(1000);
    pointer();
    pointer();
    inlined_loop();
    return 0;
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    return ss[0] = 0;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return ss[0] = 0;
}
