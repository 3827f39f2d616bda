/* Variadic functions, pointers to functions, arrays of variable length and `alloca`. */
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct pair { int a, b; };

static int sum(int count, ...) {
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    total += va_arg(list, struct pair).b * va_arg(again, int);
    va_end(list);
    va_end(again);
    return total;
}

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

static int trace(int side, int matrix[side][side]) {
    int total = 0;
    for (int i = 0; i < side; i++)
        total += matrix[i][i];
    return total;
}

static int square(int n) { return n * n; }
static int (*choose(void))(int) { return square; }

int main(void) {
    say("%d %s\n", sum(3, 2, 'a', 4, (struct pair){0, 10}), "said");
    for (int side = 1; side < 4; side++) {
        int matrix[side][side];
        for (int i = 0; i < side; i++)
            for (int j = 0; j < side; j++)
                matrix[i][j] = choose()(i + j);
        printf("%d/%d ", trace(side, matrix), (int) (sizeof matrix / sizeof matrix[0][0]));
    }
    /* Each array is given back, or the stack would run out. */
    for (int round = 0; round < 3000; round++) {
        char large[round % 2 + 4000];
        large[round] = 1;
    }
    char *copy = strcpy(alloca(6), "stack");
    size_t (*measure)(const char *) = strlen;
    printf("%s %d\n", copy, (int) measure(copy));
}
