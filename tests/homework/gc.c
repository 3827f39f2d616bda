/* A right collector. The tests break it, one line at a time. */
#include "gc.h"

static int words_of(int *tuple) {
    return (length_of(tuple) + 3) & ~1;
}

static int *mark_from(int value, int *last) {
    if (!is_pointer(value)) return last;
    int *tuple = tuple_of(value);
    if (tuple[1] != 0) return last;
    tuple[1] = 1;
    if (tuple > last) last = tuple;
    for (int i = 0; i < length_of(tuple); i++)
        last = mark_from(tuple[2 + i], last);
    return last;
}

int *mark(int *stack_top, int *first_frame, int *stack_bottom, int *heap_start) {
    int *last = heap_start, *word = stack_top;
    for (int *frame = first_frame; word < stack_bottom; frame = (int *)*frame) {
        while (word < frame)
            last = mark_from(*word++, last);
        word += 2;
    }
    return last;
}

int *forward(int *heap_start, int *max_address) {
    int *next = heap_start;
    for (int *at = heap_start; at <= max_address; at += words_of(at)) {
        if (at[1] == 0) continue;
        at[1] = pointer_to(next);
        next += words_of(at);
    }
    return next;
}

static void follow(int *word) {
    if (is_pointer(*word))
        *word = tuple_of(*word)[1];
}

void redirect(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *max_address) {
    int *slot = stack_top;
    for (int *frame = first_frame; slot < stack_bottom; frame = (int *)*frame) {
        while (slot < frame)
            follow(slot++);
        slot += 2;
    }
    for (int *each = heap_start; each <= max_address; each += words_of(each))
        for (int i = 0; each[1] != 0 && i < length_of(each); i++)
            follow(&each[2 + i]);
}

void compact(int *heap_start, int *max_address, int *heap_end) {
    int words;
    for (int *from = heap_start; from <= max_address; from += words) {
        words = words_of(from);
        if (from[1] == 0) continue;
        int *to = tuple_of(from[1]);
        for (int i = 0; i < words; i++)
            to[i] = from[i];
        to[1] = 0;
    }
}

int *gc(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *heap_end) {
    int *max_address = mark(stack_top, first_frame, stack_bottom, heap_start);
    int *first_free = forward(heap_start, max_address);
    redirect(stack_bottom, stack_top, first_frame, heap_start, max_address);
    compact(heap_start, max_address, heap_end);
    return first_free;
}
