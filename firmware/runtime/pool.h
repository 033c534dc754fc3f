/* The bytes that `randombytes` gives next. */
#include <stdint.h>

struct pqstat_pool {
    uint32_t used;
    uint8_t bytes[1024];
};

extern struct pqstat_pool pqstat_pool;

/* Fills the pool from the call's generator, and sets `used` to 0. */
void pqstat_refill(void);
