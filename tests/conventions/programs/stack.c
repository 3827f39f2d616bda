/* What needs a stack: recursion, calls through pointers, and unnamed arguments. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct span { int low, high; };
struct node { int key; struct node *left, *right; };

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int divisor(int a, int b) { return b == 0 ? a : divisor(b, a % b); }
int four(int a, int b, int c, int d) { return a * 1000 + b * 100 + c * 10 + d; }
int through(int (*f)(int, int, int, int), int a, int b) { return f(b, a, a + b, 9) + f(a, b, 0, 1); }
int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int weighted(int first, int count, ...) {
    va_list rest;
    va_start(rest, count);
    while (count-- > 0) first = first * 2 + va_arg(rest, int);
    struct span last = va_arg(rest, struct span);
    va_end(rest);
    return first + last.high - last.low;
}

struct span widened(struct span from, int times) {
    if (times == 0) return from;
    from.low--;
    from.high++;
    return widened(from, times - 1);
}

struct node *inserted(struct node *tree, int key) {
    if (!tree) {
        tree = calloc(1, sizeof *tree);
        tree->key = key;
    } else if (key < tree->key) {
        tree->left = inserted(tree->left, key);
    } else {
        tree->right = inserted(tree->right, key);
    }
    return tree;
}

void print_and_free(struct node *tree) {
    if (!tree) return;
    print_and_free(tree->left);
    printf(" %d", tree->key);
    print_and_free(tree->right);
    free(tree);
}

int main(int argc, char **argv) {
    int keys[] = {5, -3, 9, 0, 7, -8};
    struct node *tree = NULL;
    struct span unit = {0, 1};
    int (*compare)(const char *, const char *) = strcmp;
    int (*print)(const char *, ...) = printf;
    int (*sum)(int, int, ...) = weighted;
    printf("%d %d %d\n", fibonacci(10), divisor(1071, 462), through(four, 1, 2));
    printf("%d %d\n", weighted(1, 3, 4, 5, 6, widened(unit, 3)), sum(2, 0, unit));
    for (int i = 0; i < 6; i++) tree = inserted(tree, keys[i]);
    print_and_free(tree);
    qsort(keys, 6, sizeof keys[0], ascending);
    printf("\n%d %d %d %d\n", keys[0], keys[5], compare("ant", "bee") < 0, argc + (argv[1] == NULL));
    printf("%d\n", print("%d %s ", 7, "up"));
    return 0;
}
