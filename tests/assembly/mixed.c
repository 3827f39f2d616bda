/* Something of each kind of code that gcc has its own way with. */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
struct big { int cells[40]; char name[6]; };

APART static struct big fill(int n) {
    struct big made = {0};
    for (int i = 0; i < 40; i++) made.cells[i] = (i * n) % 11 - 5;
    strcpy(made.name, "big");
    return made;
}

APART long long mix(long long a, unsigned n) { return (a << n) / (n + 2) + (a >> 1) % 1000 * a; }
APART int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

APART double mean(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double total = 0;
    for (int i = 0; i < count; i++) total += va_arg(rest, double);
    va_end(rest);
    return total / count;
}

APART int choose(int which, int n) {
    switch (which) {
    case 0: return fib(n);
    case 1: return n / 3;
    case 2: return (short)(n * 4000);
    case 3: return puts("three");
    case 4: return n > 9 ? -n : n;
    default: return (unsigned)n % 7;
    }
}

int main(int argc, char **argv) {
    int a, b;
    if (scanf("%d %d", &a, &b) != 2) return 1;
    struct big first = fill(a), copy = first;
    qsort(copy.cells, 40, sizeof(int), compare);
    printf("%s %d %d %d\n", copy.name, first.cells[1], copy.cells[0], copy.cells[39]);
    printf("%lld\n", mix(-123456789012LL * argc, b));
    for (int i = 0; i < 6; i++) fprintf(stdout, "%d ", choose(i, a) > 0 && i == 3 ? 1 : choose(i, a));
    double x = mean(3, 1.5, (double)a, -b / 4.0);
    printf("%.4f %.4f %d %u %d %d\n", sqrt(x), 1 - 2 / x, (int)-x, (unsigned)x, (short)(x * 9), x > b);
    char upper[a], *heap = malloc(a);
    for (int i = 0; i < 5; i++) upper[i] = isalpha(argv[1][i]) ? toupper(argv[1][i]) : 0;
    snprintf(heap, a, "<%s>", upper);
    fputs(heap, stderr);
    free(heap);
    return b;
}
