/* In place of Csmith's own header, which sums in `long long` and so needs IA-32. */
#include <limits.h>
#include <stdint.h>
int printf(const char *, ...);
int strcmp(const char *, const char *);

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#include "safe_math.h"

#ifdef NO_LONGLONG
typedef uint32_t Summand;
#else
typedef uint64_t Summand;
#endif

static uint32_t crc32_context;

static void transparent_crc(Summand value, const char *name, int is_printed) {
    for (unsigned shift = 0; shift < CHAR_BIT * sizeof value; shift += 16) {
        crc32_context = (crc32_context << 5) + crc32_context + (uint16_t) (value >> shift);
        if (is_printed)
            printf("%s: %x\n", name, crc32_context);
    }
}

#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(sum, is_printed) printf("%lx\n", (unsigned long) (sum))
