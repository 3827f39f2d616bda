/* Every width and signedness, through variables, arrays, arguments and results. */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

static signed char narrow(int n) { return n; }
static unsigned short add(unsigned char a, short b) { return a + b; }
static void bump(char *c) { *c += 100; }
static int addressed(char c) { bump(&c); return c; }

int main(void) {
    signed char bytes[3] = {-128, 127, -1};
    unsigned short halves[3] = {65535, 1, 32768};
    unsigned char wraps = 250;
    wraps += 10;
    bytes[1]++;
    halves[0]++;
    printf("%d %d %d %d %d\n", bytes[0], bytes[1], halves[0], halves[2], wraps);
    printf("%d %d %d\n", narrow(200), add(255, -256), addressed(100));

    int minus = -7, two = 2;
    unsigned big = 4000000000u;
    printf("%d %d %d %d\n", minus / two, minus % two, minus >> 1, minus * 1000);
    printf("%u %u %u %u\n", big / 7, big % 7, big >> two, big / 8);
    printf("%d %d %d\n", minus < big, minus < two, INT_MIN < INT_MAX - two);
    printf("%x %x %x %x\n", minus & 0xff, minus | 2, minus ^ two, ~minus << two);

    bool truth = 256;
    truth--;
    truth--;
    int before = wraps++, after = ++wraps;
    printf("%d %d %d %d\n", truth, before, after, !minus + !!minus + (minus && two) + (0 || !two));
}
