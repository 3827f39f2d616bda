/* What the collector is given, and what each of its phases must do.
 *
 * A value is one word:     ...0    a number, doubled
 *                          ...001  a tuple: its address plus 1
 *                          ...111  true or false
 *
 * A tuple of n elements:   [2n] [GC word] [element 0] ... [element n-1]
 * and one unused word more if n is odd. Tuples lie end to end from heap_start.
 *
 * The stack, from high addresses to low:
 *
 *     stack_bottom ->  return address of the main expression
 *                      its saved ebp
 *                      values ...
 *                      return address
 *      first_frame ->  saved ebp: the address of the saved ebp above
 *                      values ...
 *        stack_top ->  the last value, or first_frame itself if there is none
 *
 * Every word of the stack is a value, except each saved ebp and the return
 * address just above it. The tuples that those values reach are live.
 */
#ifndef GC_H
#define GC_H

/* Sets the GC word of each live tuple to 1. Returns the address of the last
 * live tuple, or heap_start if there is none. */
int *mark(int *stack_top, int *first_frame, int *stack_bottom, int *heap_start);

/* Sets each live tuple's GC word to its new address plus 1. Survivors keep
 * their order, and leave no gaps. Returns the address after the last of them. */
int *forward(int *heap_start, int *max_address);

/* Makes each pointer on the stack and in a live tuple lead to the new address. */
void redirect(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *max_address);

/* Moves each live tuple to its new address, and sets its GC word to 0. */
void compact(int *heap_start, int *max_address, int *heap_end);

/* Runs the four phases. Returns the first free address. */
int *gc(int *stack_bottom, int *stack_top, int *first_frame, int *heap_start, int *heap_end);

static inline int is_pointer(int value) { return (value & 7) == 1; }
static inline int *tuple_of(int value) { return (int *)(value - 1); }
static inline int pointer_to(int *tuple) { return (int)tuple + 1; }
static inline int length_of(int *tuple) { return tuple[0] / 2; }

#endif
