/* Shortest paths, with lists of edges and a binary heap of structs. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 20000, DEGREE = 5 };

struct edge {
    int to, length;
    struct edge *next;
};

struct entry {
    int node, distance;
};

struct queue {
    struct entry *entries;
    size_t count;
};

static void swap(struct entry *a, struct entry *b) {
    struct entry kept = *a;
    *a = *b;
    *b = kept;
}

static void add(struct queue *queue, struct entry entry) {
    size_t at = queue->count++;
    queue->entries[at] = entry;
    for (; at > 0 && queue->entries[(at - 1) / 2].distance > entry.distance; at = (at - 1) / 2)
        swap(&queue->entries[at], &queue->entries[(at - 1) / 2]);
}

static struct entry take(struct queue *queue) {
    struct entry *entries = queue->entries, least = entries[0];
    entries[0] = entries[--queue->count];
    for (size_t at = 0, child; (child = 2 * at + 1) < queue->count; at = child) {
        if (child + 1 < queue->count && entries[child + 1].distance < entries[child].distance)
            child++;
        if (entries[at].distance <= entries[child].distance)
            break;
        swap(entries + at, entries + child);
    }
    return least;
}

static struct edge edges[NODES * DEGREE], *first[NODES];
static int distances[NODES];

int main(int argc, char **argv) {
    unsigned seed = 7, total = 0;
    struct queue queue = {malloc(NODES * DEGREE * sizeof(struct entry)), 0};
    for (int round = atoi(argv[1]); round > 0; round--) {
        for (int node = 0; node < NODES; node++)
            first[node] = NULL, distances[node] = INT_MAX;
        for (int i = 0; i < NODES * DEGREE; i++) {
            seed = seed * 1664525 + 1013904223;
            edges[i] = (struct edge){(seed >> 8) % NODES, 1 + seed % 97, first[i % NODES]};
            first[i % NODES] = &edges[i];
        }
        add(&queue, (struct entry){0, distances[0] = 0});
        while (queue.count > 0) {
            struct entry near = take(&queue);
            if (near.distance > distances[near.node])
                continue;
            total += near.distance;
            for (struct edge *edge = first[near.node]; edge; edge = edge->next)
                if (near.distance + edge->length < distances[edge->to])
                    add(&queue, (struct entry){edge->to, distances[edge->to] = near.distance + edge->length});
        }
    }
    free(queue.entries);
    printf("%u\n", total);
}
