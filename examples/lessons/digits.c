// Reads a number and a base, such as 11 4.
#include <stdio.h>

#define SHOW(arguments) if (printf arguments < 0) return 1

int number, base;

int digits(int n, int b) {
    if (n < b)
        return 1;
    return 1 + digits(n / b, b);
}

int main(void) {
    scanf("%d %d", &number, &base);
    SHOW(("%d digits\n", digits(number, base)));
    return 0;
}
