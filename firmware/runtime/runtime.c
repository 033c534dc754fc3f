/* What newlib needs of a system. Each way of giving up ends the run with its reason. */
#include <stddef.h>
#include <stdint.h>

_Noreturn void pqstat_fail(const char *reason);

/* A signature's iterations and rejections, where an implementation's wrappers count them. */
uint32_t SIGNING_COUNTS[5];

/* Linked only if something calls malloc, as PQClean's hashes and Mbed TLS do. */
static _Alignas(8) uint8_t heap[HEAP_KIB * 1024];
static size_t used;

void *_sbrk(ptrdiff_t increment) {
    const size_t wanted = used + (size_t)increment;
    if (wanted > sizeof heap) {
        pqstat_fail("the heap is full: free each allocation, or raise heap_kib in pqstat.toml");
    }
    void *const previous_end = heap + used;
    used = wanted;
    return previous_end;
}

_Noreturn void exit(__attribute__((unused)) int status) {
    pqstat_fail("the C code called exit");
}

_Noreturn void abort(void) {
    pqstat_fail("the C code called abort");
}

_Noreturn void __assert_func(void) {
    pqstat_fail("an assertion of the C code failed");
}

_Noreturn void _write(void) {
    pqstat_fail("the C code printed, which would be timed: take the printing out");
}
