/* A sieve, a product of matrices and an insertion sort. */
#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 500000, SIDE = 80, COUNT = 1500 };
static char composite[LIMIT];
static int left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

static int sieve(void) {
    int primes = 0;
    for (int i = 0; i < LIMIT; i++)
        composite[i] = 0;
    for (int i = 2; i < LIMIT; i++) {
        if (composite[i])
            continue;
        primes++;
        for (int j = i + i; j < LIMIT; j += i)
            composite[j] = 1;
    }
    return primes;
}

static int multiply(int seed) {
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            left[i][j] = i + j + seed, right[i][j] = i - j;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            int sum = 0;
            for (int k = 0; k < SIDE; k++)
                sum += left[i][k] * right[k][j];
            product[i][j] = sum;
        }
    return product[7][11];
}

static void sort(int *numbers, int count) {
    for (int i = 1; i < count; i++) {
        int next = numbers[i], j = i;
        for (; j > 0 && numbers[j - 1] > next; j--)
            numbers[j] = numbers[j - 1];
        numbers[j] = next;
    }
}

int main(int argc, char **argv) {
    unsigned total = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
        int numbers[COUNT];
        for (int i = 0; i < COUNT; i++)
            numbers[i] = (i * 7919 + round) % 10007;
        sort(numbers, COUNT);
        total += sieve() + multiply(round) + numbers[COUNT / 2];
    }
    printf("%u\n", total);
}
