/* Counts words in a hash table, by way of the library's strings. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1024 };

struct entry {
    char word[16];
    int count;
    struct entry *next;
};

static struct entry *table[BUCKETS];

static unsigned hash(const char *word) {
    unsigned value = 5381;
    while (*word)
        value = value * 33 + tolower(*word++);
    return value % BUCKETS;
}

static int count(const char *word) {
    struct entry **bucket = &table[hash(word)], *entry = *bucket;
    while (entry && strcmp(entry->word, word) != 0)
        entry = entry->next;
    if (!entry) {
        entry = calloc(1, sizeof *entry);
        strcpy(entry->word, word);
        entry->next = *bucket;
        *bucket = entry;
    }
    return ++entry->count;
}

int main(int argc, char **argv) {
    unsigned total = 0;
    for (int i = atoi(argv[1]) * 20000; i > 0; i--) {
        char word[16];
        snprintf(word, sizeof word, "word%u", i * 7919u % 3001);
        total += count(word) + strlen(word);
    }
    printf("%u\n", total);
}
