/* The game of life, an edit distance and a checksum, in local arrays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 64, LENGTH = 600 };

static int life(int seed) {
    unsigned char now[SIDE][SIDE], next[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            now[y][x] = (x * x + y * seed) % 3 == 0;
    int alive = 0;
    for (int generation = 0; generation < 12; generation++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                int around = -now[y][x];
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        around += now[(y + dy) & (SIDE - 1)][(x + dx) & (SIDE - 1)];
                next[y][x] = around == 3 || (around == 2 && now[y][x]);
                alive += next[y][x];
            }
        memcpy(now, next, sizeof now);
    }
    return alive;
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))

static int distance(const char *from, const char *to) {
    int rows[2][LENGTH + 1], *above = rows[0], *row = rows[1], columns = strlen(to);
    for (int j = 0; j <= columns; j++)
        above[j] = j;
    for (int i = 0; from[i]; i++) {
        row[0] = i + 1;
        for (int j = 1; j <= columns; j++) {
            int gap = LEAST(above[j], row[j - 1]) + 1;
            int change = above[j - 1] + (from[i] != to[j - 1]);
            row[j] = LEAST(gap, change);
        }
        int *spent = above;
        above = row, row = spent;
    }
    return above[columns];
}

static unsigned checksum(unsigned sum, const char *text) {
    for (; *text; text++) {
        sum ^= *text;
        for (int bit = 0; bit < 8; bit++)
            sum = sum >> 1 ^ (0xEDB88320 & -(sum & 1));
    }
    return sum;
}

int main(int argc, char **argv) {
    unsigned total = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
        char from[LENGTH + 1] = "", to[LENGTH + 1] = "";
        for (int i = 0; i < LENGTH; i++)
            from[i] = "acgt"[i * i / 7 % 4], to[i] = "acgt"[(i * round / 5 + i / 3) % 4];
        total += life(round) + distance(from, to);
        for (int i = 0; i < 60; i++)
            total = checksum(total, i % 2 ? from : to);
    }
    printf("%u\n", total);
}
