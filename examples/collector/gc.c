/* A mark-compact collector for you to finish. gc.h says what each phase must do.
 *
 *     fox test tests.json --collector gc.c
 *     fox test --collector gc.c --gc-stress
 *
 * fox checks each phase as it returns, so write them in order.
 */
#include "gc.h"

int *mark(int *stack_top, int *first_frame, int *stack_bottom, int *heap_start) {
    /* Your code goes here. */
    return heap_start;
}

int *forward(int *heap_start, int *max_address) {
    /* Your code goes here. */
    return heap_start;
}

void redirect(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *max_address) {
    /* Your code goes here. */
}

void compact(int *heap_start, int *max_address, int *heap_end) {
    /* Your code goes here. */
}

int *gc(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *heap_end) {
    int *max_address = mark(stack_top, first_frame, stack_bottom, heap_start);
    int *first_free = forward(heap_start, max_address);
    redirect(stack_bottom, stack_top, first_frame, heap_start, max_address);
    compact(heap_start, max_address, heap_end);
    return first_free;
}
