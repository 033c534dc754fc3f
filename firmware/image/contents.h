/* The table that `pqstat build` writes for each image. src/contents.rs declares the same types. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pqstat_api;

struct pqstat_scheme {
    const char *name, *algorithm, *level, *notes;
    uint32_t kind, runs[3], keys;
    const struct pqstat_api *api;
};

struct pqstat_contents {
    uint64_t seed;
    const char *notes;
    bool has_seed, starts_at_once;
    uint8_t leak;
    size_t count;
    const struct pqstat_scheme *schemes;
};
