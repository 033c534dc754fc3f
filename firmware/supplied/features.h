/* PQClean asks for glibc's name of this header. */
#include <sys/features.h>
