/* The table of a scheme's functions and buffers, which api_table.h fills. */
#include <stddef.h>

struct pqstat_buffer {
    void *pqstat_address;
    size_t pqstat_bytes;
};

struct pqstat_api {
    int (*pqstat_functions[4])(void);
    struct pqstat_buffer pqstat_buffers[7];
};
