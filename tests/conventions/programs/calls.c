/* Calls of every shape but recursion, so that static records can run it too. */
#include <alloca.h>
#include <stdio.h>
#include <string.h>

struct point { int x, y; };
struct record { char tag; short count; int values[20]; };

int table[40];

int seven(int a, char b, int c, short d, int e, unsigned char f, int g) {
    return ((((((a * 3 + b) * 3 + c) * 3 + d) * 3 + e) * 3 + f) * 3) + g;
}
int difference(int a, int b) { return a - b; }
int swapped(int a, int b) { return difference(b, a); }
int three(int a, int b, int c) { return a * 100 + b * 10 + c; }
int rotated(int a, int b, int c) { return three(b, c, a); }
int swapped_with_a_sum(int a, int b) { return three(b, a + 1, a); }
void nothing(void) {}
int counts_down(int n) { do n -= 3; while (n > 0); return n; }
int ignores(int unused, int used) { return used; }
void add_to(int *cell, int amount) { *cell += amount; }
int escapes(int n, int m) { add_to(&n, m); add_to(&m, n); return n * m; }

struct point moved(int dx, struct point from, int dy) {
    from.x += dx;
    from.y += dy;
    return from;
}

struct record filled(char tag, int step) {
    struct record made;
    made.tag = tag;
    made.count = 20;
    for (int i = 0; i < made.count; i++) made.values[i] = i * step;
    return made;
}

int total(struct record of, int extra) {
    for (int i = 0; i < of.count; i++) extra += of.values[i];
    return extra + of.tag;
}

int crowded(int seed) {
    int a = seed + 1, b = seed + 2, c = seed + 3, d = seed + 4, e = seed + 5, f = seed + 6;
    int g = seed + 7, h = seed + 8, i = seed + 9, j = seed + 10;
    for (int round = 0; round < 3; round++) {
        a += difference(b, c); d ^= e * f; g -= swapped(h, i); j += a / 3 + d % 5;
    }
    return a + b + c + d + e + f + g + h + i + j;
}

int grows(int count, int kept) {
    int sum = 0, squares[count];
    char *text = alloca(count + 1);
    for (int i = 0; i < count; i++) {
        int inner[i + 1];
        inner[i] = difference(i * i, 0);
        squares[i] = inner[i];
        text[i] = 'a' + i;
    }
    text[count] = 0;
    for (int i = 0; i < count; i++) sum += seven(squares[i], 1, 2, 3, 4, 5, kept);
    return sum + (int)strlen(text) + kept;
}

int classify(int n) {
    switch (n) {
    case -5: return 1;
    case 0: n += 2;
    case 700000: return n + 1;
    default: return n < 0 ? -1 : 9;
    }
}

int main(void) {
    int kept = 11;
    struct point at = {3, 4};
    printf("%d\n", seven(1, -2, 3, -4, 5, 250, 7));
    printf("%d %d %d\n", swapped(10, 3), rotated(1, 2, 3), swapped_with_a_sum(4, 5));
    nothing();
    printf("%d %d %d\n", counts_down(10), ignores(1, 2), escapes(2, 3));
    at = moved(10, moved(1, at, 2), 20);
    printf("%d %d\n", at.x, at.y);
    printf("%d\n", total(filled('x', 3), difference(kept, 1)));
    printf("%d %d\n", crowded(kept), grows(5, kept));
    for (int i = 0; i < 40; i++) table[i] = i * kept;
    printf("%d %d %d\n", table[39], table[kept], kept);
    printf("%d %d %d %d\n", classify(-5), classify(0), classify(700000), classify(-6));
    char word[4];
    memset(word, 'z', sizeof word);
    memset(table, 255, 2 * sizeof table[0]);
    printf("%d %d %d\n", memcmp(word, "zzzz", 4), table[1], memcmp(table, table + 2, sizeof(int)) != 0);
    return 0;
}
