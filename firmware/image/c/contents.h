/* The table that the tool writes for each image. src/contents.rs declares the same types. */
#include <stdbool.h>
#include <stddef.h>

struct pqstat_kind;
struct pqstat_api;

struct pqstat_scheme {
    const char *name, *algorithm, *level, *operations[3], *notes;
    const struct pqstat_kind *kind;
    const struct pqstat_api *api;
};

struct pqstat_contents {
    const char *notes;
    bool prints_cycles;
    size_t count;
    const struct pqstat_scheme *schemes;
};
