/* Floating point and `long long`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int escape(double real, double imaginary) {
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < 100 && x * x + y * y <= 4; steps++) {
        double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return steps;
}

static long long power(long long base, int exponent, long long modulus) {
    long long result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % modulus)
        if (exponent % 2)
            result = result * base % modulus;
    return result;
}

int main(int argc, char **argv) {
    long long total = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
        for (int row = -64; row < 64; row++)
            for (int column = -128; column < 64; column++)
                total += escape(column / 64.0, row / 64.0) > 20;
        for (int i = 1; i < 5000; i++)
            total += power(i, 1000 + round, 1000000007) + (int) sqrt(i);
    }
    printf("%lld\n", total);
}
