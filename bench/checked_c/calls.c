/* Deep and frequent calls, with little else. */
#include <stdio.h>
#include <stdlib.h>

static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static void hanoi(int discs, int from, int to, int spare, int *moves) {
    if (discs == 0)
        return;
    hanoi(discs - 1, from, spare, to, moves);
    ++*moves;
    hanoi(discs - 1, spare, to, from, moves);
}

int main(int argc, char **argv) {
    int moves = 0, total = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
        total += fib(30);
        hanoi(19, 1, 3, 2, &moves);
    }
    printf("%d %d\n", total, moves);
}
