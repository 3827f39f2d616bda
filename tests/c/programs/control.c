/* Loops, `switch`, `goto`, statics and gcc's extensions. */
#include <stdio.h>

static const char *name(int n) {
    switch (n) {
    case -100: return "far";
    case 0: case 1: return "small";
    case 2 ... 9: return "digit";
    case 10: n++;
    case 11: return n == 11 ? "eleven" : "ten";
    case 20: case 30: case 40: case 2000000000: return "round";
    default: return "other";
    }
}

static int ticket(void) {
    static int next = 10;
    return next++;
}

static int interpret(const char *code) {
    static void *const table[] = {&&stop, &&twice, &&more};
    int value = 1;
    goto *table[*code++ - '0'];
twice:
    value *= 2;
    goto *table[*code++ - '0'];
more:
    value++;
    goto *table[*code++ - '0'];
stop:
    return value;
}

int main(void) {
    int tried[] = {-100, -1, 1, 5, 10, 12, 30, 2000000000};
    for (unsigned i = 0; i < sizeof tried / sizeof *tried; i++)
        printf("%s ", name(tried[i]));

    int total = 0, n = 0;
    do {
        if (n % 2)
            continue;
        for (int k = 0;; k++) {
            if (k == n)
                break;
            if (total > 20)
                goto done;
            total += k;
        }
    } while (++n < 100);
done:
    ticket();
    printf("\n%d %d %d\n", total, n, ticket());
    printf("%d %d %d\n", interpret("12120"), ({ int twice = n * 2; twice + 1; }), (total - total) ?: n);
}
