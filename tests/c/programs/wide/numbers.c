/* `long long` and floating point. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct mixed { char c; double d; long long n : 40; } mixed = {'m', -2.5, -5000000000};

static long long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static double old_style(c, f) char c; float f; { return c + f; }
static float half(float x) { return x / 2; }

static double mean(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    for (int i = 0; i < count; i++)
        total += va_arg(list, double);
    total += va_arg(list, long long);
    va_end(list);
    return total / count;
}

int main(void) {
    long long large = factorial(20), values[2] = {-1, 1LL << 32};
    uint64_t all = values[0];
    values[1]--;
    printf("%lld %lld %lld %" PRIu64 "\n", large, -large / 1000003, -large % 1000003, all / 10);
    printf("%llx %lld %llu %lld\n", large << 7 ^ ~values[1], -large >> 40, all >> 63, (long long) mixed.n);
    printf("%d %d %d %d\n", values[0] < values[1], all < values[1], values[1] == 0xffffffff, (short) large);
    switch (values[1] + 1) {
    case 0: puts("low word only"); break;
    case 1LL << 32: puts("both words"); break;
    }

    double zero = 0, nothing = zero / zero;
    long double extended = 1.25L;
    float third = 1.0f / 3;
    printf("%f %.10f %Lg %g\n", half(third), third, extended * 2, mean(2, 1.5, half(5), 4LL));
    printf("%d %d %d %d\n", nothing == nothing, nothing != nothing, nothing < 1 || nothing >= 1, -zero == zero);
    printf("%d %u %lld %.0f %.0f\n", (int) mixed.d, (unsigned) (4e9 + zero), (long long) (zero - 1e15), (double) all, (float) 16777217);
    printf("[%8.2f|%-8.1e|%g|%g|%g|%#g|%G|%+.0f|%05.1f|%f]\n", 3.14159, 31415.9, 1e5, 1e6, 0.0001, 2.0, 1e-10, 2.5, -0.04, 1 / zero);
    printf("%.6f %.6f %g %g %g\n", sqrt(2 + zero), pow(third, 2) + sin(third), floor(mixed.d), fmod(7.5, 2), fabs(mixed.d));

    printf("%g\n", old_style(257, 2.5));

    char *end;
    double read = strtod("1.5e3e", &end);
    sscanf("-.25 77777777777", "%f %lld", &third, &large);
    printf("%g %s %g %lld\n", read, end, third, large);
}
