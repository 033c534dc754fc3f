/* PQClean asks for glibc's name of this header, which newlib has under another. */
#if __has_include_next(<features.h>)
#include_next <features.h>
#elif __has_include(<sys/features.h>)
#include <sys/features.h>
#endif
