/* Two halves with the same functions, each of which calls the other's. */
#include <stdarg.h>
#include <stdio.h>

struct small { char letter; };
struct mixed { short count; double weight; int values[3]; };

#define DECLARE(self)                                                  \
    struct mixed self##_scaled(char by, struct mixed from, int depth); \
    struct small self##_next(struct small after);                      \
    long long self##_sum(int count, ...);                              \
    double self##_mean(float a, double b);                             \
    int self##_apply(int (*f)(int), int times);                        \
    void self##_report(void);

#define DEFINE(self, other)                                                                  \
    struct mixed self##_scaled(char by, struct mixed from, int depth) {                      \
        for (int i = 0; i < 3; i++) from.values[i] *= by;                                    \
        from.weight += from.count++;                                                         \
        return depth > 0 ? other##_scaled(by - 1, from, depth - 1) : from;                   \
    }                                                                                        \
    struct small self##_next(struct small after) { after.letter++; return after; }           \
    long long self##_sum(int count, ...) {                                                   \
        va_list rest;                                                                        \
        va_start(rest, count);                                                               \
        long long sum = va_arg(rest, long long);                                             \
        sum += (int)va_arg(rest, double) + va_arg(rest, struct mixed).values[2];             \
        while (count-- > 0) sum += va_arg(rest, int);                                        \
        va_end(rest);                                                                        \
        return sum;                                                                          \
    }                                                                                        \
    double self##_mean(float a, double b) { return (a + b) / 2; }                            \
    int self##_apply(int (*f)(int), int times) {                                             \
        int a = 1, b = 2, c = 3;                                                             \
        for (int i = 0; i < times; i++) { a += f(b); b += f(c) % 7; c += f(i); }             \
        return a + b + c;                                                                    \
    }                                                                                        \
    static int self##_step(int n) { int x = n + 1, y = n * 2; return x + other##_apply(0, 0) + y; } \
    void self##_report(void) {                                                               \
        struct mixed start = {1, 0.5, {1, 2, 3}}, end = other##_scaled(5, start, 3);         \
        struct small letter = {'a'};                                                         \
        for (int i = 0; i < 4; i++) letter = other##_next(letter);                           \
        printf("%d %g %d %c ", end.count, end.weight, end.values[2], letter.letter);         \
        printf("%lld ", other##_sum(3, 1LL << 40, 2.5, end, 7, 8, 9));                       \
        printf("%g %d\n", other##_mean(1.5f, 4), other##_apply(self##_step, 5));             \
    }

DECLARE(first)
DECLARE(second)

#ifdef FIRST
DEFINE(first, second)

int main(void) {
    first_report();
    second_report();
    return 0;
}
#endif

#ifdef SECOND
DEFINE(second, first)
#endif
